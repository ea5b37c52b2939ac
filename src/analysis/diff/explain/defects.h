// What MXNet's own ONNX exporters are known to get wrong, and what to do about it.
#pragma once

#include <optional>
#include <string_view>

#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/side.h"

namespace mxviz::diff {

struct KnownDefect {
  std::string_view name;
  std::string_view help;
  NodeId node;  // of the MXNet model
};

std::optional<KnownDefect> known_defect(const Suspect& suspect, Sides sides);

}  // namespace mxviz::diff

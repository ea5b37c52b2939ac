#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/graph/graph.h"

namespace mxviz::names {

struct Guess {
  TensorRef tensor;
  std::string cause;  // of the miss; empty for a plain typo
};

// The tensor that someone who typed `word`, which names none, most likely wants.
std::optional<Guess> guess_tensor(const Graph& graph, const std::string& word);

// "resnetv10_" of "resnetv10_conv0_weight"; empty for a name without an underscore.
std::string gluon_prefix(std::string_view name);

}  // namespace mxviz::names

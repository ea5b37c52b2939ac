// Activations that a model spells out in several operators, such as x * sigmoid(x). They are told by the numbers that
// they give, so the order of the operators does not matter, and a wrong constant does.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "base/graph/graph.h"

namespace mxviz::views {

struct SpelledActivation {
  std::string_view name;  // "GELU", "Swish"
  size_t operators = 0;
  bool is_gate = false;  // it gives numbers from 0 to 1, as a sigmoid does
};

// The activation that the first few of `nodes` compute together, if there is one.
std::optional<SpelledActivation> activation_at_start(const Graph& graph, std::span<const NodeId> nodes);

}  // namespace mxviz::views

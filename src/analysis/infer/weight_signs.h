// Signs that a variable of a symbol file is a weight. The file itself does not say.
#pragma once

#include <vector>

#include "base/graph/graph.h"

namespace mxviz {

inline bool is_weight_slot(Slot slot) { return slot == Slot::weight || slot == Slot::state; }
// The nodes whose results end in nothing but the weights of layers, as when a weight is first normalised or cast.
std::vector<bool> feeds_only_weights(const Graph& graph);
bool is_marked_as_learnt(const Node& variable);

}  // namespace mxviz

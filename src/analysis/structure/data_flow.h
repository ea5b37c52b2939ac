// Tells the main line of a model from what comes in from the side, such as masks, positions and anchors.
#pragma once

#include <cstddef>
#include <vector>

#include "base/graph/graph.h"

namespace mxviz::structure {

// Whether the numbers of that input do not matter, as in zeros_like(x), or for y in slice_like(x, y).
bool takes_only_shape(const Node& node, size_t port);

// Whether it gives the numbers of its first input in another form, and no others: Reshape does, Concat does not.
bool only_reshapes(const Node& node);

// By node: whether it is a layer, or computes with the numbers of one. arange_like(embedding) does not.
std::vector<bool> learned_nodes(const Graph& graph);

}  // namespace mxviz::structure

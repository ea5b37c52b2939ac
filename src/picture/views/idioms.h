// The usual names of well-known blocks. They follow from the operators in a block, and never from its names or labels.
#pragma once

#include <span>
#include <string>

#include "analysis/structure/blocks.h"

namespace mxviz::views {

// "bottleneck", "attention"; empty for a block that is none of those known.
std::string unit_idiom(const Graph& graph, const structure::BlockTree& tree, structure::BlockId id);

// "LSTM step", "2-layer GRU step", or just "step".
std::string step_idiom(const Graph& graph, std::span<const NodeId> nodes);

}  // namespace mxviz::views

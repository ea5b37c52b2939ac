// The usual names of well-known blocks, told by what they hold.
#pragma once

#include <span>
#include <string>

#include "analysis/structure/blocks.h"

namespace mxviz::views {

// "bottleneck", "attention"; empty for a block that is none of those known.
std::string unit_idiom(const Graph& graph, const structure::BlockTree& tree, structure::BlockId id);

// "LSTM step", or just "step".
std::string step_idiom(const Graph& graph, std::span<const NodeId> nodes);

}  // namespace mxviz::views

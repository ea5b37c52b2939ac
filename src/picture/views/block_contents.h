// Words for the operators in a closed block.
#pragma once

#include <span>
#include <string>

#include "base/graph/graph.h"

namespace mxviz::views {

// The operator that says most about the block: its first layer, if it has one.
NodeId main_node(const Graph& graph, std::span<const NodeId> nodes);

// "3 Convolution, 3 BatchNorm, 4 more"
std::string contents_line(const Graph& graph, std::span<const NodeId> nodes);

// "softmax, where, …" or "UpSampling → Concat": the titles that say most. Reshapes are named only where they are all.
std::string main_titles(const Graph& graph, std::span<const NodeId> nodes);

// "Convolution + BatchNorm + Swish", without the reshapes if they do not fit. Empty when that is too long for a title.
std::string chain_title(const Graph& graph, std::span<const NodeId> nodes);

}  // namespace mxviz::views

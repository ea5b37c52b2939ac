// Runs the finders of finders.h in turn, and makes blocks of the groups that they return.
#pragma once

#include <vector>

#include "analysis/structure/blocks.h"

namespace mxviz::structure {

// All blocks of the graph, by BlockId. Each knows its children, but not yet its parent.
std::vector<Block> find_blocks(const Graph& graph);

}  // namespace mxviz::structure

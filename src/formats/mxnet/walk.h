#pragma once

#include <set>
#include <string>
#include <vector>

#include "formats/mxnet/symbol_json.h"

namespace mxviz::mxnet {

// The places in `graph.nodes` of the nodes that the heads need, in MXNet's listing order: depth first, inputs in turn.
// After them come the nodes with a name in `extra_nodes`, and what those need.
// Throws Failure for a cycle or a node that does not exist. `pointer` is where the graph stands in the file.
std::vector<size_t> listing_order(const FileGraph& graph, const std::string& pointer,
                                  const std::set<std::string>& extra_nodes);

}  // namespace mxviz::mxnet

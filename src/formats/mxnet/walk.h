#pragma once

#include <string>
#include <vector>

#include "formats/mxnet/symbol_json.h"

namespace mxviz::mxnet {

// The places in `graph.nodes` of the nodes that the heads need, in MXNet's listing order: depth first, inputs in turn.
// Throws Failure for a cycle or a node that does not exist. `pointer` is where the graph stands in the file.
std::vector<size_t> listing_order(const FileGraph& graph, const std::string& pointer);

}  // namespace mxviz::mxnet

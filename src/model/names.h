// The one resolver for names that users type. A miss throws Failure with its cause and a fix to paste.
#pragma once

#include <vector>

#include "graph/graph.h"
#include "model/typed.h"

namespace mxviz::model {

// Where several share a name, NAME@2 is the second of them in listing order.
TensorRef find_tensor(const Graph& graph, const Typed& typed);
NodeId find_node(const Graph& graph, const Typed& typed);  // by its own name, or that of one of its outputs
std::vector<NodeId> find_variables(const Graph& graph, const Typed& typed);  // all of that name, as in MXNet

}  // namespace mxviz::model

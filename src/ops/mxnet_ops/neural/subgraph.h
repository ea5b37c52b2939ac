// What the operators that hold graphs of their own share.
#pragma once

#include <vector>

#include "ops/mxnet_ops/definition.h"

namespace mxviz::mxnet_ops::neural {

// The node's subgraph with this index. When there is none, that is reported and the graph is empty.
const Graph& subgraph_of(AttrReader& attrs, size_t index);

// One for each free variable of the graph, with the slot in which the graph uses it.
std::vector<InputPort> ports_of(const Graph& graph);

// What a subgraph is told of a port, and what the port is told in return.
TensorFacts shape_and_type(const NodeFacts& facts, Port port);
void unify_both(ShapeContext& ctx, Port port, const TensorFacts& facts);

// For a node whose inputs and outputs are those of its one subgraph.
void infer_as_subgraph(ShapeContext& ctx);

}  // namespace mxviz::mxnet_ops::neural

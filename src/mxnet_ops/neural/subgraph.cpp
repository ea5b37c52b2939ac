#include "mxnet_ops/neural/subgraph.h"

namespace mxviz::mxnet_ops::neural {

const Graph& subgraph_of(AttrReader& attrs, size_t index) {
  static const Graph kEmpty;
  const std::vector<Subgraph>& subgraphs = attrs.node().subgraphs;
  if (index < subgraphs.size()) return *subgraphs[index].graph;
  if (index == subgraphs.size()) {
    attrs.reject("subgraphs", fmt::format("the node has {} subgraphs, which is too few", subgraphs.size()),
                 "save the model again from MXNet");
  }
  return kEmpty;
}

std::vector<InputPort> ports_of(const Graph& graph) {
  std::vector<InputPort> ports;
  for (const NodeId variable : graph.free_variables()) {
    InputPort port{.name = fmt::format("data{}", ports.size())};
    for (const Use& use : graph.uses(variable)) {
      const Node& reader = graph[use.node];
      if (reader.slot(use.input) > port.slot) port = reader.ports[use.input];
    }
    ports.push_back(std::move(port));
  }
  return ports;
}

TensorFacts shape_and_type(const NodeFacts& facts, Port port) {
  return {.shape = facts.shape(port), .dtype = facts.dtype(port)};
}

void unify_both(ShapeContext& ctx, Port port, const TensorFacts& facts) {
  ctx.unify(port, facts.shape);
  ctx.unify(port, facts.dtype);
}

}  // namespace mxviz::mxnet_ops::neural

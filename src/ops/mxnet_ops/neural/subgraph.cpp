#include "ops/mxnet_ops/neural/subgraph.h"

#include "ops/mxnet_ops/neural/families.h"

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

void infer_as_subgraph(ShapeContext& ctx) {
  Boundary known;
  for (size_t i = 0; i < ctx.input_count(); ++i) known.inputs.push_back(shape_and_type(ctx, In(i)));
  for (size_t i = 0; i < ctx.output_count(); ++i) known.outputs.push_back(shape_and_type(ctx, Out(i)));
  const Boundary found = ctx.infer_subgraph(0, known);
  for (size_t i = 0; i < found.inputs.size(); ++i) unify_both(ctx, In(i), found.inputs[i]);
  for (size_t i = 0; i < found.outputs.size(); ++i) unify_both(ctx, Out(i), found.outputs[i]);
}

namespace {

class CachedGraph final : public MxnetOperator {
 public:
  explicit CachedGraph(AttrReader& attrs) {
    attrs.ignore_rest();
    const Graph& graph = subgraph_of(attrs, 0);
    ports_ = {.inputs = ports_of(graph), .outputs = {}};
    for (const TensorRef head : graph.heads) ports_.outputs.push_back({.suffix = graph.name_of(head)});
  }

  Ports ports() const override { return ports_; }
  void infer_shapes(ShapeContext& ctx) const override { infer_as_subgraph(ctx); }
  void infer_types(ShapeContext& /*ctx*/) const override {}  // they cross into the subgraph with the shapes
  Dim macs(const NodeFacts& facts) const override { return facts.subgraph_macs(0); }
  void lower(Emitter& out) const override {
    const Values results = out.inline_subgraph(0, out.inputs());
    for (size_t i = 0; i < results.size(); ++i) out.set_output(i, results[i]);
  }

 private:
  Ports ports_;
};

}  // namespace

void add_cached_graphs(Catalogue& catalogue) {
  for (const char* name : {"_CachedOp", "_CachedOpThreadSafe"}) catalogue.add<CachedGraph>(name, Family::control);
}

}  // namespace mxviz::mxnet_ops::neural

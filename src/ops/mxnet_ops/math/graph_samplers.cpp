// The operators of the Deep Graph Library, which work on sparse adjacency matrices. mxviz knows their ports alone.
#include <algorithm>

#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/shared/attributes.h"

namespace mxviz::mxnet_ops::math {
namespace {

using PortReader = std::function<Ports(AttrReader&)>;

class GraphOperator : public MxnetOperator {
 public:
  GraphOperator(AttrReader& attrs, const PortReader& read) : ports_(read(attrs)) {}

  Ports ports() const override { return ports_; }
  void infer_shapes(ShapeContext& /*ctx*/) const override {}
  void infer_types(ShapeContext& /*ctx*/) const override {}

 private:
  Ports ports_;
};

PortReader fixed_ports(std::string_view inputs) {
  return [inputs](AttrReader& attrs) {
    attrs.ignore_rest();
    return Ports{.inputs = data_inputs(inputs)};
  };
}

// The inputs that describe the graph are followed by sets of seeds, each with its own outputs.
PortReader neighbour_ports(size_t graph_inputs, size_t outputs_each) {
  return [=](AttrReader& attrs) {
    const size_t inputs = std::max(attrs.num_args("num_args", graph_inputs + 1), graph_inputs + 1);
    read_settings(attrs, {takes<int64_t>("num_hops", 1), takes<int64_t>("num_neighbor", 2),
                          takes<int64_t>("max_num_vertices", 100)});
    return Ports{numbered_inputs(inputs), numbered_outputs((inputs - graph_inputs) * outputs_each)};
  };
}

size_t outputs_per_subgraph(AttrReader& attrs) { return attrs.required<bool>("return_mapping") ? 2 : 1; }

Ports subgraph_ports(AttrReader& attrs) {
  const size_t inputs = std::max<size_t>(attrs.num_args("num_args", 2), 2);
  return {numbered_inputs(inputs), numbered_outputs((inputs - 1) * outputs_per_subgraph(attrs))};
}

Ports compaction_ports(AttrReader& attrs) {
  const size_t inputs = attrs.num_args("num_args", 2);
  attrs.required<Ints>("graph_sizes");
  return {numbered_inputs(inputs), numbered_outputs(inputs / 2 * outputs_per_subgraph(attrs))};
}

}  // namespace

void add_graph_samplers(Catalogue& catalogue) {
  const auto add = [&](std::string_view name, const PortReader& ports) {
    catalogue.add<GraphOperator>(name, Family::indexing, ports).infers = false;
  };
  add("_contrib_dgl_adjacency", fixed_ports("data"));
  add("_contrib_edge_id", fixed_ports("data u v"));
  add("_contrib_dgl_csr_neighbor_uniform_sample", neighbour_ports(1, 3));
  add("_contrib_dgl_csr_neighbor_non_uniform_sample", neighbour_ports(2, 4));
  add("_contrib_dgl_subgraph", subgraph_ports);
  add("_contrib_dgl_graph_compact", compaction_ports);
}

}  // namespace mxviz::mxnet_ops::math

#include "analysis/diff/form/half_precision.h"

#include <algorithm>

#include "analysis/diff/form/form.h"

namespace mxviz::diff {

std::vector<bool> half_precision_nodes(const Graph& graph, const Facts& facts) {
  std::vector<bool> has_half_precision(graph.size());
  const auto brings_half_precision = [&](TensorRef input) { return input.present() && has_half_precision[input.node]; };

  // Whether a constant is folded depends on its size and its place, so a value is not the only sign of one.
  std::vector<bool> is_constant(graph.size());
  const auto brings_constant = [&](TensorRef input) { return !input.present() || is_constant[input.node]; };

  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.outputs.empty()) continue;

    const TensorFacts& result = facts[{id}];
    const bool reads_only_constants = !node.inputs.empty() && std::ranges::all_of(node.inputs, brings_constant);
    is_constant[id] = result.value || reads_only_constants;
    if (is_constant[id] || node.op == "Shape" || node.op == "Size") continue;
    has_half_precision[id] = is_half(result.dtype) || std::ranges::any_of(node.inputs, brings_half_precision);
  }
  return has_half_precision;
}

}  // namespace mxviz::diff

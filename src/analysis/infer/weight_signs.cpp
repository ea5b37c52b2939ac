#include "analysis/infer/weight_signs.h"

#include <algorithm>
#include <array>

namespace mxviz {

std::vector<bool> feeds_only_weights(const Graph& graph) {
  std::vector<bool> found(graph.size(), true);
  for (const TensorRef head : graph.heads) found[head.node] = false;
  for (NodeId id = graph.size(); id-- > 0;) {
    const Node& node = graph[id];
    const bool passes_on = found[id] && node.family != Family::layer;
    for (size_t i = 0; i < node.inputs.size() && !passes_on; ++i) {
      if (node.inputs[i].present() && !is_weight_slot(node.slot(i))) found[node.inputs[i].node] = false;
    }
  }
  return found;
}

bool is_marked_as_learnt(const Node& variable) {
  return std::ranges::any_of(std::array{"__init__", "__lr_mult__", "__wd_mult__"},
                             [&](std::string_view key) { return find(variable.attributes, key) != nullptr; });
}

}  // namespace mxviz

#include "analysis/structure/data_flow.h"

#include <string_view>
#include <unordered_map>

namespace mxviz::structure {

bool takes_only_shape(const Node& node, size_t port) {
  static const std::unordered_map<std::string_view, size_t> kShapePorts = {
      {"zeros_like", 0},
      {"ones_like", 0},
      {"_npi_full_like", 0},
      {"_contrib_arange_like", 0},
      {"shape_array", 0},
      {"size_array", 0},
      {"Shape", 0},
      {"Size", 0},
      {"_contrib_MultiBoxPrior", 0},
      {"slice_like", 1},
      {"reshape_like", 1},
      {"broadcast_like", 1},
      {"Crop", 1},
  };
  const auto found = kShapePorts.find(node.op);
  return found != kShapePorts.end() && found->second == port;
}

bool only_reshapes(const Node& node) {
  if (node.inputs.empty() || !node.inputs.front().present()) return false;
  if (node.inputs.size() == 2 && takes_only_shape(node, 1)) return true;
  const bool has_one_data_input = node.inputs.size() == 1 || node.op == "Reshape" || node.op == "Unsqueeze";
  return node.family == Family::reshaping && has_one_data_input;
}

std::vector<bool> learned_nodes(const Graph& graph) {
  std::vector<bool> is_learned(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    is_learned[id] = node.family == Family::layer;
    for (size_t port = 0; port < node.inputs.size(); ++port) {
      const TensorRef input = node.inputs[port];
      if (input.present() && is_learned[input.node] && !takes_only_shape(node, port)) is_learned[id] = true;
    }
  }
  return is_learned;
}

}  // namespace mxviz::structure

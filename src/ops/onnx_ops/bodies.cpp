#include "ops/onnx_ops/bodies.h"

#include <algorithm>

#include "ops/onnx_ops/access.h"

namespace mxviz::onnx_ops {

size_t subgraph_named(const Node& node, std::string_view name) {
  const auto found = std::ranges::find(node.subgraphs, name, &Subgraph::name);
  if (found == node.subgraphs.end()) throw Fault("attribute", fmt::format("{} needs the graph '{}'", node.op, name));
  return found - node.subgraphs.begin();
}

size_t first_capture(const Node& node, size_t subgraph) {
  size_t first = own_input_count(node);
  for (size_t earlier = 0; earlier < subgraph; ++earlier) first += node.subgraphs[earlier].captures;
  return first;
}

size_t carried_count(const Node& loop) { return std::max<size_t>(own_input_count(loop), 2) - 2; }

size_t state_count(const Node& scan) { return own_input_count(scan) - int_of(scan, "num_scan_inputs"); }

int64_t scan_setting(const Node& scan, std::string_view attribute, size_t index) {
  const auto* settings = find_value<Ints>(scan.attributes, attribute);
  return settings && index < settings->size() ? (*settings)[index] : 0;
}

}  // namespace mxviz::onnx_ops

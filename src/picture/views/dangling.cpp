#include "picture/views/dangling.h"

#include <fmt/format.h>

#include "ops/onnx_ops/access.h"

namespace mxviz::views {

std::optional<std::string> name_behind_guess(const Graph& graph, NodeId reader, size_t port) {
  const Node& node = graph[reader];
  const TensorRef input = node.inputs[port];
  if (!input.present() || graph[input.node].op == onnx_ops::kMissingOp) return std::nullopt;
  return onnx_ops::dangling_name(node, port);
}

Box missing_tensor_box(const std::string& name, GroupId group) {
  return {.kind = Box::Kind::absent,
          .title = fmt::format("'{}'", name),
          .detail = "no such tensor",
          .tooltip = name,
          .mark = Mark::error,
          .group = group};
}

std::vector<std::string> output_name_lines(const Node& producer) {
  const std::vector<Output>& outputs = producer.outputs;
  std::vector<std::string> lines{fmt::format("makes '{}'", outputs.front().name)};
  if (outputs.size() > 1)
    lines.push_back(fmt::format("{} '{}'", outputs.size() > 2 ? "to" : "and", outputs.back().name));
  return lines;
}

}  // namespace mxviz::views

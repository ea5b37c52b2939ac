#include "formats/onnx_io/order.h"

#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>

#include "base/diag/finding.h"

namespace mxviz::onnx_io {
namespace {

using Names = std::vector<std::string_view>;

std::unordered_set<std::string_view> given_names(const FileGraph& graph) {
  std::unordered_set<std::string_view> names = {""};
  for (const FileValue& input : graph.inputs) names.insert(input.name);
  for (const FileTensor& tensor : graph.initializers) names.insert(tensor.name);
  return names;
}

}  // namespace

Names names_read_by(const FileNode& node) {
  Names names(node.inputs.begin(), node.inputs.end());
  for (const FileGraph& body : node.graphs) {
    std::unordered_set<std::string_view> local = given_names(body);
    for (const FileNode& inner : body.nodes) local.insert(inner.outputs.begin(), inner.outputs.end());
    const auto add = [&](std::string_view name) {
      if (local.insert(name).second) names.push_back(name);
    };
    for (const FileNode& inner : body.nodes) std::ranges::for_each(names_read_by(inner), add);
    for (const FileValue& output : body.outputs) add(output.name);
  }
  return names;
}

std::vector<size_t> data_flow_order(const FileGraph& graph) {
  const std::unordered_set<std::string_view> given = given_names(graph);
  std::unordered_map<std::string_view, size_t> producers;
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    for (const std::string& name : graph.nodes[index].outputs) {
      if (!given.contains(name)) producers.emplace(name, index);
    }
  }

  enum class State : uint8_t { unseen, open, placed };
  std::vector<State> states(graph.nodes.size());
  std::vector<std::pair<size_t, Names>> path;  // each node with the names that it still waits for
  const auto open = [&](size_t index) {
    if (states[index] == State::open) {
      const FileNode& node = graph.nodes[index];
      throw Failure(Failure::Kind::model,
                    Finding{.code = "cycle",
                            .message = fmt::format("node '{}' ({}) depends on its own result", node.label(), node.op),
                            .help = "two tensors may share a name by mistake; export the model again",
                            .nodes = {node.label()}});
    }
    if (states[index] == State::placed) return;
    states[index] = State::open;
    path.emplace_back(index, names_read_by(graph.nodes[index]));
  };

  std::vector<size_t> order;
  for (size_t start = 0; start < graph.nodes.size(); ++start) {
    for (open(start); !path.empty();) {
      auto& [index, waiting] = path.back();
      if (waiting.empty()) {
        states[index] = State::placed;
        order.push_back(index);
        path.pop_back();
        continue;
      }
      const auto producer = producers.find(waiting.back());
      waiting.pop_back();
      if (producer != producers.end()) open(producer->second);
    }
  }
  return order;
}

}  // namespace mxviz::onnx_io

#include "model/names.h"

#include <fmt/format.h>

namespace mxviz::model {
namespace {

[[noreturn]] void miss(const Typed& typed, const std::string& what) {
  throw Failure(Failure::Kind::model, Finding{.code = "unknown-" + what,
                                              .message = fmt::format("no {} named '{}'", what, typed.word),
                                              .place = typed.place()});
}

}  // namespace

TensorRef find_tensor(const Graph& graph, const Typed& typed) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (uint32_t index = 0; index < graph[id].outputs.size(); ++index) {
      if (graph[id].outputs[index].name == typed.word) return {id, index};
    }
  }
  miss(typed, "output");
}

NodeId find_node(const Graph& graph, const Typed& typed) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].name == typed.word) return id;
  }
  return find_tensor(graph, typed).node;
}

std::vector<NodeId> find_variables(const Graph& graph, const Typed& typed) {
  std::vector<NodeId> found;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].is_variable() && graph[id].name == typed.word) found.push_back(id);
  }
  if (found.empty()) miss(typed, "input");
  return found;
}

}  // namespace mxviz::model

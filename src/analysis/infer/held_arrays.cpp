#include "analysis/infer/held_arrays.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "ops/onnx_ops/access.h"

namespace mxviz {
namespace {

template <typename Compute>
Dim unless_too_large(Compute compute) {
  try {
    return compute();
  } catch (const Fault&) {
    return {};
  }
}

bool is_read_as_state(const Graph& graph, NodeId id) {
  return std::ranges::any_of(graph.uses(id),
                             [&](const Use& use) { return graph[use.node].slot(use.input) == Slot::state; });
}

// A constant that could not be read, an operator that keeps its weights in attributes as LinearRegressor does, or a
// call of a function whose body is not known.
bool may_hide_arrays(const Node& node) {
  if (node.rule) return false;
  const bool is_of_other_domain = node.op.find('.') != std::string::npos && !node.op.starts_with("com.microsoft.");
  return node.op == "Constant" || is_of_other_domain;
}

}  // namespace

Held HeldArrays::count(NodeId id, Role role) {
  if (graph_[id].is_variable()) return count_variable(id, role);
  if (graph_.dialect() != Dialect::onnx) return {};  // MXNet passes all weights in from outside
  if (!may_hide_arrays(graph_[id])) return count_subgraphs(id);
  return is_read_as_state(graph_, id) ? Held{.auxiliary = Dim()} : Held{.parameters = Dim()};
}

Held HeldArrays::count_variable(NodeId id, Role role) {
  if (role != Role::parameter && role != Role::auxiliary) return {};
  const std::optional<Array>& value = graph_[id].value;
  const Shape shape = value ? value->shape() : facts_[{id, 0}].shape;
  if (!counted_.emplace(graph_[id].name, shape.str()).second || onnx_ops::is_setting(graph_, id)) return {};
  const Dim elements = unless_too_large([&] { return shape.elements(); });
  return role == Role::auxiliary ? Held{.auxiliary = elements} : Held{.parameters = elements};
}

Held HeldArrays::count_subgraphs(NodeId id) const {
  Held total;
  for (size_t index = 0; index < graph_[id].subgraphs.size(); ++index) {
    const Graph& body = *graph_[id].subgraphs[index].graph;
    const std::vector<bool> states = auxiliary_states(body);
    const Facts& facts = facts_.subgraph(id, index);
    HeldArrays arrays(body, facts);
    for (NodeId inner = 0; inner < body.size(); ++inner) {
      if (body[inner].is_variable() && !body[inner].value) continue;  // it comes from outside
      const Held held = arrays.count(inner, states[inner] ? Role::auxiliary : Role::parameter);
      total.parameters = unless_too_large([&] { return total.parameters + held.parameters; });
      total.auxiliary = unless_too_large([&] { return total.auxiliary + held.auxiliary; });
    }
  }
  return total;
}

}  // namespace mxviz

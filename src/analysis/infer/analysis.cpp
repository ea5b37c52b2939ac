#include "analysis/infer/analysis.h"

#include <algorithm>

#include "analysis/infer/inference.h"

namespace mxviz {
namespace {

std::vector<bool> variables_in(const Graph& graph, Slot slot) {
  std::vector<bool> found(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const TensorRef input = node.inputs[i];
      if (node.slot(i) == slot && input.present() && graph[input.node].is_variable()) found[input.node] = true;
    }
  }
  return found;
}

std::vector<Role> find_roles(const Graph& graph, const Facts& facts, const Givens& givens) {
  const std::vector<bool> weights = variables_in(graph, Slot::weight);
  const std::vector<bool> data = variables_in(graph, Slot::data);
  const std::vector<bool> states = auxiliary_states(graph);
  const std::vector<bool> labels = variables_in(graph, Slot::label);
  const std::vector<bool> reshaped_labels = feeds_only_labels(graph);
  const bool deduces = graph.dialect() != Dialect::onnx &&
                       std::ranges::any_of(givens, [](const auto& given) { return given.second.shape.has_value(); });
  const auto role_of = [&](NodeId id) {
    const Node& node = graph[id];
    if (!node.is_variable()) return Role::operation;
    if (const auto given = givens.find(id); given != givens.end() && given->second.shape) return Role::input;
    if (states[id]) return Role::auxiliary;
    if (node.value) return Role::parameter;
    if (labels[id]) return Role::label;
    if (graph.dialect() == Dialect::onnx && data[id]) return Role::input;
    if (weights[id] || find(node.attributes, "__init__") || find(node.attributes, "__lr_mult__"))
      return Role::parameter;
    if (reshaped_labels[id]) return Role::label;
    return deduces && facts[{.node = id}].shape.is_known() ? Role::parameter : Role::input;
  };
  std::vector<Role> roles(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) roles[id] = role_of(id);
  return roles;
}

// The variables whose dtype may be set by something that we cannot see: those read beside the result of an unknown or
// faulty operator.
std::vector<bool> doubtful_variables(const Graph& graph, const Inference& inference) {
  std::vector<bool> doubtful(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.is_variable()) continue;
    doubtful[id] = !node.rule || inference.failed(id) || std::ranges::any_of(node.inputs, [&](TensorRef input) {
      return input.present() && doubtful[input.node] && !inference.facts()[input].dtype;
    });
    for (const TensorRef input : node.inputs) {
      if (doubtful[id] && input.present() && graph[input.node].is_variable()) doubtful[input.node] = true;
    }
  }
  return doubtful;
}

// One variable at a time, because each may settle the next.
void default_to_float32(Inference& inference, const std::vector<bool>& chosen) {
  for (NodeId id = 0; id < chosen.size(); ++id) {
    if (!chosen[id] || inference.facts()[{.node = id}].dtype) continue;
    inference.overrule({.node = id}, {.dtype = DType::float32});
    inference.run();
  }
}

void name_open_sizes(Inference& inference, NodeId input) {
  Shape shape = inference.facts()[{.node = input}].shape;
  if (!shape.has_rank() || shape.is_known()) return;
  for (int64_t axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis].is_unknown()) shape[axis] = inference.fresh_size();
  }
  inference.overrule({.node = input}, {.shape = shape});
  if (!inference.is_running_long()) inference.run();  // later inputs may turn out to share these sizes
}

}  // namespace

std::vector<bool> auxiliary_states(const Graph& graph) { return variables_in(graph, Slot::state); }

std::vector<bool> feeds_only_labels(const Graph& graph) {
  std::vector<bool> found(graph.size(), graph.dialect() != Dialect::onnx);
  for (const TensorRef head : graph.heads) found[head.node] = false;
  for (NodeId id = graph.size(); id-- > 0;) {
    const Node& node = graph[id];
    for (size_t i = 0; i < node.inputs.size() && !found[id]; ++i) {
      if (node.inputs[i].present() && node.slot(i) != Slot::label) found[node.inputs[i].node] = false;
    }
  }
  return found;
}

Analysis analyse(Graph graph, const Givens& givens) {
  Inference inference(graph);
  for (const auto& [id, given] : givens) {
    inference.overrule({.node = id}, {.shape = given.shape.value_or(Shape()), .dtype = given.dtype});
  }
  inference.run();
  std::vector<Role> roles = find_roles(graph, inference.facts(), givens);

  std::vector<bool> chosen(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) chosen[id] = roles[id] == Role::input;
  default_to_float32(inference, chosen);
  const std::vector<bool> doubtful = doubtful_variables(graph, inference);
  for (NodeId id = 0; id < graph.size(); ++id) chosen[id] = graph[id].is_variable() && !doubtful[id];
  default_to_float32(inference, chosen);

  for (NodeId id = 0; id < graph.size(); ++id) {
    if (roles[id] == Role::input) name_open_sizes(inference, id);
  }
  inference.run();
  return {.graph = std::move(graph),
          .facts = inference.take_facts(),
          .roles = std::move(roles),
          .findings = inference.take_findings()};
}

std::string kind_of(const Analysis& analysis, NodeId id) {
  switch (analysis.roles[id]) {
    case Role::input:
      return "input";
    case Role::label:
      return "label";
    case Role::parameter:
      return "parameter";
    case Role::auxiliary:
      return "auxiliary";
    case Role::operation:
      break;
  }
  return analysis.graph[id].op;
}

}  // namespace mxviz

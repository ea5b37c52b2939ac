#include "picture/views/subject.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace mxviz::views {
namespace {

void set_roles_of_inputs(const Graph& body, const Node& reader, std::vector<Role>& roles) {
  for (size_t port = 0; port < reader.inputs.size(); ++port) {
    const TensorRef input = reader.inputs[port];
    if (!input.present() || !body[input.node].is_variable()) continue;
    if (reader.slot(port) == Slot::weight) roles[input.node] = Role::parameter;
    if (reader.slot(port) == Slot::state) roles[input.node] = Role::auxiliary;
  }
}

// Inference gives roles only to the nodes of the model itself. In a body, they follow from the ports that read them.
std::vector<Role> roles_in_body(const Graph& body) {
  std::vector<Role> roles(body.size(), Role::operation);
  for (NodeId id = 0; id < body.size(); ++id) {
    const Node& node = body[id];
    if (node.is_variable()) roles[id] = node.value ? Role::parameter : Role::input;
    set_roles_of_inputs(body, node, roles);
  }
  return roles;
}

// The endings that MXNet's initializers know a weight by.
bool is_named_as_weight(std::string_view name) {
  constexpr std::array kEndings{"_weight", "_bias", "_gamma", "_beta", "_moving_mean", "_moving_var"};
  return std::ranges::any_of(kEndings, [&](const char* ending) { return name.ends_with(ending); });
}

}  // namespace

Subject::Subject(const Analysis& analysis)
    : Subject(analysis.graph, analysis.facts, analysis.roles, analysis.findings) {}

Subject::Subject(const Graph& graph, const Facts& facts, std::vector<Role> roles, const Findings& findings)
    : graph_(&graph), facts_(&facts), roles_(std::move(roles)), readers_(graph.tensor_count()), faults_(graph.size()) {
  for (NodeId id = 0; id < graph.size(); ++id) count_readers(graph[id].inputs);
  count_readers(graph.heads);
  find_unstated_weights();

  for (const Finding& finding : findings) blame(finding);
}

// Without a weights file, the port that reads a variable tells if it is a weight. An unknown operator has no ports, and
// those of a plain sum say nothing. There the name decides, if the file states the shape or nobody does.
void Subject::find_unstated_weights() {
  if (graph_->dialect() == Dialect::onnx) return;
  const auto says_nothing = [&](const Use& use) {
    return use.input > 0 && (*graph_)[use.node].family == Family::unknown;
  };
  for (NodeId id = 0; id < graph_->size(); ++id) {
    const Node& node = (*graph_)[id];
    if (roles_[id] != Role::input || !is_named_as_weight(node.name) || readers({.node = id}) == 0) continue;

    const bool is_given = (*facts_)[{.node = id}].shape.has_rank() && !node.declared_shape.has_rank();
    const bool is_declared = node.declared_shape.is_known();
    if (is_declared || (!is_given && std::ranges::all_of(graph_->uses(id), says_nothing))) roles_[id] = Role::parameter;
  }
}

void Subject::hide(Choice choose) {
  hidden_ = choose(*graph_);
  choose_hidden_ = std::move(choose);
}

void Subject::count_readers(const std::vector<TensorRef>& tensors) {
  for (const TensorRef tensor : tensors) {
    if (tensor.present()) ++readers_[graph_->tensor_index(tensor)];
  }
}

void Subject::blame(const Finding& finding) {
  if (finding.severity == Severity::note || finding.node_ids.empty()) return;
  NodeId culprit = finding.node_ids.front();
  if (culprit >= graph_->size()) return;

  // A shape that was not given is no fault of the input, and its `?` shows already.
  if ((*graph_)[culprit].is_variable() && finding.severity != Severity::error) return;

  // A weight seldom has a box of its own, so its first reader shows the fault too.
  if (is_weight(culprit) && !faults_[culprit]) {
    faults_[culprit] = &finding;
    const std::vector<Use> uses = graph_->uses(culprit);
    if (!uses.empty()) culprit = uses.front().node;
  }

  const Finding*& fault = faults_[culprit];
  if (!fault || fault->severity < finding.severity) fault = &finding;
}

Subject Subject::body(NodeId id, size_t index) const {
  const Graph& graph = *(*graph_)[id].subgraphs[index].graph;
  Subject inner(graph, facts_->subgraph(id, index), roles_in_body(graph), {});
  if (choose_hidden_) inner.hide(choose_hidden_);
  return inner;
}

bool Subject::is_weight(NodeId id) const { return roles_[id] == Role::parameter || roles_[id] == Role::auxiliary; }

size_t operator_count(const Graph& graph) {
  size_t count = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!graph[id].is_variable()) ++count;
  }
  return count;
}

size_t input_count(const Subject& subject) {
  const Graph& graph = subject.graph();
  size_t count = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].is_variable() && !subject.is_weight(id)) ++count;
  }
  return count;
}

size_t end_count(const Subject& subject) { return input_count(subject) + subject.graph().heads.size(); }

size_t unfolded_size(const Subject& subject) { return operator_count(subject.graph()) + end_count(subject); }

}  // namespace mxviz::views

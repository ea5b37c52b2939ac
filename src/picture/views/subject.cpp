#include "picture/views/subject.h"

#include <utility>

namespace mxviz::views {

Subject::Subject(const Analysis& analysis)
    : Subject(analysis.graph, analysis.facts, analysis.roles, analysis.findings) {}

Subject::Subject(const Graph& graph, const Facts& facts, std::vector<Role> roles, const Findings& findings)
    : graph_(&graph), facts_(&facts), roles_(std::move(roles)), readers_(graph.tensor_count()), faults_(graph.size()) {
  const auto count = [&](const std::vector<TensorRef>& tensors) {
    for (const TensorRef tensor : tensors) {
      if (tensor.present()) ++readers_[graph.tensor_index(tensor)];
    }
  };
  for (NodeId id = 0; id < graph.size(); ++id) count(graph[id].inputs);
  count(graph.heads);
  for (const Finding& finding : findings) blame(finding);
}

void Subject::blame(const Finding& finding) {
  if (finding.severity == Severity::note || finding.node_ids.empty() || finding.node_ids[0] >= graph_->size()) return;
  NodeId culprit = finding.node_ids[0];
  // A missing --shape is no fault of the input, and its `?` shows already.
  if ((*graph_)[culprit].is_variable() && finding.severity != Severity::error) return;
  if (is_weight(culprit) && !faults_[culprit]) {
    faults_[culprit] = &finding;
    if (const std::vector<Use> uses = graph_->uses(culprit); !uses.empty()) culprit = uses.front().node;
  }
  if (!faults_[culprit] || faults_[culprit]->severity < finding.severity) faults_[culprit] = &finding;
}

Subject Subject::body(NodeId id, size_t index) const {
  const Graph& graph = *(*graph_)[id].subgraphs[index].graph;
  std::vector<Role> roles(graph.size(), Role::operation);
  for (NodeId inner = 0; inner < graph.size(); ++inner) {
    const Node& node = graph[inner];
    if (node.is_variable()) roles[inner] = node.value ? Role::parameter : Role::input;
    for (size_t port = 0; port < node.inputs.size(); ++port) {
      const NodeId input = node.inputs[port].node;
      if (input == kNoNode || !graph[input].is_variable()) continue;
      if (node.slot(port) == Slot::weight) roles[input] = Role::parameter;
      if (node.slot(port) == Slot::state) roles[input] = Role::auxiliary;
    }
  }
  return {graph, facts_->subgraph(id, index), std::move(roles), {}};
}

bool Subject::is_weight(NodeId id) const { return roles_[id] == Role::parameter || roles_[id] == Role::auxiliary; }

size_t operator_count(const Graph& graph) {
  size_t count = 0;
  for (NodeId id = 0; id < graph.size(); ++id) count += graph[id].is_variable() ? 0 : 1;
  return count;
}

size_t input_count(const Subject& subject) {
  size_t count = 0;
  for (NodeId id = 0; id < subject.graph().size(); ++id) {
    count += subject.graph()[id].is_variable() && !subject.is_weight(id) ? 1 : 0;
  }
  return count;
}

size_t end_count(const Subject& subject) { return input_count(subject) + subject.graph().heads.size(); }

size_t unfolded_size(const Subject& subject) { return operator_count(subject.graph()) + end_count(subject); }

}  // namespace mxviz::views

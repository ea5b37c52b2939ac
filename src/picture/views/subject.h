// What every view starts from: a graph, and all that is known of it.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "analysis/infer/analysis.h"

namespace mxviz::views {

// The graph to be drawn: a model, or the body of one of its operators.
class Subject {
 public:
  explicit Subject(const Analysis& analysis);
  Subject(const Graph& graph, const Facts& facts, std::vector<Role> roles, const Findings& findings);

  Subject body(NodeId id, size_t index) const;  // of the node's subgraph with that index

  const Graph& graph() const { return *graph_; }
  const Facts& facts() const { return *facts_; }
  Role role(NodeId id) const { return roles_[id]; }
  bool is_weight(NodeId id) const;  // a parameter, a state or a constant: it is drawn inside its operators

  // How many operators and heads read the tensor, in constant time.
  size_t readers(TensorRef tensor) const { return readers_[graph_->tensor_index(tensor)]; }

  // The most severe finding that blames the node, or one of its weights. Null when there is none.
  const Finding* fault(NodeId id) const { return faults_[id]; }
  bool has_error(NodeId id) const { return faults_[id] != nullptr && faults_[id]->severity == Severity::error; }

  // Operators that the author leaves out of the picture. `choose` marks them by node, here and in each body.
  using Choice = std::function<std::vector<bool>(const Graph&)>;
  void hide(Choice choose);
  bool is_hidden(NodeId id) const { return !hidden_.empty() && hidden_[id] && !has_error(id); }

 private:
  void find_unstated_weights();
  void count_readers(const std::vector<TensorRef>& tensors);
  void blame(const Finding& finding);

  const Graph* graph_;
  const Facts* facts_;
  std::vector<Role> roles_;             // by node
  std::vector<size_t> readers_;         // by tensor
  std::vector<const Finding*> faults_;  // by node
  Choice choose_hidden_;
  std::vector<bool> hidden_;  // by node; may be empty
};

size_t operator_count(const Graph& graph);
size_t input_count(const Subject& subject);
size_t end_count(const Subject& subject);      // of inputs and outputs
size_t unfolded_size(const Subject& subject);  // in boxes

}  // namespace mxviz::views

#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/infer/facts.h"
#include "analysis/infer/folding_allowance.h"
#include "base/diag/finding.h"
#include "base/diag/limits.h"

namespace mxviz {

// Runs the operators' rules until nothing more follows. Knowledge only grows (from unknown to symbolic to a number),
// so that always ends. The graph may grow between calls.
class Inference {
 public:
  // `related` are the facts of a graph whose sizes can meet this one's, so that their fresh names do not collide.
  explicit Inference(const Graph& graph, const Facts* related = nullptr);

  // Takes in the nodes that the graph has gained. A variable starts from its weights, else from what it declares.
  void extend();
  // Replaces what is known of a tensor, where `facts` knows anything.
  void overrule(TensorRef tensor, const TensorFacts& facts);
  void run();  // throws Failure when it would take too many steps
  // For a graph that is being written: takes in and infers its last node alone, and returns what is wrong with it.
  Findings infer_last();
  // Whether half of the steps allowed are used. Only a node with thousands of ports, woken by each in turn, does that.
  bool is_running_long() const { return steps_.is_half_spent(); }

  Dim fresh_size() { return Dim::fresh(++*facts_->fresh_sizes_); }
  const Facts& facts() const { return *facts_; }
  Facts take_facts() { return std::move(*facts_); }
  Findings take_findings();  // in data-flow order
  bool failed(NodeId id) const { return progress_[id].shapes_failed || progress_[id].types_failed; }

 private:
  class Visit;
  struct Progress {
    bool pending = false, shapes_failed = false, types_failed = false;
  };

  static TensorRef output_of(NodeId id, size_t index) { return {.node = id, .index = static_cast<uint32_t>(index)}; }
  void wake(NodeId id);
  void wake_neighbours(TensorRef tensor);
  void visit(NodeId id);
  void evaluate(NodeId id);
  void set_value(TensorRef tensor, const Array& value);
  void report(NodeId id, Finding finding);
  Boundary infer_subgraph(NodeId id, size_t index, const Boundary& known);
  void learn_from_outside(TensorRef tensor, const TensorFacts& known);

  const Graph& graph_;
  std::shared_ptr<Facts> facts_ = std::make_shared<Facts>();
  std::vector<Progress> progress_;
  std::vector<std::vector<NodeId>> readers_;  // by tensor
  std::set<NodeId> pending_;
  std::map<std::pair<NodeId, size_t>, std::unique_ptr<Inference>> nested_;
  std::map<std::pair<NodeId, size_t>, Dim> data_dependent_;
  std::set<std::pair<std::string, std::string>> constrained_;
  std::unordered_map<Dim, Dim> pinned_;                         // symbolic sizes that have to be a certain number
  std::map<std::pair<NodeId, std::string>, Finding> findings_;  // one of each code for a node
  limits::Budget steps_{limits::kInferenceSteps, "steps of inference"};  // a step is one port of a node that is visited
  FoldingAllowance folding_;
};

}  // namespace mxviz

#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/infer/analysis.h"
#include "analysis/infer/inference.h"
#include "base/graph/emitter.h"

namespace mxviz {

// The ONNX graph while it is being written, with every node inferred as it comes. Bodies of Loop, Scan and If are
// written into it too, and copied out when they are done; like folded nodes, they then stay behind unused.
class Draft {
 public:
  explicit Draft(const Facts& original);

  static Node variable_like(const std::string& name, const TensorFacts& facts);

  // Its outputs, or the constants that they fold to. Throws Fault when inference refuses the node.
  Values add(Node node);
  // A node that inference is not to judge: a variable, a hole, or an operator that the original already has wrong.
  Values add_unchecked(Node node, const std::vector<TensorFacts>& outputs = {});
  Value add_constant(Array array);
  void overrule(Value value, const TensorFacts& facts) { inference_.overrule(value, facts); }

  const Graph& graph() const { return graph_; }
  Node& edit(NodeId id) { return graph_.edit(id); }
  const TensorFacts& facts(Value value) const { return inference_.facts()[value]; }

  // The nodes from `first` on that `results` need, as a subgraph whose first nodes are the variables `parameters`.
  // What it reads from before `first` is appended to `captured`.
  Subgraph copy_body(NodeId first, const Values& parameters, const Values& results, Values& captured) const;

  // The nodes that `roots` need, in ascending order; the search stops before `first`.
  std::vector<NodeId> needed_by(const Values& roots, NodeId first = 0) const;
  Analysis finish(const std::vector<NodeId>& kept, const Values& heads);

 private:
  Values outputs_of(NodeId id) const;
  bool folds(NodeId id) const;
  std::string folding_key(const Node& node) const;

  Graph graph_{Dialect::onnx};
  Inference inference_;
  std::map<std::string, Values> folded_;  // so that a shared weight is rearranged once
};

}  // namespace mxviz

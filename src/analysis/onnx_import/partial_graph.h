#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "analysis/infer/inference.h"
#include "base/graph/graph.h"

namespace mxviz::onnx_import {

// A graph of the dialect while it is being read. What the file declares of its inputs is inferred through it as it
// grows, since both repairs and old operators depend on dtypes and ranks.
class PartialGraph {
 public:
  explicit PartialGraph(const PartialGraph* outer) : inference_(graph_, outer ? &outer->inference_.facts() : nullptr) {}

  Graph& graph() { return graph_; }
  const TensorFacts& facts(TensorRef tensor) const { return inference_.facts()[tensor]; }

  TensorRef add(Node node);  // as it is; returns its first output
  void assume(TensorRef tensor, const TensorFacts& facts) { inference_.overrule(tensor, facts); }

  // What the file's node `owner` needs beside itself in the dialect. These have its name, and hidden outputs.
  TensorRef constant(const Node& owner, std::string_view purpose, Array value);
  TensorRef ints(const Node& owner, std::string_view purpose, const Ints& values);
  TensorRef helper(const Node& owner, std::string op, std::vector<TensorRef> inputs, Attributes attributes = {});

  // Whether the node, or one before it, has a fault. What the file declares of its outputs then need not hold.
  bool is_doubtful(NodeId id) const { return doubtful_[id]; }
  void doubt(NodeId id) { doubtful_[id] = true; }

  // A fault of the node that is being read. `message` follows "node 'name' (Op): ".
  Finding& report(std::string code, std::string message, std::string help = {});
  void report(Finding finding) { reports_.push_back(std::move(finding)); }
  bool has_reported(std::string_view code) const { return std::ranges::count(reports_, code, &Finding::code) > 0; }
  bool has_reports() const { return !reports_.empty(); }
  Findings take_reports() { return std::exchange(reports_, {}); }

 private:
  Graph graph_{Dialect::onnx};
  Inference inference_;
  std::vector<bool> doubtful_;
  Findings reports_;
};

}  // namespace mxviz::onnx_import

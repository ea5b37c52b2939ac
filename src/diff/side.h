// One of the two models, on its way to the normal form.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "diff/form/form.h"
#include "infer/analysis.h"

namespace mxviz::diff {

// A "step" is a node of the ONNX graph; for an MXNet model, that is its lowering.
class Side {
 public:
  explicit Side(const Analysis& given);  // which must outlive this

  // `inputs` gives the slot of each input, by name.
  void normalise(const std::map<std::string, size_t>& inputs, const std::vector<size_t>& heads, bool keep_neutral);
  // From the next normal form on, the readers of `step` are told that it gives `outputs`. A fault that changes a shape
  // would otherwise make all that follows differ.
  void pin(NodeId step, std::vector<TensorFacts> outputs);

  const Analysis& given() const { return given_; }
  const Graph& graph() const { return lowered_ ? lowered_->graph : given_.graph; }
  const Facts& facts() const { return inferred_ ? *inferred_ : lowered_ ? lowered_->facts : given_.facts; }
  const Form& form() const { return form_; }
  bool is_mxnet() const { return lowered_.has_value(); }

  std::vector<NodeId> origins(std::span<const NodeId> steps) const;  // in the given graph, each once
  bool is_pinned(NodeId step) const { return pins_.contains(step); }
  bool is_misfit(NodeId step) const { return conflicts_.contains(step); }
  // What makes the model invalid. The nodes are those of the given graph.
  Findings faults() const;

 private:
  void infer();

  const Analysis& given_;
  std::optional<Analysis> lowered_;
  std::optional<Facts> inferred_;  // where the graph's own facts end at a fault
  std::map<NodeId, std::vector<TensorFacts>> pins_;
  std::map<NodeId, Shape> true_shapes_;
  std::map<NodeId, Finding> conflicts_;  // of shapes, by step
  Form form_;
};

// Adds the node to those that the finding names on that side.
void blame(Finding& finding, const Graph& graph, NodeId id, bool is_other);

// It came of the input shapes, and may not hold at others.
bool depends_on_shapes(const Finding& finding, const Graph& graph);

}  // namespace mxviz::diff

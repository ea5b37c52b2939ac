// One of the two models, on its way to the normal form.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "analysis/diff/form/normalise.h"
#include "analysis/infer/analysis.h"

namespace mxviz::diff {

// A "step" is a node of the ONNX graph; for an MXNet model, that is its lowering.
class Side {
 public:
  explicit Side(const Analysis& given);  // which must outlive this

  // `inputs` gives the slot of each input, by name.
  void normalise(const std::map<std::string, size_t>& inputs, const std::vector<size_t>& heads,
                 const FormOptions& reading);
  // From the next normal form on, the readers of `step` are told that it gives `outputs`. A fault that changes a shape
  // would otherwise make all that follows differ.
  void pin(NodeId step, std::vector<TensorFacts> outputs);
  void unpin_all();

  const Analysis& given() const { return given_; }
  const Graph& graph() const { return lowered_ ? lowered_->graph : given_.graph; }
  const Facts& facts() const { return pinned_facts_ ? *pinned_facts_ : true_facts(); }
  const Facts& true_facts() const { return inferred_ ? *inferred_ : first_facts(); }  // whatever was pinned
  const Form& form() const { return form_; }
  bool is_mxnet() const { return lowered_.has_value(); }

  std::vector<NodeId> origins(std::span<const NodeId> steps) const;  // in the given graph, each once
  NodeId origin(NodeId step) const;                                  // the first; kNoNode if there is none
  bool is_pinned(NodeId step) const { return pins_.contains(step); }
  bool is_misfit(NodeId step) const { return conflicts_.contains(step); }
  // What makes the model invalid. The nodes are those of the given graph.
  Findings faults() const;
  Findings caveats() const;  // where the steps that stand for an MXNet model are not quite that model

 private:
  const Facts& first_facts() const { return lowered_ ? lowered_->facts : given_.facts; }
  Facts infer();

  const Analysis& given_;
  std::optional<Analysis> lowered_;
  std::optional<Facts> inferred_;  // where the first facts end at a fault, or know more than the steps say
  std::optional<Facts> pinned_facts_;
  std::map<NodeId, std::vector<TensorFacts>> pins_;
  std::map<NodeId, Shape> true_shapes_;
  std::map<NodeId, Finding> conflicts_;  // of shapes, by step
  Form form_;
};

// It came of the input shapes, and may not hold at others.
bool depends_on_shapes(const Finding& finding, const Graph& graph);

}  // namespace mxviz::diff

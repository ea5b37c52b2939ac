// One of the two models, on its way to the normal form. It has three shapes:
//
//   given()  the graph as the user gave it; its members are "nodes"        FullyConnected
//   graph()  the same in ONNX's operators; its members are "steps"         Flatten, Gemm
//   form()   the normal form; its members are "terms"                      Dense
//
// For an ONNX file, the nodes are the steps.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/diff/both.h"
#include "analysis/diff/form/normalise.h"
#include "analysis/infer/analysis.h"

namespace mxviz::diff {

using Steps = std::span<const NodeId>;
using InputPositions = std::map<std::string, size_t>;  // by name; two inputs that are paired have one position

class Side {
 public:
  explicit Side(const Analysis& given);  // which must outlive this

  // `heads` are the graph's heads that become the form's outputs, in that order.
  void normalise(const InputPositions& inputs, const std::vector<size_t>& heads, const FormOptions& options);

  // From the next normal form on, the readers of `step` are told that it gives `outputs`. See pins.h.
  void pin(NodeId step, std::vector<TensorFacts> outputs);
  void unpin_all();
  bool is_pinned(NodeId step) const { return pins_.contains(step); }

  const Analysis& given() const { return given_; }
  const Graph& graph() const { return lowered_ ? lowered_->graph : given_.graph; }
  const Form& form() const { return form_; }
  const Facts& facts() const { return pinned_facts_ ? *pinned_facts_ : true_facts(); }  // of the steps
  const Facts& true_facts() const { return inferred_ ? *inferred_ : first_facts(); }    // as without pins
  bool is_mxnet() const { return lowered_.has_value(); }

  std::vector<NodeId> origins(Steps steps) const;  // the nodes that they stand for, each once
  NodeId origin(NodeId step) const;                // the first of those; kNoNode if there is none

  NodeId head_node(size_t head) const { return given_.graph.heads[head].node; }
  std::string head_name(size_t head) const { return given_.graph.name_of(given_.graph.heads[head]); }
  const Operand& output(size_t position) const { return form_[form_.outputs[position]].operands[0]; }

  bool has_shape_error(NodeId step) const { return shape_errors_.contains(step); }  // its inputs do not fit it
  Findings faults() const;                                                          // what makes the model invalid
  Findings caveats() const;  // where the steps of an MXNet model do not quite compute what MXNet does

 private:
  const Facts& first_facts() const { return lowered_ ? lowered_->facts : given_.facts; }
  Facts infer();
  Findings own_shape_errors() const;

  const Analysis& given_;
  std::optional<Analysis> lowered_;
  std::optional<Facts> inferred_;  // only where the first facts end at a fault, or know more than the steps say
  std::optional<Facts> pinned_facts_;
  std::map<NodeId, std::vector<TensorFacts>> pins_;
  std::map<NodeId, Shape> true_shapes_;     // of the pinned steps
  std::map<NodeId, Finding> shape_errors_;  // by step
  Form form_;
};

using Sides = Both<const Side&>;

// The finding came of the input shapes, and may not hold at others.
bool depends_on_shapes(const Finding& finding, const Graph& graph);

// The first input that is no constant. Absent if there is none.
TensorRef first_data_input(const Node& node, const Facts& facts);

}  // namespace mxviz::diff

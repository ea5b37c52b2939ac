// The rules that turn ONNX nodes into terms. Each file of this folder has the rules for one group of operators.
#pragma once

#include <span>
#include <string_view>

#include "analysis/diff/form/rules/context.h"

namespace mxviz::diff {

struct Rule {
  enum class Needs : uint8_t {
    shapes,        // printable shapes for the inputs and the result, and they fit together
    input_shapes,  // printable shapes for the inputs; where they do not fit, the rule takes the likeliest meaning
    nothing,
  };
  static constexpr std::string_view kAllAttributes = "*";  // the term gets the node's attributes, so none is lost

  std::string_view ops;  // separated by spaces
  // The attributes that the rule takes into account, separated by spaces. A node that sets any other is kept as it
  // stands, so that nothing is dropped unseen: the rule for Gelu lists none, so it never sees approximate="tanh".
  std::string_view attributes;
  // Gives the node's first outputs. If it gives too few, or throws Fault, the node is kept as it stands.
  Operands (*apply)(const RuleContext&);
  Needs needs = Needs::shapes;
};

// Null if there is none for the operator, or if it does not cover the node's attributes.
const Rule* rule_for(const Node& node);

std::span<const Rule> elementwise_rules();
std::span<const Rule> gather_rules();
std::span<const Rule> layout_rules();
std::span<const Rule> normalisation_rules();
std::span<const Rule> product_rules();
std::span<const Rule> recurrent_rules();
std::span<const Rule> reduction_rules();
std::span<const Rule> resize_rules();
std::span<const Rule> selection_rules();
std::span<const Rule> window_rules();

}  // namespace mxviz::diff

// Elementwise operators. Those that are short for others are spelt out, so that they equal their expansions.
#include <numbers>

#include "analysis/diff/form/rules/rule.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

Operands unary_rule(const RuleContext& context) {
  return {context.terms.unary(context.node.op, context.input(0), context.node.attributes, context.dtype)};
}

Operands cast_rule(const RuleContext& context) {
  require(context.dtype && context.input(0).dtype);
  return {context.terms.cast(context.input(0), *context.dtype)};
}

// x * -1
Operands neg_rule(const RuleContext& context) { return {scaled(context.terms, context.input(0), -1)}; }

// 1 / x
Operands reciprocal_rule(const RuleContext& context) {
  require(context.dtype.has_value());
  const Operand one = context.terms.filled_with(1, Shape::scalar(), *context.dtype);
  return {context.terms.binary("Div", one, context.input(0))};
}

// Sum(a, b, c) is (a + b) + c, and Mean(a, b, c) is a third of that.
Operands binary_rule(const RuleContext& context) {
  const bool is_mean = context.node.op == "Mean";
  const std::string op = is_mean || context.node.op == "Sum" ? "Add" : context.node.op;

  Operand result = context.input(0);
  for (size_t place = 1; place < context.inputs.size(); ++place) {
    result = context.terms.binary(op, result, context.input(place), context.dtype);
  }
  if (is_mean) result = scaled(context.terms, result, 1.0 / static_cast<double>(context.inputs.size()));
  return {result};
}

// Clip(x * alpha + beta, 0, 1)
Operand hard_sigmoid(Builder& terms, const Operand& x, double alpha, double beta) {
  return terms.clip(scaled(terms, x, alpha, beta), 0, 1);
}

Operands hard_sigmoid_rule(const RuleContext& context) {
  const double alpha = onnx_ops::float_of(context.node, "alpha");
  const double beta = onnx_ops::float_of(context.node, "beta");
  return {hard_sigmoid(context.terms, context.input(0), alpha, beta)};
}

// x * HardSigmoid(x)
Operands hard_swish_rule(const RuleContext& context) {
  const Operand& x = context.input(0);
  const Operand gate = hard_sigmoid(context.terms, x, 1.0 / 6, 0.5);
  return {context.terms.binary("Mul", x, gate)};
}

// x * Tanh(Softplus(x))
Operands mish_rule(const RuleContext& context) {
  Builder& terms = context.terms;
  const Operand& x = context.input(0);
  const Operand gate = terms.unary("Tanh", terms.unary("Softplus", x));
  return {terms.binary("Mul", x, gate)};
}

// x * (Erf(x / sqrt(2)) + 1) * 0.5
Operands gelu_rule(const RuleContext& context) {
  Builder& terms = context.terms;
  const Operand& x = context.input(0);
  const Operand curve = terms.unary("Erf", scaled(terms, x, 1 / std::numbers::sqrt2));
  const Operand gate = scaled(terms, curve, 1, 1);
  return {scaled(terms, terms.binary("Mul", x, gate), 0.5)};
}

constexpr Rule kElementwiseRules[] = {
    {"Abs Acos Acosh Asin Asinh Atan Atanh Ceil Celu Cos Cosh Elu Erf Exp Floor IsInf IsNaN Log Not Round Selu Shrink "
     "Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Tan Tanh ThresholdedRelu",
     Rule::kAllAttributes, unary_rule, Rule::Needs::nothing},
    {"Cast CastLike", "to", cast_rule, Rule::Needs::nothing},
    {"Neg", "", neg_rule},
    {"Reciprocal", "", reciprocal_rule},
    {"Add Sub Mul Div Pow Max Min Sum Mean And Or Xor Equal Greater GreaterOrEqual Less LessOrEqual", "", binary_rule},
    {"HardSigmoid", "alpha beta", hard_sigmoid_rule},
    {"HardSwish", "", hard_swish_rule},
    {"Mish", "", mish_rule},
    {"Gelu", "", gelu_rule},
};

}  // namespace

std::span<const Rule> elementwise_rules() { return kElementwiseRules; }

}  // namespace mxviz::diff

// Operators that work along some axes: reductions, Softmax, ArgMax and the like.
#include <utility>

#include "analysis/diff/form/rules/rule.h"
#include "analysis/diff/form/view.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

// Spells out the reductions that are short for others: ReduceL1(x) is ReduceSum(Abs(x)).
Operand add_reduction(Builder& terms, const std::string& op, const Operand& x, const Ints& axes) {
  const auto sum_of = [&](const Operand& summands) { return terms.reduce("ReduceSum", summands, axes); };
  if (op == "ReduceL1") return sum_of(terms.unary("Abs", x));
  if (op == "ReduceSumSquare") return sum_of(terms.binary("Mul", x, x));
  if (op == "ReduceL2") return terms.unary("Sqrt", sum_of(terms.binary("Mul", x, x)));
  if (op == "ReduceLogSum") return terms.unary("Log", sum_of(x));
  if (op == "ReduceLogSumExp") {
    // Builder::unary would mark this Log as naive, but the operator does not overflow.
    const Operand sum = sum_of(terms.unary("Exp", x));
    return terms.add({.op = "Log", .operands = {flat(sum)}}, sum.shape, sum.dtype);
  }
  return terms.reduce(op, x, axes);
}

// `keepdims` only changes the view of the result.
Operands reduction_rule(const RuleContext& context) {
  const Operand& x = context.input(0);
  Ints axes = context.has(1) ? context.integers(1) : onnx_ops::ints_of(context.node, "axes");

  const auto* noop_flag = find_value<int64_t>(context.node.attributes, "noop_with_empty_axes");
  const bool empty_means_all = !noop_flag || *noop_flag == 0;
  if (axes.empty() && empty_means_all) axes = axes_from(0, x.shape.rank());
  return {add_reduction(context.terms, context.node.op, x, axes)};
}

// x / ReduceL2(x), or x / ReduceL1(x)
Operands lp_normalisation_rule(const RuleContext& context) {
  const Operand& x = context.input(0);
  const std::string op = onnx_ops::int_of(context.node, "p") == 1 ? "ReduceL1" : "ReduceL2";
  const Operand norm = add_reduction(context.terms, op, x, {onnx_ops::int_of(context.node, "axis")});
  return {context.terms.binary("Div", x, norm)};
}

Operands softmax_rule(const RuleContext& context) {
  return {context.terms.softmax(context.node.op, context.input(0), {onnx_ops::int_of(context.node, "axis")})};
}

// ArgMax(Transpose(x), axis=1) is ArgMax(x, axis=0), transposed. `data` is seen as outer×axis×inner.
std::optional<Operand> arg_before_transpose(const RuleContext& context, const Operand& data,
                                            const Attributes& attributes) {
  const std::optional<Untransposed> before = context.terms.untransposed(data);
  if (!before) return std::nullopt;
  const Ints input_axes = before->input_axes_of({1});
  if (input_axes.size() != 1) return std::nullopt;

  const Shape& shape = before->input.shape;
  const Operand input = before->input.seen_as(around(shape, input_axes[0]));
  Term term{.op = context.node.op, .attributes = attributes, .operands = {input}};
  const Operand indices = context.terms.add(std::move(term), with_ones_at(shape, input_axes), context.dtype);
  return context.terms.transposed_again(indices, *before);
}

// The input is seen as outer×axis×inner, so `axis` is always 1: axis 2 of 2×3×4×5 is axis 1 of 6×4×5.
Operands one_axis_rule(const RuleContext& context) {
  const std::string& op = context.node.op;
  const Operand& x = context.input(0);
  const int64_t axis = op == "CumSum" ? context.integers(1).at(0) : onnx_ops::int_of(context.node, "axis");

  Operands operands = {x.seen_as(around(x.shape, x.shape.axis(axis)))};
  if (op == "TopK") operands.push_back(context.input(1));

  Attributes attributes = context.node.attributes;
  unset(attributes, "keepdims");
  set(attributes, {"axis", 1});

  if (op == "ArgMax" || op == "ArgMin") {
    if (const auto sunk = arg_before_transpose(context, operands[0], attributes)) return {*sunk};
  }
  return context.add_own_operator(std::move(operands), std::move(attributes));
}

constexpr Rule kReductionRules[] = {
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
     "ReduceSumSquare",
     "axes keepdims noop_with_empty_axes", reduction_rule},
    {"LpNormalization", "axis p", lp_normalisation_rule},
    {"Softmax LogSoftmax", "axis", softmax_rule},
    {"ArgMax ArgMin CumSum Hardmax TopK", Rule::kAllAttributes, one_axis_rule},
};

}  // namespace

std::span<const Rule> reduction_rules() { return kReductionRules; }

}  // namespace mxviz::diff

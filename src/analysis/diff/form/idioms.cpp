// Finds operators that a file spells out in others.
#include <utility>

#include "analysis/diff/form/builder.h"
#include "analysis/diff/form/view.h"

namespace mxviz::diff {
namespace {

// Whether `reduced` is `op` of `whole`, over the very axes along which it is broadcast back to it.
// With x of 3×3, that holds for the row sums seen as 3×1, but not for the same sums seen as 1×3.
bool is_reduction_of(const Builder& terms, const Operand& reduced, std::string_view op, const Operand& whole) {
  if (!terms.is(reduced, op)) return false;

  const Term& reduction = terms[reduced];
  if (!reduction.operands[0].same_tensor_and_shape(whole)) return false;
  return with_ones_at(whole.shape, reduction.attribute<Ints>("axes")) == reduced.shape;
}

// a > b, and a == b or b == a.
bool are_greater_and_equal(const Builder& terms, const Operand& greater, const Operand& equal) {
  if (!terms.is(greater, "Greater") || !terms.is(equal, "Equal")) return false;

  const Operands& ordered = terms[greater].operands;
  const Operands& equated = terms[equal].operands;
  const auto same = [&](size_t i, size_t j) { return ordered[i].same_tensor_and_shape(equated[j]); };
  return (same(0, 0) && same(1, 1)) || (same(0, 1) && same(1, 0));
}

// The factor of a GELU that is not x: 1 + Erf(...), or 1 + Tanh(...).
bool is_gelu_gate(const Builder& terms, const Operand& x) {
  if (!terms.is(x, kAffine)) return false;
  const Operand& curve = terms[x].operands[0];
  return terms.is(curve, "Erf") || terms.is(curve, "Tanh");
}

// Softmax(x - ReduceMax(x)) is Softmax(x), and does not overflow however it is spelt.
void skip_subtracted_maximum(const Builder& terms, Term& softmax) {
  const Operand input = softmax.operands[0];
  if (!terms.is(input, "Sub")) return;

  const Term& subtraction = terms[input];
  const Operand& x = subtraction.operands[0];
  const Operand& maximum = subtraction.operands[1];
  if (!is_reduction_of(terms, maximum, "ReduceMax", x)) return;

  const bool has_same_axes = x.shape == input.shape && terms[maximum].attributes == softmax.attributes;
  if (!has_same_axes) return;

  softmax.steps.insert(softmax.steps.begin(), {terms[maximum].steps[0], subtraction.steps[0]});
  softmax.operands = {x};
  softmax.edge_behaviour.is_naive = false;
}

}  // namespace

// These three have an operator of their own that does not overflow, so they are marked as naive:
//   Log(Softmax(x))          is LogSoftmax(x)
//   Log(1 + Exp(x))          is Softplus(x)
//   Log(ReduceSum(Exp(x)))   is what ReduceLogSumExp(x) becomes
Operand Builder::logarithm(const Operand& x) {
  const Term& before = (*this)[x];
  const bool adds_one = is(x, kAffine) && !before.affine.scales() && before.affine.shift == PerChannel{1};

  Term term{.op = "Log", .operands = {flat(x)}};
  if (is(x, "Softmax")) {
    term = term_replacing(x, "LogSoftmax");
    term.attributes = before.attributes;
    term.operands = before.operands;
    term.edge_behaviour.is_naive = true;
  } else if (adds_one && is(before.operands[0], "Exp")) {
    const Operand& power = before.operands[0];
    term = term_replacing(power, "Softplus");
    term.operands = (*this)[power].operands;
    term.edge_behaviour.is_naive = true;
  } else {
    term.edge_behaviour.is_naive = is(x, "ReduceSum") && is(before.operands[0], "Exp");
  }
  return add(std::move(term), x.shape, x.dtype);
}

std::optional<Operand> Builder::as_idiom(const std::string& op, const Operand& a, const Operand& b,
                                         const Operands& views) {
  if (a.is_real() && (op == "Div" || op == "Sub")) return as_softmax(op, views);
  if (auto idiom = as_commutative_idiom(op, a, b)) return idiom;
  return as_commutative_idiom(op, b, a);
}

// Looks at the operands in this one order.
std::optional<Operand> Builder::as_commutative_idiom(const std::string& op, const Operand& x, const Operand& y) {
  // a > b or a == b is a >= b.
  if (op == "Or" && x.shape == y.shape && are_greater_and_equal(*this, x, y)) {
    return add({.op = "GreaterOrEqual", .operands = (*this)[x].operands}, x.shape, x.dtype);
  }

  // x + -z is x - z.
  if (op == "Add" && is_factor(y) && (*this)[y].affine.scale[0] == -1) {
    return binary("Sub", x, first_operand(y).seen_as(y.shape));
  }

  if (op != "Mul" || !x.is_real()) return std::nullopt;
  if (auto quotient = as_quotient(x, y)) return quotient;
  return as_gelu_product(x, y);
}

// x * (1 / z) is x / z.
std::optional<Operand> Builder::as_quotient(const Operand& x, const Operand& y) {
  if (!is(y, "Div")) return std::nullopt;

  const Operand& dividend = (*this)[y].operands[0];
  const Operand& divisor = (*this)[y].operands[1];
  const bool is_reciprocal = scalar(dividend) == 1 && divisor.shape.elements() == y.shape.elements();
  if (!is_reciprocal) return std::nullopt;
  return binary("Div", x, divisor.seen_as(y.shape));
}

// Files put the half of a GELU in three places. (0.5 * z) * gate and z * (0.5 * gate) both become 0.5 * (z * gate).
std::optional<Operand> Builder::as_gelu_product(const Operand& x, const Operand& y) {
  if (!is_factor(y) || is_gelu_gate(*this, y)) return std::nullopt;

  const Operand unscaled = first_operand(y).seen_as(y.shape);
  const bool has_gate = is_gelu_gate(*this, x) || is_gelu_gate(*this, unscaled);
  if (!has_gate || is(unscaled, "Mul")) return std::nullopt;

  Term term{.op = "Mul", .operands = broadcast_views(x, unscaled)};
  const Operand product = add(std::move(term), broadcast_shape(x.shape, y.shape), x.dtype);
  return scaled_by(product, (*this)[y]);
}

// Exp(x) / ReduceSum(Exp(x))        is Softmax(x)
// x - Log(ReduceSum(Exp(x)))        is LogSoftmax(x)
std::optional<Operand> Builder::as_softmax(const std::string& op, const Operands& views) {
  const Operand& left = views[0];
  const Operand& right = views[1];
  const bool is_logarithmic = op == "Sub";
  if (is_logarithmic && !is(right, "Log")) return std::nullopt;

  const Operand total = is_logarithmic ? first_operand(right).seen_as(right.shape) : right;
  if (!is(total, "ReduceSum")) return std::nullopt;

  const Term& sum = (*this)[total];
  const Operand powers = sum.operands[0].seen_as(left.shape);
  if (!is(powers, "Exp") || !is_reduction_of(*this, total, "ReduceSum", powers)) return std::nullopt;

  const Operand x = first_operand(powers).seen_as(powers.shape);
  if (!left.same_tensor(is_logarithmic ? x : powers)) return std::nullopt;

  Term term = term_replacing(powers, is_logarithmic ? "LogSoftmax" : "Softmax");
  term.attributes = sum.attributes;
  term.operands = {x};
  term.edge_behaviour.is_naive = true;
  term.steps.insert(term.steps.end() - 1, sum.steps.begin(), sum.steps.end());
  if (is_logarithmic) {
    const Term& log = (*this)[right];
    term.steps.insert(term.steps.end() - 1, log.steps[0]);
    term.edge_behaviour.is_naive = log.edge_behaviour.is_naive;  // it is not if it comes from a ReduceLogSumExp
  }

  skip_subtracted_maximum(*this, term);
  return add(std::move(term), powers.shape, left.dtype);
}

}  // namespace mxviz::diff

// Finds operators that a file spells out in others.
#include <utility>

#include "analysis/diff/form/builder.h"

namespace mxviz::diff {
namespace {

// `reduced` is `op` of `x` over the very axes along which it is broadcast against it.
bool is_reduction_of(const Term& reduced, std::string_view op, const Operands& seen) {
  return reduced.op == op && reduced.understood && reduced.operands[0].same_tensor(seen[0]) &&
         reduced.operands[0].shape == seen[0].shape &&
         with_ones_at(seen[0].shape, *find_value<Ints>(reduced.attributes, "axes")) == seen[1].shape;
}

// Greater and Equal of the same two operands.
bool compare_alike(const Builder& terms, const Operand& order, const Operand& equality) {
  if (!terms.is(order, "Greater") || !terms.is(equality, "Equal")) return false;
  const Operands &ordered = terms[order].operands, &equated = terms[equality].operands;
  const auto same = [&](size_t i, size_t j) {
    return ordered[i].same_tensor(equated[j]) && ordered[i].shape == equated[j].shape;
  };
  return (same(0, 0) && same(1, 1)) || (same(0, 1) && same(1, 0));
}

}  // namespace

// Log(Softmax(x)), Log(1 + Exp(x)) and Log(Sum(Exp(x))) each have an operator of their own that does not overflow.
Operand Builder::logarithm(const Operand& x) {
  const Term& before = (*this)[x];
  const bool adds_one = is(x, kAffine) && !before.affine.scales() && before.affine.shift == PerChannel{1};
  Term term{.op = "Log", .operands = {flat(x)}};
  if (is(x, "Softmax")) {
    term = successor(x, "LogSoftmax");
    term.attributes = before.attributes;
    term.operands = before.operands;
  } else if (adds_one && is(inside(x), "Exp")) {
    term = successor(inside(x), "Softplus");
    term.operands = (*this)[inside(x)].operands;
  }
  term.edge_behaviour.is_naive = term.op != "Log" || (is(x, "ReduceSum") && is(inside(x), "Exp"));
  return add(std::move(term), x.shape, x.dtype);
}

std::optional<Operand> Builder::recognise(const std::string& op, const Operand& a, const Operand& b,
                                          const Operands& seen) {
  if (a.is_real() && (op == "Div" || op == "Sub")) return recognise_softmax(op, seen);
  for (const auto& [x, y] : {std::pair(a, b), std::pair(b, a)}) {
    if (op == "Or" && x.shape == y.shape && compare_alike(*this, x, y)) {
      return add({.op = "GreaterOrEqual", .operands = (*this)[x].operands}, x.shape, x.dtype);
    }
    const Affine& map = (*this)[y].affine;
    if (op == "Add" && is(y, kAffine) && map.is_factor() && map.scale[0] == -1) {
      return binary("Sub", x, inside(y).seen_as(y.shape));
    }
    if (auto known = op == "Mul" && x.is_real() ? recognise_product(x, y) : std::nullopt) return known;
  }
  return std::nullopt;
}

std::optional<Operand> Builder::recognise_product(const Operand& x, const Operand& y) {
  const Term& second = (*this)[y];
  if (is(y, "Div") && scalar(second.operands[0]) == 1 && second.operands[1].shape.elements() == y.shape.elements()) {
    return binary("Div", x, second.operands[1].seen_as(y.shape));
  }
  // GELU is written with its half on either factor, or on the product.
  const auto is_gate = [&](const Operand& z) {
    return is(z, kAffine) && (is(inside(z), "Erf") || is(inside(z), "Tanh"));
  };
  if (!is(y, kAffine) || !second.affine.is_factor() || is_gate(y)) return std::nullopt;
  const Operand unscaled = inside(y).seen_as(y.shape);
  if (!(is_gate(x) || is_gate(unscaled)) || is(unscaled, "Mul")) return std::nullopt;
  return scaled_by(
      add({.op = "Mul", .operands = side_by_side(x, unscaled)}, broadcast_shape(x.shape, y.shape), x.dtype), second);
}

// Exp(x) / Sum(Exp(x)) and x - Log(Sum(Exp(x))), where x may have had its maximum taken off.
std::optional<Operand> Builder::recognise_softmax(const std::string& op, const Operands& seen) {
  const bool logarithmic = op == "Sub";
  if (logarithmic && !is(seen[1], "Log")) return std::nullopt;
  const Operand total = logarithmic ? inside(seen[1]).seen_as(seen[1].shape) : seen[1];
  if (!is(total, "ReduceSum")) return std::nullopt;
  const Term& sum = (*this)[total];
  const Operand powers = sum.operands[0].seen_as(seen[0].shape);
  if (!is(powers, "Exp") || !is_reduction_of(sum, "ReduceSum", {powers, total}) ||
      !seen[0].same_tensor(logarithmic ? inside(powers) : powers)) {
    return std::nullopt;
  }
  Term term = successor(powers, logarithmic ? "LogSoftmax" : "Softmax");
  term.steps.insert(term.steps.end() - 1, sum.steps.begin(), sum.steps.end());
  if (logarithmic) term.steps.insert(term.steps.end() - 1, (*this)[seen[1]].steps[0]);
  term.attributes = sum.attributes;
  term.operands = {inside(powers).seen_as(powers.shape)};
  term.edge_behaviour.is_naive = !logarithmic || (*this)[seen[1]].edge_behaviour.is_naive;
  if (const Term& shifted = (*this)[term.operands[0]]; is(term.operands[0], "Sub")) {
    const Term& largest = (*this)[shifted.operands[1]];
    if (is_reduction_of(largest, "ReduceMax", shifted.operands) && shifted.operands[0].shape == powers.shape &&
        largest.attributes == sum.attributes) {
      term.steps.insert(term.steps.begin(), {largest.steps[0], shifted.steps[0]});
      term.operands = {shifted.operands[0]};
      term.edge_behaviour.is_naive = false;
    }
  }
  return add(std::move(term), powers.shape, seen[0].dtype);
}

}  // namespace mxviz::diff

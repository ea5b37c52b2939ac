// Elementwise operators and reductions.
#include <algorithm>
#include <numbers>

#include "analysis/diff/form/site.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

using onnx_ops::float_of;
using onnx_ops::int_of;
using onnx_ops::ints_of;

Operand mapped(Builder& terms, const Operand& x, double scale, double shift = 0) {
  require(x.is_real());
  return terms.affine(x, Affine::uniform(scale, shift, *x.dtype));
}

Operands plain_unary(const Site& site) {
  return {site.terms.unary(site.node.op, site[0], site.node.attributes, site.dtype)};
}

Operands chained(const Site& site) {
  const bool adds = site.node.op == "Sum" || site.node.op == "Mean";
  Operand result = site[0];
  for (size_t i = 1; i < site.inputs.size(); ++i) {
    result = site.terms.binary(adds ? "Add" : site.node.op, result, site[i], site.dtype);
  }
  return {site.node.op == "Mean" ? mapped(site.terms, result, 1.0 / static_cast<double>(site.inputs.size())) : result};
}

Operands reciprocal(const Site& site) {
  require(site.dtype.has_value());
  const Operand one = site.terms.constant(Array::of_integers(*site.dtype, {}, Ints{1}), Shape::scalar(), site.dtype);
  return {site.terms.binary("Div", one, site[0])};
}

Operand hard_sigmoid(const Site& site, double alpha, double beta) {
  return site.terms.clip(mapped(site.terms, site[0], alpha, beta), 0, 1);
}

Operands gelu(const Site& site) {
  Builder& terms = site.terms;
  const Operand& x = site[0];
  const Operand gate = mapped(terms, terms.unary("Erf", mapped(terms, x, 1 / std::numbers::sqrt2)), 1, 1);
  return {mapped(terms, terms.binary("Mul", x, gate), 0.5)};
}

Operand reduced(Builder& terms, const std::string& op, const Operand& x, const Ints& axes) {
  if (op == "ReduceL1") return terms.reduce("ReduceSum", terms.unary("Abs", x), axes);
  if (op == "ReduceSumSquare") return terms.reduce("ReduceSum", terms.binary("Mul", x, x), axes);
  if (op == "ReduceL2") return terms.unary("Sqrt", reduced(terms, "ReduceSumSquare", x, axes));
  if (op == "ReduceLogSum") return terms.unary("Log", terms.reduce("ReduceSum", x, axes));
  if (op == "ReduceLogSumExp") {
    const Operand sum = terms.reduce("ReduceSum", terms.unary("Exp", x), axes);
    return terms.add({.op = "Log", .operands = {flat(sum)}}, sum.shape, sum.dtype);  // not naive, as a spelt one is
  }
  return terms.reduce(op, x, axes);
}

Operands reduction(const Site& site) {
  Ints axes = site.has(1) ? site.integers(1) : ints_of(site.node, "axes");
  const auto* keeps_all = find_value<int64_t>(site.node.attributes, "noop_with_empty_axes");
  if (axes.empty() && (!keeps_all || *keeps_all == 0)) axes = axes_from(0, site[0].shape.rank());
  return {reduced(site.terms, site.node.op, site[0], axes)};
}

// The input as outer×axis×inner, so that only `axis` is left to say.
Operands along_one_axis(const Site& site) {
  const Shape& shape = site[0].shape;
  const bool axis_is_input = site.node.op == "CumSum";
  const int64_t axis = shape.axis(axis_is_input ? site.integers(1).at(0) : int_of(site.node, "axis"));
  Operands operands = {site[0].seen_as(around(shape, axis))};
  Attributes attributes = site.node.attributes;
  unset(attributes, "keepdims");
  set(attributes, {"axis", 1});
  if (site.node.op == "TopK") operands.push_back(site[1]);
  const auto before = site.node.op.starts_with("Arg") ? site.terms.untransposed(operands[0]) : std::nullopt;
  const Ints parts = before ? before->parts_of({1}) : Ints();
  if (parts.size() != 1) return site.kept(std::move(operands), std::move(attributes));
  const Operand data = before->input.seen_as(around(before->input.shape, parts[0]));
  const Operand places = site.terms.add({.op = site.node.op, .attributes = std::move(attributes), .operands = {data}},
                                        with_ones_at(before->input.shape, parts), site.dtype);
  return {site.terms.transposed_again(places, *before)};
}

Operands lp_normalised(const Site& site) {
  const std::string norm = int_of(site.node, "p") == 1 ? "ReduceL1" : "ReduceL2";
  return {site.terms.binary("Div", site[0], reduced(site.terms, norm, site[0], {int_of(site.node, "axis")}))};
}

Operand standardised(const Site& site, Operand x, const Ints& axes, bool centred = true) {
  Builder& terms = site.terms;
  if (centred) x = terms.binary("Sub", x, terms.reduce("ReduceMean", x, axes));
  const Operand variance = terms.reduce("ReduceMean", terms.binary("Mul", x, x), axes);
  return terms.binary("Div", x, terms.unary("Sqrt", mapped(terms, variance, 1, float_of(site.node, "epsilon"))));
}

Operands layer_normalised(const Site& site) {
  const Shape& shape = site[0].shape;
  const Ints axes = axes_from(shape.axis(int_of(site.node, "axis")), shape.rank());
  const Operand scaled =
      site.terms.binary("Mul", standardised(site, site[0], axes, site.node.op == "LayerNormalization"), site[1]);
  return {site.has(2) ? site.terms.binary("Add", scaled, site[2]) : scaled};
}

Operands group_normalised(const Site& site) {
  const Shape& shape = site[0].shape;
  const Dim groups = site.node.op == "GroupNormalization" ? int_of(site.node, "num_groups") : shape[1];
  require(site[1].shape.elements() == shape[1] && site[2].shape.elements() == shape[1] && shape[1] % groups == 0);
  const Operand by_group = site[0].seen_as({shape[0], groups, shape[1] / groups * shape.from(2).elements()});
  const Shape channels = Shape{shape[1]} + Shape::of_rank(shape.rank() - 2, 1);
  const Operand scaled =
      site.terms.binary("Mul", standardised(site, by_group, {2}).seen_as(shape), site[1].seen_as(channels));
  return {site.terms.binary("Add", scaled, site[2].seen_as(channels))};
}

using Needs = Rule::Needs;
constexpr Rule kArithmeticRules[] = {
    {"Abs Acos Acosh Asin Asinh Atan Atanh Ceil Celu Cos Cosh Elu Erf Exp Floor IsInf IsNaN Log Not Round Selu Shrink "
     "Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Tan Tanh ThresholdedRelu",
     Rule::kKeepsAll, plain_unary, Needs::nothing},
    {"Cast CastLike", "to",
     [](const Site& site) -> Operands {
       require(site.dtype && site[0].dtype);
       return {site.terms.cast(site[0], *site.dtype)};
     },
     Needs::nothing},
    {"Neg", "", [](const Site& site) -> Operands { return {mapped(site.terms, site[0], -1)}; }},
    {"Reciprocal", "", reciprocal},
    {"Add Sub Mul Div Pow Max Min Sum Mean And Or Xor Equal Greater GreaterOrEqual Less LessOrEqual", "", chained},
    {"HardSigmoid", "alpha beta",
     [](const Site& site) -> Operands {
       return {hard_sigmoid(site, float_of(site.node, "alpha"), float_of(site.node, "beta"))};
     }},
    {"HardSwish", "",
     [](const Site& site) -> Operands {
       return {site.terms.binary("Mul", site[0], hard_sigmoid(site, 1.0 / 6, 0.5))};
     }},
    {"Mish", "",
     [](const Site& site) -> Operands {
       return {site.terms.binary("Mul", site[0], site.terms.unary("Tanh", site.terms.unary("Softplus", site[0])))};
     }},
    {"Gelu", "", gelu},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
     "ReduceSumSquare",
     "axes keepdims noop_with_empty_axes", reduction},
    {"Softmax LogSoftmax", "axis",
     [](const Site& site) -> Operands {
       return {site.terms.softmax(site.node.op, site[0], {int_of(site.node, "axis")})};
     }},
    {"ArgMax ArgMin CumSum Hardmax TopK", Rule::kKeepsAll, along_one_axis},
    {"LpNormalization", "axis p", lp_normalised},
    {"LayerNormalization RMSNormalization", "axis epsilon", layer_normalised},
    {"InstanceNormalization GroupNormalization", "epsilon num_groups", group_normalised},
};

}  // namespace

std::span<const Rule> arithmetic_rules() { return kArithmeticRules; }

}  // namespace mxviz::diff

// Normalisation layers. BatchNorm is an Affine map. Those that measure their input are spelt out, apart from LRN.
#include <cmath>
#include <utility>

#include "analysis/diff/form/rules/absent_weights.h"
#include "analysis/diff/form/rules/rule.h"
#include "analysis/diff/form/view.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

// (x - mean) / sqrt(variance + epsilon) * gamma + beta
Operands batch_norm_rule(const RuleContext& context) {
  const Operand& x = context.input(0);
  require(x.shape.rank() > 1);
  const Dim& channels = x.shape[1];
  require(channels.number() > 0);

  const PerChannel gamma = context.channel_values(1, channels);
  const PerChannel beta = context.channel_values(2, channels);
  const PerChannel mean = context.channel_values(3, channels);
  const PerChannel variance = context.channel_values(4, channels);
  const double epsilon = onnx_ops::float_of(context.node, "epsilon");

  Affine map{.inner = x.shape.from(2).elements(),
             .channels = static_cast<size_t>(channels.number()),
             .scale = {},
             .shift = {},
             .summand_size = {},
             .tolerance = tolerance_of(x.dtype.value_or(DType::float32))};
  const bool lacks_weights = gamma.empty() || beta.empty() || mean.empty() || variance.empty();
  if (lacks_weights) {
    map.recipe = recipe_of_node(context, 1);
    return {context.terms.affine(x, std::move(map))};
  }

  for (size_t i = 0; i < map.channels; ++i) {
    const double scale = at(gamma, i) / std::sqrt(at(variance, i) + epsilon);
    require(std::isfinite(scale));
    map.scale.push_back(scale);
    map.shift.push_back(at(beta, i) - at(mean, i) * scale);
    map.summand_size.push_back(std::abs(at(beta, i)) + std::abs(at(mean, i) * scale));
  }
  return {context.terms.affine(x, std::move(map))};
}

// x - ReduceMean(x)
Operand centred(Builder& terms, const Operand& x, const Ints& axes) {
  return terms.binary("Sub", x, terms.reduce("ReduceMean", x, axes));
}

// x / Sqrt(ReduceMean(x * x) + epsilon)
Operand divided_by_root_mean_square(const RuleContext& context, const Operand& x, const Ints& axes) {
  Builder& terms = context.terms;
  const double epsilon = onnx_ops::float_of(context.node, "epsilon");
  const Operand mean_square = terms.reduce("ReduceMean", terms.binary("Mul", x, x), axes);
  const Operand root = terms.unary("Sqrt", scaled(terms, mean_square, 1, epsilon));
  return terms.binary("Div", x, root);
}

// RMSNormalization is LayerNormalization without the centring.
Operands layer_norm_rule(const RuleContext& context) {
  Builder& terms = context.terms;
  Operand x = context.input(0);
  const int64_t first_axis = x.shape.axis(onnx_ops::int_of(context.node, "axis"));
  const Ints axes = axes_from(first_axis, x.shape.rank());

  if (context.node.op == "LayerNormalization") x = centred(terms, x, axes);
  x = divided_by_root_mean_square(context, x, axes);
  x = terms.binary("Mul", x, context.input(1));
  if (context.has(2)) x = terms.binary("Add", x, context.input(2));
  return {x};
}

// InstanceNormalization is GroupNormalization with one group for each channel.
Operands group_norm_rule(const RuleContext& context) {
  Builder& terms = context.terms;
  const Shape& shape = context.input(0).shape;
  const Operand& gamma = context.input(1);
  const Operand& beta = context.input(2);
  const Dim& channels = shape[1];
  const Dim groups = context.node.op == "GroupNormalization" ? onnx_ops::int_of(context.node, "num_groups") : channels;
  require(gamma.shape.elements() == channels && beta.shape.elements() == channels && channels % groups == 0);

  const Dim group_size = channels / groups * shape.from(2).elements();
  Operand x = context.input(0).seen_as({shape[0], groups, group_size});
  x = centred(terms, x, {2});
  x = divided_by_root_mean_square(context, x, {2});

  const Shape per_channel = Shape{channels} + Shape::of_rank(shape.rank() - 2, 1);
  x = terms.binary("Mul", x.seen_as(shape), gamma.seen_as(per_channel));
  return {terms.binary("Add", x, beta.seen_as(per_channel))};
}

Operands lrn_rule(const RuleContext& context) {
  return context.add_own_operator(context.inputs, context.node.attributes);
}

constexpr Rule kNormalisationRules[] = {
    {"BatchNormalization", "epsilon momentum", batch_norm_rule},
    {"LayerNormalization RMSNormalization", "axis epsilon", layer_norm_rule},
    {"InstanceNormalization GroupNormalization", "epsilon num_groups", group_norm_rule},
    {"LRN", Rule::kAllAttributes, lrn_rule},
};

}  // namespace

std::span<const Rule> normalisation_rules() { return kNormalisationRules; }

}  // namespace mxviz::diff

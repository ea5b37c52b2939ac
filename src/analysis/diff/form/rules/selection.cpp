// Elementwise operators that choose between values: Clip, the Relu family, and Where, which can spell either.
#include <cmath>
#include <limits>
#include <utility>

#include "analysis/diff/form/rules/rule.h"
#include "analysis/diff/form/view.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

Operands relu_rule(const RuleContext& context) { return {context.terms.clip(context.input(0), 0, kInfinity)}; }

// `no_bound` is the infinity on that side. Files also write it as the largest float or the largest int64.
double clip_bound(const RuleContext& context, size_t place, double no_bound) {
  if (!context.has(place)) return no_bound;

  const std::optional<Array>& stored = context.facts.facts(In(place)).value;
  const bool is_one_int64 = stored && stored->dtype() == DType::int64 && stored->size() == 1;
  const int64_t furthest_integer = no_bound > 0 ? INT64_MAX : INT64_MIN;
  if (is_one_int64 && stored->integer(0) == furthest_integer) return no_bound;

  const double bound = context.scalar(place);
  const bool is_on_that_side = bound * no_bound > 0;
  const bool is_furthest_float = is_on_that_side && std::abs(bound) >= std::numeric_limits<float>::max();
  return is_furthest_float ? no_bound : bound;
}

Operands clip_rule(const RuleContext& context) {
  const double low = clip_bound(context, 1, -kInfinity);
  const double high = clip_bound(context, 2, kInfinity);
  return {context.terms.clip(context.input(0), low, high)};
}

// x where it is positive, and x * slopes elsewhere.
Operand add_prelu(Builder& terms, const Operand& x, Affine slopes) {
  slopes = std::move(slopes).compacted();
  const bool is_never_negative = terms[x].range.low >= 0;
  if (is_never_negative && slopes.is_known()) return x;

  if (slopes.is_uniform()) {
    if (const auto before = terms.untransposed(x)) {
      return terms.transposed_again(add_prelu(terms, before->input, slopes), *before);
    }
    if (slopes.scale[0] == 0) return terms.clip(x, 0, kInfinity);
  }
  return terms.add({.op = "PRelu", .operands = {flat(x)}, .affine = std::move(slopes)}, x.shape, x.dtype);
}

Operands leaky_relu_rule(const RuleContext& context) {
  const double slope = onnx_ops::float_of(context.node, "alpha");
  return {add_prelu(context.terms, context.input(0), Affine::uniform(slope, 0, DType::float32))};
}

// 3 slopes for data of 1×3×8×8 make the file invalid, as they do not fit the last axis. They were meant as 3×1×1.
Shape intended_shape_of_slopes(const Shape& slopes, const Shape& data) {
  if (slopes.rank() != 1 || data.rank() <= 2) return slopes;

  const bool fit_only_channels = slopes[0] == data[1] && slopes[0] != data[-1];
  return fit_only_channels ? slopes + Shape::of_rank(data.rank() - 2, 1) : slopes;
}

Operands prelu_rule(const RuleContext& context) {
  Builder& terms = context.terms;
  const Operand& x = context.input(0);
  const Operand& given = context.input(1);
  const Shape view = intended_shape_of_slopes(given.shape, x.shape);
  require(terms.is(given, kConstant) && broadcast_shape(x.shape, view) == x.shape);

  std::optional<Affine> slopes = Affine::along(view, x.shape, given.dtype.value_or(DType::float32));
  require(slopes.has_value());

  const Term& constant = terms[given];
  slopes->recipe = constant.recipe;
  slopes->scale = {};
  if (constant.value) {
    terms.number_budget.spend(slopes->channels);
    slopes->scale = by_channel(*constant.value, view, x.shape);
  }
  return {add_prelu(terms, x, std::move(*slopes))};
}

// Finds the operator that a Where spells out.
class WhereMatcher {
 public:
  explicit WhereMatcher(const RuleContext& context)
      : context_(context),
        terms_(context.terms),
        condition_(context.input(0)),
        if_true_(context.input(1)),
        if_false_(context.input(2)) {}

  std::optional<Operand> match() const {
    // A comparison of transposed operands has become the Transpose of a comparison.
    const bool may_compare = terms_.is(condition_, "Greater") || terms_.is(condition_, "GreaterOrEqual") ||
                             terms_.is(condition_, "Transpose");
    if (!may_compare) return std::nullopt;

    // Where(a > b, a, b) is Max(a, b).
    if (tests_greater(if_true_, if_false_)) return terms_.binary("Max", if_true_, if_false_);
    if (tests_greater(if_false_, if_true_)) return terms_.binary("Min", if_true_, if_false_);
    if (auto prelu = as_prelu()) return prelu;
    return as_second_bound();
  }

 private:
  // Whether the condition is a > b or a >= b, element for element.
  // It builds that comparison: if it is the condition, the builder gives the same term back.
  bool tests_greater(const Operand& a, const Operand& b) const {
    if (condition_.shape.elements() != context_.result.elements()) return false;

    const Operand greater = terms_.binary("Greater", a, b, condition_.dtype);
    if (greater.same_tensor(condition_)) return true;

    const Operand greater_or_equal = terms_.binary("GreaterOrEqual", a, b, condition_.dtype);
    return greater_or_equal.same_tensor(condition_);
  }

  // Where(x < 0, x * slopes, x) is PRelu(x, slopes).
  std::optional<Operand> as_prelu() const {
    const Operand& x = if_false_;
    if (!terms_.is(if_true_, kAffine) || !context_.dtype) return std::nullopt;

    const Term& product = terms_[if_true_];
    const bool only_scales_x = !product.affine.shifts() && product.operands[0].same_tensor(x);
    const bool nothing_is_broadcast = if_true_.shape == context_.result && x.shape == context_.result;
    if (!only_scales_x || !nothing_is_broadcast) return std::nullopt;

    const Operand zero = terms_.filled_with(0, Shape::scalar(), *context_.dtype);
    if (!tests_greater(zero, x)) return std::nullopt;
    return add_prelu(terms_, x, product.affine);
  }

  // Where(x > 6, 6, Relu(x)) is Clip(x, 0, 6). The test looks at x as it was before the first bound.
  std::optional<Operand> as_second_bound() const {
    const std::optional<double> bound = terms_.scalar(if_true_);
    const std::optional<Untransposed> transpose = terms_.untransposed(flat(if_false_));
    const Operand& clipped = transpose ? transpose->input : if_false_;
    if (!bound || !terms_.is(clipped, "Clip") || if_false_.shape != context_.result) return std::nullopt;

    const Term& clip = terms_[clipped];
    const bool is_outside_first = *bound < clip.attribute<double>("min") || *bound > clip.attribute<double>("max");
    if (is_outside_first) return std::nullopt;

    Operand x = clip.operands[0].seen_as(clipped.shape);
    if (transpose) x = terms_.transposed_again(x, *transpose).seen_as(context_.result);

    if (tests_greater(if_true_, x)) return terms_.clip(if_false_, *bound, kInfinity);
    if (tests_greater(x, if_true_)) return terms_.clip(if_false_, -kInfinity, *bound);
    return std::nullopt;
  }

  const RuleContext& context_;
  Builder& terms_;
  const Operand& condition_;
  const Operand& if_true_;
  const Operand& if_false_;
};

Operands where_rule(const RuleContext& context) {
  Builder& terms = context.terms;
  if (const std::optional<double> constant_condition = terms.scalar(context.input(0))) {
    const Operand& chosen = context.input(*constant_condition != 0 ? 1 : 2);
    return {terms.expand(chosen, context.result)};
  }
  if (const auto simpler = WhereMatcher(context).match()) return {*simpler};

  Operands operands;
  for (const Operand& input : context.inputs) operands.push_back(flat(terms.expand(input, context.result)));
  return context.add_own_operator(std::move(operands), {});
}

constexpr Rule kSelectionRules[] = {
    {"Relu", "", relu_rule, Rule::Needs::nothing},
    {"Clip", "", clip_rule, Rule::Needs::nothing},
    {"LeakyRelu", "alpha", leaky_relu_rule},
    {"PRelu", "", prelu_rule, Rule::Needs::input_shapes},
    {"Where", "", where_rule},
};

}  // namespace

std::span<const Rule> selection_rules() { return kSelectionRules; }

}  // namespace mxviz::diff

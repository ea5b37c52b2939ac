// Elementwise operators that choose between values: bounds, rectifiers, and Where, which can spell either.
#include <algorithm>
#include <cmath>

#include "analysis/diff/form/site.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

using onnx_ops::float_of;

Operands clipped(const Site& site) {
  // Older opsets write "no bound" as the largest float.
  const auto bound = [&](size_t input, double none) {
    const std::optional<Array>& stored = site.facts.facts(In(input)).value;
    const bool is_extreme_integer = stored && stored->dtype() == DType::int64 && stored->size() == 1 &&
                                    stored->integer(0) == (none > 0 ? INT64_MAX : INT64_MIN);
    const double value = site.has(input) && !is_extreme_integer ? site.scalar(input) : none;
    return value * none > 0 && std::abs(value) >= std::numeric_limits<float>::max() ? none : value;
  };
  return {site.terms.clip(site[0], bound(1, -kInfinity), bound(2, kInfinity))};
}

Operands leaky(const Site& site, const Operand& x, Affine slopes) {
  slopes = std::move(slopes).tidied();
  if (slopes.is_known() && site.terms[x].range.low >= 0) return {x};
  if (const auto before = slopes.is_uniform() ? site.terms.untransposed(x) : std::nullopt) {
    return {site.terms.transposed_again(leaky(site, before->input, slopes)[0], *before)};
  }
  if (slopes.is_uniform() && slopes.scale[0] == 0) return {site.terms.clip(x, 0, kInfinity)};
  return {site.terms.add({.op = "PRelu", .operands = {flat(x)}, .affine = std::move(slopes)}, x.shape, x.dtype)};
}

// Whether the condition of a Where is a > b or a >= b, element for element. If so, its term is there already.
bool tests_greater(const Site& site, const Operand& a, const Operand& b) {
  const auto is_condition = [&](const char* op) {
    return site.terms.binary(op, a, b, site[0].dtype).same_tensor(site[0]);
  };
  return site[0].shape.elements() == site.result.elements() &&
         (is_condition("Greater") || is_condition("GreaterOrEqual"));
}

// Where(x < c, c, Clip(x)), whose test looks at x as it was before the first bound.
std::optional<Operand> second_bound(const Site& site) {
  const auto bound = site.terms.scalar(site[1]);
  const auto moved = site.terms.untransposed(flat(site[2]));
  const Operand& bounded = moved ? moved->input : site[2];
  if (!bound || !site.terms.is(bounded, "Clip") || site[2].shape != site.result) return std::nullopt;
  const Term& first = site.terms[bounded];
  if (*bound < *find_value<double>(first.attributes, "min") || *bound > *find_value<double>(first.attributes, "max")) {
    return std::nullopt;
  }
  Operand x = first.operands[0].seen_as(bounded.shape);
  if (moved) x = site.terms.transposed_again(x, *moved).seen_as(site.result);
  if (tests_greater(site, site[1], x)) return site.terms.clip(site[2], *bound, kInfinity);
  if (tests_greater(site, x, site[1])) return site.terms.clip(site[2], -kInfinity, *bound);
  return std::nullopt;
}

// Where(x < 0, slopes * x, x).
bool is_leaky(const Site& site) {
  const Term& scaled = site.terms[site[1]];
  if (!site.terms.is(site[1], kAffine) || scaled.affine.shifts() || !scaled.operands[0].same_tensor(site[2]) ||
      site[1].shape != site.result || site[2].shape != site.result || !site.dtype) {
    return false;
  }
  const Operand zero = site.terms.constant(Array::of_integers(*site.dtype, {}, Ints{0}), Shape::scalar(), site.dtype);
  return tests_greater(site, zero, site[2]);
}

Operands selected(const Site& site) {
  Builder& terms = site.terms;
  if (const auto always = terms.scalar(site[0])) return {terms.expand(site[*always != 0 ? 1 : 2], site.result)};
  const bool ordered = terms.is(site[0], "Greater") || terms.is(site[0], "GreaterOrEqual");
  if (ordered || terms.is(site[0], "Transpose")) {
    if (tests_greater(site, site[1], site[2])) return {terms.binary("Max", site[1], site[2])};
    if (tests_greater(site, site[2], site[1])) return {terms.binary("Min", site[1], site[2])};
    if (is_leaky(site)) return leaky(site, site[2], terms[site[1]].affine);
    if (auto both = second_bound(site)) return {*both};
  }
  Operands operands;
  for (const Operand& input : site.inputs) operands.push_back(flat(terms.expand(input, site.result)));
  return site.kept(std::move(operands), {});
}

Operands parametric(const Site& site) {
  const Shape& data = site[0].shape;
  Shape seen = site[1].shape;
  // Slopes that fit the channels but not the last axis were meant for the channels.
  if (seen.rank() == 1 && data.rank() > 2 && seen[0] == data[1] && seen[0] != data[-1]) {
    seen = seen + Shape::of_rank(data.rank() - 2, 1);
  }
  require(site.terms.is(site[1], kConstant) && broadcast_shape(data, seen) == data);
  auto slopes = Affine::along(seen, data, site[1].dtype.value_or(DType::float32));
  require(slopes.has_value());
  const std::optional<Array>& value = site.terms[site[1]].value;
  site.terms.numbers.spend(value ? slopes->channels : 0);
  slopes->scale = value ? spread(*value, seen, data) : PerChannel();
  slopes->recipe = site.terms[site[1]].recipe;
  return leaky(site, site[0], std::move(*slopes));
}

constexpr Rule kSelectionRules[] = {
    {"Relu", "", [](const Site& site) -> Operands { return {site.terms.clip(site[0], 0, kInfinity)}; },
     Rule::Needs::nothing},
    {"Clip", "", clipped, Rule::Needs::nothing},
    {"Where", "", selected},
    {"LeakyRelu", "alpha",
     [](const Site& site) {
       return leaky(site, site[0], Affine::uniform(float_of(site.node, "alpha"), 0, DType::float32));
     }},
    {"PRelu", "", parametric, Rule::Needs::input_shapes},
};

}  // namespace

std::span<const Rule> selection_rules() { return kSelectionRules; }

}  // namespace mxviz::diff

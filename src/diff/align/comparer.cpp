#include "diff/align/comparer.h"

#include <algorithm>
#include <utility>

#include "diff/align/alignment.h"
#include "diff/align/weights.h"

namespace mxviz::diff {
namespace {

constexpr size_t kRememberedElements = 1 << 14;

bool same_attributes(const Attributes& a, const Attributes& b) {
  return std::ranges::equal(
      a, b, [](const Attribute& x, const Attribute& y) { return x.name == y.name && same_value(x.value, y.value); });
}

// An operator on constants alone may be run in a wider float on one side, as their casts are folded.
bool differ_in_type(const Term& a, const Term& b) {
  if (!a.dtype || !b.dtype || a.dtype == b.dtype) return false;
  const bool states_type = a.op == "Cast" || a.op == kOutput;
  return states_type || !is_float(*a.dtype) || !is_float(*b.dtype);
}

// A bias whose values are absent is still more than none.
bool only_one_has_bias(const Term& a, const Term& b) {
  const auto lacks = [](const Term& has, const Term& term) { return has.affine.shift.empty() && term.stages.empty(); };
  return a.affine.channels > 1 && (lacks(a, b) || lacks(b, a));
}

// Without weights, a factor that one side lacks may have been folded in. One that both spell out can be compared.
bool same_stated_factors(const Term& a, const Term& b) {
  const auto agree = [](const std::vector<Stage>& first, const std::vector<Stage>& second) {
    return first.size() != second.size() ||
           std::ranges::equal(first, second, same_affine, &Stage::affine, &Stage::affine);
  };
  return agree(a.stages, b.stages) && agree(a.input_stages, b.input_stages);
}

// Sets `bodies` or `body_weights`, or neither.
Aspects differences_inside(const Form& a, const Form& b) {
  if (a.outputs.size() != b.outputs.size()) return {.bodies = true};
  WeightVerdicts verdicts;
  Aspects aspects;
  for (const Pair& pair : align(Comparer(a, b, verdicts)).pairs) {
    Aspects rest = pair.aspects;
    aspects.body_weights |= std::exchange(rest.body_weights, false);
    aspects.body_weights |= a[pair.model].is_layer() && std::exchange(rest.constants, false);
    if (rest.any() || !pair.gaps.empty()) return {.bodies = true};
  }
  return aspects;
}

}  // namespace

const Operand& operand_at(const Term& term, size_t place) {
  static const Operand kAbsent;
  return place < term.operands.size() ? term.operands[place] : kAbsent;
}

Links in_order(const Term& a, const Term& b) {
  Links links;
  for (size_t i = 0; i < std::max(a.operands.size(), b.operands.size()); ++i) links.push_back({i, i});
  return links;
}

bool same_value(const AttributeValue& a, const AttributeValue& b) {
  const auto near = [](double x, double y) { return close(x, y, tolerance_of(DType::float32)); };
  if (a.index() != b.index()) return false;
  if (const auto* number = std::get_if<double>(&a)) return near(*number, std::get<double>(b));
  if (const auto* numbers = std::get_if<std::vector<double>>(&a)) {
    return std::ranges::equal(*numbers, std::get<std::vector<double>>(b), near);
  }
  return a == b;
}

std::string_view label_of(const Term& term) {
  static const std::map<std::string_view, std::string_view> kLabels = {
      {"Gemm", kDense}, {"BatchNormalization", kAffine}, {"LeakyRelu", "PRelu"}, {"Relu", "Clip"}};
  const auto found = term.understood ? kLabels.end() : kLabels.find(term.op);
  return found == kLabels.end() ? term.op : found->second;
}

bool same_view(const Operand& x, const Operand& y) {
  // A shape that is not printable was never reshaped for free, so it is the producer's own.
  return is_printable(x.shape) && is_printable(y.shape) ? x.shape == y.shape : !surely_different(x.shape, y.shape);
}

bool Comparer::same_constant(const Term& a, const Term& b, const Link& link) const {
  const Operand &x = operand_at(a, link.model), &y = operand_at(b, link.other);
  if (!x.present() || !y.present()) return false;
  const Term &first = model[x], &second = other[y];
  if (first.op != second.op || first.sizes != second.sizes) return false;
  const bool layers = a.is_layer() && b.is_layer() && link.model == 1;
  if (layers ? x.shape != y.shape || a.affine.channels != b.affine.channels : !same_view(x, y)) return false;
  if (!first.value || !second.value) return !layers || same_stated_factors(a, b);
  if (layers && !(a.has_known_scales() && b.has_known_scales())) return true;

  const auto decide = [&] {
    return layers ? same_numbers(Weights::of_layer(model, a, true), Weights::of_layer(other, b, true))
                  : same_numbers(Weights(*first.value, x.shape), Weights(*second.value, y.shape));
  };
  if (first.value->size() < kRememberedElements || !x.source.present() || !y.source.present()) return decide();
  const auto [verdict, is_new] = verdicts_.try_emplace({x.source,
                                                        y.source,
                                                        {a.affine.scale, a.input_scale, b.affine.scale, b.input_scale},
                                                        a.weights_transposed == b.weights_transposed});
  if (is_new) verdict->second = decide();
  return verdict->second;
}

bool Comparer::same_stored_weights(const Term& a, const Term& b) const {
  return a.is_layer() && b.is_layer() && model[a.operands[1]].value && other[b.operands[1]].value &&
         a.operands[1].shape == b.operands[1].shape &&
         same_numbers(Weights::of_layer(model, a, false), Weights::of_layer(other, b, false));
}

void Comparer::compare_bodies(const Term& a, const Term& b, Aspects& aspects) const {
  aspects.bodies = a.bodies.size() != b.bodies.size();
  for (size_t i = 0; i < a.bodies.size() && !aspects.bodies; ++i) {
    const Form *first = a.bodies[i].get(), *second = b.bodies[i].get();
    const auto [inside, is_new] = bodies_.try_emplace({first, second}, Aspects{.bodies = true});
    if (is_new && first && second) inside->second = differences_inside(*first, *second);
    aspects.bodies = inside->second.bodies;
    aspects.body_weights = !aspects.bodies && (aspects.body_weights || inside->second.body_weights);
  }
}

Aspects Comparer::compare(const Term& a, const Term& b, const Links& links, bool all) const {
  Aspects aspects{.op = a.op != b.op || a.understood != b.understood || a.slot != b.slot || a.op == kUnreadable};
  if (aspects.op || a.op == kInput) return aspects;
  aspects.attributes = !same_attributes(a.attributes, b.attributes);
  aspects.sizes = a.sizes != b.sizes;
  aspects.dtype = differ_in_type(a, b);
  aspects.affine =
      a.is_layer() ? !same_shift(a.affine, b.affine) || only_one_has_bias(a, b) : !same_affine(a.affine, b.affine);
  for (const Link& link : links) {
    const Operand &x = operand_at(a, link.model), &y = operand_at(b, link.other);

    if (!all && aspects.any()) return aspects;
    if (!model.is_data(x) && !other.is_data(y)) {
      aspects.constants |= (x.present() || y.present()) && !same_constant(a, b, link);
    } else if (x.present() && y.present()) {
      aspects.views |= !same_view(x, y);
    }
  }
  if (all || !aspects.any()) compare_bodies(a, b, aspects);
  return aspects;
}

}  // namespace mxviz::diff

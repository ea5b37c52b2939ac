#include "analysis/diff/align/comparer.h"

#include <algorithm>
#include <utility>

#include "analysis/diff/align/alignment.h"
#include "analysis/diff/align/weights.h"

namespace mxviz::diff {
namespace {

constexpr size_t kRememberedElements = 1 << 14;

bool same_attributes(const Attributes& a, const Attributes& b) {
  return std::ranges::equal(
      a, b, [](const Attribute& x, const Attribute& y) { return x.name == y.name && same_value(x.value, y.value); });
}

// Inside a model, one float type stands for another. What that costs is judged at the outputs.
bool differ_in_type(const Term& a, const Term& b) {
  // But float32 has too few digits for an int32, and float64 has enough.
  const MaybeDType from = a.op == "Cast" ? operand_at(a, 0).dtype : std::nullopt;
  if (from && is_integer(*from) && size_of(*from) > 1 && a.narrowest != b.narrowest) return true;
  if (!a.dtype || !b.dtype || a.dtype == b.dtype) return false;
  return a.op == kOutput || !is_float(*a.dtype) || !is_float(*b.dtype);
}

// A bias whose values are absent is still more than none.
bool only_one_has_bias(const Term& a, const Term& b) {
  const auto lacks = [](const Term& has, const Term& term) { return has.affine.shift.empty() && term.stages.empty(); };
  return a.affine.channels > 1 && (lacks(a, b) || lacks(b, a));
}

bool same_recipe(Recipe a, Recipe b) { return a == kNoRecipe || b == kNoRecipe || a == b; }

// Where weights are absent, the steps of a map cannot be multiplied out, so they are compared one by one. A side that
// has its weights may have folded steps in; one that has none cannot have.
bool same_steps(const std::vector<Stage>& a, const std::vector<Stage>& b, bool may_be_folded) {
  if (a.size() != b.size()) return may_be_folded;
  return std::ranges::equal(a, b, same_step, &Stage::affine, &Stage::affine);
}

Recipe recipe_as_read(const Term& reader, const Term& constant) {
  return reader.weights_transposed && constant.recipe != kNoRecipe ? transposed(constant.recipe) : constant.recipe;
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
    // No warning can point inside a body, so an edge case there leaves it unproven.
    const bool has_edge_case = a[pair.model].edge_behaviour != b[pair.other].edge_behaviour ||
                               a[pair.model].narrowest != b[pair.other].narrowest;
    if (rest.any() || !pair.mismatches.empty() || has_edge_case) return {.bodies = true};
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
  const auto near = [](double x, double y) { return close(x, y, 0); };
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

bool same_step(const Affine& a, const Affine& b) { return same_affine(a, b) && same_recipe(a.recipe, b.recipe); }

bool lacks_weights(const Form& form, const Term& term) {
  return !term.affine.is_known() || !term.has_known_scales() || (term.is_layer() && !form[term.operands[1]].value);
}

bool same_view(const Operand& x, const Operand& y) {
  // A shape that is not printable was never reshaped for free, so it is the producer's own.
  return is_printable(x.shape) && is_printable(y.shape) ? x.shape == y.shape : !surely_different(x.shape, y.shape);
}

Comparer::Comparer(const Form& model, const Form& other, WeightVerdicts& verdicts)
    : model(model),
      other(other),
      has_halves(std::ranges::any_of(model.terms, is_half, &Term::dtype) ||
                 std::ranges::any_of(other.terms, is_half, &Term::dtype)),
      verdicts_(verdicts) {}

bool Comparer::same_constant(const Term& a, const Term& b, const Link& link) const {
  const Operand &x = operand_at(a, link.model), &y = operand_at(b, link.other);
  if (!x.present() || !y.present()) return false;
  const Term &first = model[x], &second = other[y];
  if (first.op != second.op || first.sizes != second.sizes) return false;
  const bool layers = a.is_layer() && b.is_layer() && link.model == 1;
  if (layers ? x.shape != y.shape || a.affine.channels != b.affine.channels : !same_view(x, y)) return false;
  if (!first.value || !second.value) return same_recipe(recipe_as_read(a, first), recipe_as_read(b, second));
  if (layers && !(a.has_known_scales() && b.has_known_scales())) {
    return a.has_known_scales() != b.has_known_scales() || same_stored_weights(a, b);
  }

  const auto decide = [&] {
    return layers ? same_numbers(Weights::of_layer(model, a, true), Weights::of_layer(other, b, true))
                  : same_numbers(Weights::of_operand(model, a, x), Weights::of_operand(other, b, y));
  };
  if (first.value->size() < kRememberedElements || !x.graph_tensor.present() || !y.graph_tensor.present())
    return decide();
  const auto [verdict, is_new] = verdicts_.try_emplace({x.graph_tensor,
                                                        y.graph_tensor,
                                                        {a.affine.scale, a.input_scale, b.affine.scale, b.input_scale},
                                                        a.weights_transposed == b.weights_transposed,
                                                        a.is_exact || b.is_exact});
  if (is_new) verdict->second = decide();
  return verdict->second;
}

bool Comparer::same_stored_weights(const Term& a, const Term& b) const {
  return a.is_layer() && b.is_layer() && model[a.operands[1]].value && other[b.operands[1]].value &&
         a.operands[1].shape == b.operands[1].shape &&
         same_numbers(Weights::of_layer(model, a, false), Weights::of_layer(other, b, false));
}

bool Comparer::same_map(const Term& a, const Term& b) const {
  // A layer's scale is compared with its weights.
  if (!same_shift(a.affine, b.affine) || (!a.is_layer() && !same_scale(a.affine, b.affine))) return false;
  if (a.is_layer() && only_one_has_bias(a, b)) return false;
  const bool first_lacks = lacks_weights(model, a);
  const bool second_lacks = lacks_weights(other, b);
  if (!first_lacks && !second_lacks) {
    // Only folding excuses a difference that is small beside the summands but not beside the result.
    return a.stages.size() != b.stages.size() || !shifts_lie_apart(a.affine, b.affine);
  }
  const bool may_be_folded = first_lacks != second_lacks;
  return same_recipe(a.affine.recipe, b.affine.recipe) && same_steps(a.stages, b.stages, may_be_folded) &&
         same_steps(a.input_stages, b.input_stages, may_be_folded);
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
  Aspects aspects{.op =
                      a.op != b.op || a.understood != b.understood || a.position != b.position || a.op == kUnreadable};
  if (aspects.op || a.op == kInput) return aspects;
  aspects.attributes = !same_attributes(a.attributes, b.attributes);
  aspects.sizes = a.sizes != b.sizes;
  aspects.dtype = differ_in_type(a, b);
  aspects.precision = a.has_half_precision != b.has_half_precision;
  aspects.affine = !same_map(a, b);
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

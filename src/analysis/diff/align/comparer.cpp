#include "analysis/diff/align/comparer.h"

#include <algorithm>
#include <tuple>

#include "analysis/diff/align/bodies.h"
#include "analysis/diff/align/weights.h"

namespace mxviz::diff {
namespace {

bool same_attribute(const Attribute& a, const Attribute& b) { return a.name == b.name && same_value(a.value, b.value); }

bool differ_in_type(const Term& a, const Term& b) {
  // A cast of wide integers is the one place where the float type matters: float64 holds 16777217, but float32 does
  // not.
  const MaybeDType cast_from = a.op == "Cast" ? operand_at(a, 0).dtype : std::nullopt;
  const bool casts_wide_integers = cast_from && is_integer(*cast_from) && size_of(*cast_from) > 1;
  if (casts_wide_integers && a.narrowest != b.narrowest) return true;

  if (!a.dtype || !b.dtype || a.dtype == b.dtype) return false;

  // Inside a model, one float type stands for another. What that costs is judged at the outputs.
  const bool are_floats = is_float(*a.dtype) && is_float(*b.dtype);
  return !are_floats || a.op == kOutput;
}

// The type of a constant can be a setting, as a zero point of int8 or uint8 is. Floats stand for each other, and so
// do the two types of indices.
bool are_interchangeable(MaybeDType a, MaybeDType b) {
  if (!a || !b || a == b) return true;

  const auto is_index = [](DType dtype) { return dtype == DType::int32 || dtype == DType::int64; };
  return (is_float(*a) && is_float(*b)) || (is_index(*a) && is_index(*b));
}

bool links_layer_weights(const Term& a, const Term& b, const Link& link) {
  return a.is_layer() && b.is_layer() && link.model == 1;
}

ConstantUse use_of(const Operand& constant, const Term& reader) {
  return {.tensor = constant.graph_tensor,
          .reader_op = reader.op,
          .is_transposed = reader.weights_transposed,
          .is_exact = reader.is_exact,
          .scale = reader.affine.scale,
          .input_scale = reader.input_scale};
}

bool has_half_term(const Form& form) { return std::ranges::any_of(form.terms, is_half, &Term::dtype); }

}  // namespace

bool ConstantUse::operator<(const ConstantUse& other) const {
  const auto fields = [](const ConstantUse& use) {
    return std::tie(use.tensor, use.reader_op, use.is_transposed, use.is_exact, use.scale, use.input_scale);
  };
  return fields(*this) < fields(other);
}

bool same_value(const AttributeValue& a, const AttributeValue& b) {
  const auto same_number = [](double x, double y) { return close(x, y, 0); };
  if (a.index() != b.index()) return false;

  if (const auto* number = std::get_if<double>(&a)) return same_number(*number, std::get<double>(b));
  if (const auto* numbers = std::get_if<std::vector<double>>(&a)) {
    return std::ranges::equal(*numbers, std::get<std::vector<double>>(b), same_number);
  }
  return a == b;
}

bool same_view(const Operand& x, const Operand& y) {
  if (is_printable(x.shape) && is_printable(y.shape)) return x.shape == y.shape;

  // A reshape from or to a shape such as ?×3 is a term of its own. So here the view is the shape that the operand was
  // made in, and equal operands have equal shapes.
  return !surely_different(x.shape, y.shape);
}

std::string_view label_of(const Term& term) {
  static const std::map<std::string_view, std::string_view> kNormalOperators = {
      {"Gemm", kDense}, {"BatchNormalization", kAffine}, {"LeakyRelu", "PRelu"}, {"Relu", "Clip"}};
  if (term.understood) return term.op;

  const auto found = kNormalOperators.find(term.op);
  if (found == kNormalOperators.end()) return term.op;
  return found->second;
}

Comparer::Comparer(const Form& model, const Form& other, WeightVerdicts& verdicts)
    : model(model), other(other), has_halves(has_half_term(model) || has_half_term(other)), verdicts_(verdicts) {}

Aspects Comparer::differences(TermId a, TermId b, const Links& links) const {
  return compare(model[a], other[b], links, Search::all_differences);
}

bool Comparer::same(TermId a, TermId b, const Links& links) const {
  return !compare(model[a], other[b], links, Search::first_difference).any();
}

Aspects Comparer::compare(const Term& a, const Term& b, const Links& links, Search search) const {
  const bool same_operator = a.op == b.op && a.understood == b.understood && a.position == b.position;
  if (!same_operator || a.op == kUnreadable) return {.op = true};
  if (a.op == kInput) return {};  // their shapes and types are compared when the inputs are paired

  Aspects aspects{.attributes = !std::ranges::equal(a.attributes, b.attributes, same_attribute),
                  .sizes = a.sizes != b.sizes,
                  .dtype = differ_in_type(a, b),
                  .precision = a.has_half_precision != b.has_half_precision,
                  .affine = !same_map(model, a, other, b)};

  // The rest may be costly.
  const auto can_stop = [&] { return search == Search::first_difference && aspects.any(); };
  for (const Link& link : links) {
    if (can_stop()) return aspects;
    compare_operands(a, b, link, aspects);
  }
  if (!can_stop()) compare_bodies(a, b, aspects);
  return aspects;
}

// Of data, only the view is compared. Whether it is the same data is for the numbering to say.
void Comparer::compare_operands(const Term& a, const Term& b, const Link& link, Aspects& aspects) const {
  const Operand& x = operand_at(a, link.model);
  const Operand& y = operand_at(b, link.other);
  if (!x.present() && !y.present()) return;

  if (!model.is_data(x) && !other.is_data(y)) {
    if (!same_constant(a, b, link)) aspects.constants = true;
  } else if (x.present() && y.present()) {
    if (!same_view(x, y)) aspects.views = true;
  }
}

void Comparer::compare_bodies(const Term& a, const Term& b, Aspects& aspects) const {
  if (a.bodies.size() != b.bodies.size()) {
    aspects.bodies = true;
    return;
  }

  bool weights_differ = false;
  for (size_t index = 0; index < a.bodies.size(); ++index) {
    const Form* first = a.bodies[index].get();
    const Form* second = b.bodies[index].get();
    const auto [entry, is_new] = body_differences_.try_emplace({first, second});
    if (is_new) entry->second = differences_of_bodies(first, second);

    const Aspects& inside = entry->second;
    if (inside.bodies) {
      aspects.bodies = true;
      return;
    }
    weights_differ = weights_differ || inside.body_weights;
  }
  aspects.body_weights = weights_differ;
}

bool Comparer::same_constant(const Term& a, const Term& b, const Link& link) const {
  const Operand& x = operand_at(a, link.model);
  const Operand& y = operand_at(b, link.other);
  if (!x.present() || !y.present()) return false;

  const Term& first = model[x];
  const Term& second = other[y];
  if (first.op != second.op || first.sizes != second.sizes) return false;
  // What a standard operator makes of such a type shows in the type of its result.
  if (a.op.starts_with(kUnknownPrefix) && !are_interchangeable(x.dtype, y.dtype)) return false;

  const bool are_layer_weights = links_layer_weights(a, b, link);
  const bool same_shape =
      are_layer_weights ? x.shape == y.shape && a.affine.channels == b.affine.channels : same_view(x, y);
  if (!same_shape) return false;

  if (!first.value || !second.value) return same_recipe(recipe_as_read(model, a, x), recipe_as_read(other, b, y));

  if (are_layer_weights) {
    // A BatchNorm whose weights are absent leaves the scale unknown. The other side may have folded any scale in.
    if (a.has_known_scales() != b.has_known_scales()) return true;
    if (!a.has_known_scales()) return same_stored_weights(a, b);
  }
  return remembered_same_values(a, b, link);
}

bool Comparer::remembered_same_values(const Term& a, const Term& b, const Link& link) const {
  constexpr size_t kLeastRememberedSize = 1 << 14;
  const Operand& x = operand_at(a, link.model);
  const Operand& y = operand_at(b, link.other);
  const bool is_worth_remembering =
      model[x].value->size() >= kLeastRememberedSize && x.graph_tensor.present() && y.graph_tensor.present();
  if (!is_worth_remembering) return same_values(a, b, link);

  const auto [verdict, is_new] = verdicts_.try_emplace({use_of(x, a), use_of(y, b)});
  if (is_new) verdict->second = same_values(a, b, link);
  return verdict->second;
}

bool Comparer::same_values(const Term& a, const Term& b, const Link& link) const {
  if (links_layer_weights(a, b, link)) {
    return same_numbers(Weights::of_layer(model, a, /*scaled=*/true), Weights::of_layer(other, b, /*scaled=*/true));
  }
  return same_numbers(Weights::of_operand(model, a, operand_at(a, link.model)),
                      Weights::of_operand(other, b, operand_at(b, link.other)));
}

bool Comparer::same_stored_weights(const Term& a, const Term& b) const {
  if (!a.is_layer() || !b.is_layer()) return false;

  const Operand& x = a.operands[1];
  const Operand& y = b.operands[1];
  if (!model[x].value || !other[y].value || x.shape != y.shape) return false;
  return same_numbers(Weights::of_layer(model, a, /*scaled=*/false), Weights::of_layer(other, b, /*scaled=*/false));
}

}  // namespace mxviz::diff

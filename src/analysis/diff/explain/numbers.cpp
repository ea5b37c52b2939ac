// Weights and other constants that differ.
#include <algorithm>
#include <cmath>

#include "analysis/diff/explain/explainer.h"

namespace mxviz::diff {
namespace {

using Pattern = Diagnosis::Pattern;

// The epsilon that makes each channel's scale `factors` times what it is. The scale is gamma / sqrt(variance +
// epsilon).
std::optional<double> epsilon_behind(const std::vector<double>& factors, const Array& variances, double epsilon) {
  constexpr double kFit = 1e-5;
  if (factors.size() < 2 || factors.size() != variances.size()) return std::nullopt;
  // The channel with the least variance tells it best.
  size_t best = 0;
  for (size_t i = 0; i < factors.size(); ++i) {
    if (std::isnan(factors[best]) || (!std::isnan(factors[i]) && variances.number(i) < variances.number(best)))
      best = i;
  }
  const double exact = (variances.number(best) + epsilon) / (factors[best] * factors[best]) - variances.number(best);
  const auto fits = [&](double other) {
    for (size_t i = 0; i < factors.size(); ++i) {
      const double predicted = std::sqrt((variances.number(i) + epsilon) / (variances.number(i) + other));
      if (!std::isnan(factors[i]) && !close(predicted, factors[i], kFit)) return false;
    }
    return true;
  };
  if (fits(0)) return 0;
  // People write 1e-5, not 1.00037e-5.
  for (int digits = 1; digits <= 4 && exact > 0; ++digits) {
    const double unit = std::pow(10.0, std::floor(std::log10(exact)) + 1 - digits);
    const double rounded = static_cast<float>(std::round(exact / unit) * unit);
    if (fits(rounded)) return rounded;
  }
  return std::nullopt;
}

std::optional<Shape> outline_of(const Form& form, const Operand& leaf) {
  if (!leaf.present()) return std::nullopt;
  return form[leaf].op == kSizes ? Shape(form[leaf].sizes) : leaf.shape;
}

}  // namespace

// Which other weights of the first model `b` is a copy of.
TensorRef Explainer::holder_of(const Weights& b, TensorRef except) {
  if (searches_left_ == 0) return {};
  --searches_left_;
  for (const Term& term : model_.form().terms) {
    if (!term.is_layer() || lacks_weights(model_.form(), term)) continue;
    const TensorRef source = term.operands[1].graph_tensor;
    const Weights a = Weights::of_layer(model_.form(), term, true);
    if (source.present() && source != except && a.dims() == b.dims() && same_numbers(a, b)) return source;
  }
  for (NodeId id = 0; id < model_.graph().size(); ++id) {
    const std::optional<Array>& value = model_.graph()[id].value;
    if (!value || TensorRef{id} == except || value->size() != b.stored().size()) continue;
    if (same_numbers(Weights(*value, value->shape()), Weights(b.stored(), b.stored().shape()))) return {id};
  }
  return {};
}

Suspect& Explainer::explain_constant(const Weights& a, const Weights& b, Both<TensorRef> sources, Steps steps,
                                     Steps other_steps) {
  const bool are_numbers = a.stored().size() == 1 && b.stored().size() == 1;
  const bool has_sources = sources.ours.present() && sources.theirs.present();
  Root root = has_sources ? Root{Root::Kind::constants, sources.ours.node, sources.theirs.node} : Root();
  Cause cause = OtherConstants{.shapes = {Shape(a.dims()), Shape(b.dims())}};
  if (are_numbers) {
    const auto alone = [](const Weights& weights) {
      const double number = weights[0];
      return Weights(Array::of_numbers(DType::float64, {}, {&number, 1}), Shape::scalar());
    };
    cause =
        OtherValues{.kind = OtherValues::Kind::number, .diagnosis = diagnose(alone(a), alone(b)), .sources = sources};
  } else if (a.size() == b.size() && a.size() > 0) {
    const std::string_view gates = ours().op == "LSTM" ? "iofc" : ours().op == "GRU" ? "zrh" : "";
    OtherValues values{.kind = OtherValues::Kind::weights,
                       .diagnosis = diagnose(a, b, gates),
                       .sources = sources,
                       .is_table = ours().op == "Gather" && sources.ours == ours().operands[0].graph_tensor};
    if (values.diagnosis.pattern == Pattern::none && values.diagnosis.count > 1)
      values.copy_of = holder_of(b, sources.ours);
    if (values.copy_of.present()) {
      const auto [low, high] = std::minmax(sources.ours.node, values.copy_of.node);
      root = {Root::Kind::swap, low, high};
    }
    cause = std::move(values);
  }
  Suspect& suspect = add(std::move(cause), steps, other_steps);
  suspect.root = root;
  if (has_sources) involve(suspect, {&sources.ours.node, 1}, {&sources.theirs.node, 1});
  return suspect;
}

void Explainer::explain_leaves(const Link& link) {
  const auto [x, y] = operands(link);
  const Form& first = model_.form();
  const Form& second = other_.form();
  const bool are_constants = x.present() && y.present() && first[x].op == kConstant && second[y].op == kConstant;
  if (are_constants && !first[x].value && !second[y].value && x.shape == y.shape) {
    add(OtherUseOfWeights{});
    return;
  }
  if (are_constants && first[x].value && second[y].value) {
    const Weights a = Weights::of_operand(first, ours(), x);
    const Weights b = Weights::of_operand(second, theirs(), y);
    // Whole numbers are often axes or sizes, which have several spellings.
    const bool are_telling = ours().understood || (is_float(a.stored().dtype()) && a.size() == b.size());
    if (are_telling && !same_numbers(a, b)) {
      explain_constant(a, b, {x.graph_tensor, y.graph_tensor}, ours().steps, theirs().steps);
      return;
    }
    constexpr size_t kLongestList = 8;
    if (!is_float(a.stored().dtype()) && std::max(a.size(), b.size()) <= kLongestList && !same_numbers(a, b)) {
      add(OtherConstants{{Shape(a.stored().integers()), Shape(b.stored().integers())}, link.model, true});
      return;
    }
  }
  const bool are_sizes = x.present() && y.present() && first[x].op == kSizes && second[y].op == kSizes;
  add(OtherConstants{{outline_of(first, x), outline_of(second, y)}, link.model, are_sizes});
}

void Explainer::explain_constants() {
  const size_t first = suspects_.size();
  for (const Link& link : pair().links) {
    const auto [x, y] = operands(link);
    const bool is_data = model_.form().is_data(x) || other_.form().is_data(y);
    if (is_data || (!x.present() && !y.present()) || comparer_.same_constant(ours(), theirs(), link)) continue;
    explain_leaves(link);
    // The input's weights, the state's and the biases all have their gates in the wrong order together.
    const auto* values = suspects_[first].as<OtherValues>();
    if (values && values->diagnosis.pattern == Pattern::gate_order) suspects_.back().root = {Root::Kind::gates, pair_};
  }
}

// A port that folds a BatchNorm with another epsilon scales each filter by a factor close to 1.
bool Explainer::explain_folded_epsilon(const Diagnosis& diagnosis) {
  constexpr size_t kVariance = 4;
  for (const Stage& stage : ours().stages) {
    const Node& node = model_.graph()[stage.node];
    if (node.op != "BatchNormalization" || !stage.affine.is_known()) continue;
    const double epsilon = *find_value<double>(node.attributes, "epsilon");
    const std::optional<Array>& variances = model_.facts()[node.inputs[kVariance]].value;
    const auto other = variances ? epsilon_behind(diagnosis.factors, *variances, epsilon) : std::nullopt;
    if (!other || close(*other, epsilon, tolerance_of(DType::float32))) continue;
    const Setting setting{"epsilon", {Attribute("epsilon", epsilon), Attribute("epsilon", *other)}};
    add(OtherSettings{.settings = {setting}, .is_telling = true, .is_folded_in_other = true}, {&stage.node, 1},
        their_step());
    return true;
  }
  return false;
}

void Explainer::explain_layer() {
  const Term& a = ours();
  const Term& b = theirs();
  const Operand& x = a.operands[1];
  const Operand& y = b.operands[1];
  const bool has_weights = model_.form()[x].value && other_.form()[y].value;
  if (x.shape != y.shape) {
    add(OtherConstants{.shapes = {x.shape, y.shape}});
    return;
  }
  if (!has_weights && pair().aspects.constants) add(OtherUseOfWeights{});
  if (!has_weights || comparer_.same_stored_weights(a, b)) {
    if (has_weights || pair().aspects.affine) explain_stages();
    return;
  }
  if (!pair().aspects.constants) return explain_map(a.affine, b.affine, a.steps, b.steps);

  const bool has_scales = a.has_known_scales() && b.has_known_scales();
  const bool is_scaled = has_scales && !(same_scale(a.affine, b.affine) && a.input_scale == b.input_scale);
  const Weights first = Weights::of_layer(model_.form(), a, is_scaled);
  const Weights second = Weights::of_layer(other_.form(), b, is_scaled);
  if (!is_scaled) {
    explain_constant(first, second, {x.graph_tensor, y.graph_tensor}, our_step(), their_step());
    if (pair().aspects.affine) explain_stages();
    return;
  }
  Suspect& suspect = explain_constant(first, second, {x.graph_tensor, y.graph_tensor}, a.steps, b.steps);
  auto* const values = std::get_if<OtherValues>(&suspect.cause);
  if (!values) return;
  values->has_steps_folded_in = true;
  if (explain_folded_epsilon(Diagnosis(values->diagnosis))) suspects_.erase(suspects_.end() - 2);
}

}  // namespace mxviz::diff

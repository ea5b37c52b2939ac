// Weights and other constants that differ.
#include <algorithm>

#include "analysis/diff/explain/focus.h"

namespace mxviz::diff {
namespace {

// The weights of one of our layers that have these numbers, once its scales are folded in.
TensorRef our_layer_with(const Form& model, const Weights& theirs, TensorRef except) {
  for (const Term& term : model.terms) {
    if (!term.is_layer() || lacks_weights(model, term)) continue;
    const TensorRef tensor = term.operands[1].graph_tensor;
    if (!tensor.present() || tensor == except) continue;
    const Weights ours = Weights::of_layer(model, term, true);
    if (ours.dims() == theirs.dims() && same_numbers(ours, theirs)) return tensor;
  }
  return {};
}

// Which of our constants, other than `except`, has these numbers. Absent if none has.
TensorRef our_copy_of(const Side& model, const Weights& theirs, TensorRef except) {
  const TensorRef of_layer = our_layer_with(model.form(), theirs, except);
  if (of_layer.present()) return of_layer;

  const Array& stored = theirs.stored();
  for (NodeId id = 0; id < model.graph().size(); ++id) {
    const std::optional<Array>& value = model.graph()[id].value;
    if (!value || TensorRef{id} == except || value->size() != stored.size()) continue;
    if (same_numbers(Weights(*value, value->shape()), Weights(stored, stored.shape()))) return {id};
  }
  return {};
}

// One letter for each gate, in ONNX's order.
std::string_view gates_of(const Term& term) {
  if (term.op == "LSTM") return "iofc";
  return term.op == "GRU" ? "zrh" : "";
}

// A single number may fill a large shape, but is one value.
Weights as_scalar(const Weights& weights) {
  const double number = weights[0];
  return {Array::of_numbers(DType::float64, {}, {&number, 1}), Shape::scalar()};
}

Cause cause_in_values(const Focus& here, Both<const Weights&> values, Both<TensorRef> tensors) {
  const auto& [ours, theirs] = values;
  if (ours.stored().size() == 1 && theirs.stored().size() == 1) {
    return OtherValues{OtherValues::Kind::number, diagnose(as_scalar(ours), as_scalar(theirs)), tensors};
  }
  if (ours.size() != theirs.size() || ours.size() == 0) {
    return OtherConstants{.shapes = {Shape(ours.dims()), Shape(theirs.dims())}};
  }

  const Term& term = here.terms.ours;
  OtherValues cause{.kind = OtherValues::Kind::weights,
                    .diagnosis = diagnose(ours, theirs, gates_of(term)),
                    .tensors = tensors,
                    .is_table = term.op == "Gather" && tensors.ours == term.operands[0].graph_tensor};
  const bool look_unrelated = cause.diagnosis.pattern == Diagnosis::Pattern::none && cause.diagnosis.count > 1;
  const bool searches = look_unrelated && here.explanation.take_search();
  if (searches) cause.copy_of = our_copy_of(here.sides.ours, theirs, tensors.ours);
  return cause;
}

// For constants that both have values. False if no more can be said than what their shapes are.
bool explain_stored_constant(const Focus& here, const Link& link) {
  const auto [x, y] = here.operands(link);
  const Weights ours = Weights::of_operand(here.form(Which::ours), here.terms.ours, x);
  const Weights theirs = Weights::of_operand(here.form(Which::theirs), here.terms.theirs, y);

  // In an operator that has no normal form, whole numbers are often axes or sizes, where [-1] and [1] can mean the
  // same.
  constexpr size_t kLongestList = 8;
  const bool are_floats = is_float(ours.stored().dtype());
  const bool are_weights = here.terms.ours.understood || (are_floats && ours.size() == theirs.size());
  const bool are_short_lists = !are_floats && std::max(ours.size(), theirs.size()) <= kLongestList;
  if ((!are_weights && !are_short_lists) || same_numbers(ours, theirs)) return false;

  if (are_weights) {
    explain_values(here, {ours, theirs}, {x.graph_tensor, y.graph_tensor}, here.all_steps());
  } else {
    here.add(OtherConstants{.shapes = {Shape(ours.stored().integers()), Shape(theirs.stored().integers())},
                            .place = link.model,
                            .are_sizes = true});
  }
  return true;
}

std::optional<Shape> shape_or_sizes(const Form& form, const Operand& constant) {
  if (!constant.present()) return std::nullopt;
  return form[constant].op == kSizes ? Shape(form[constant].sizes) : constant.shape;
}

// Adds exactly one suspect.
void explain_constant(const Focus& here, const Link& link) {
  const Form& model = here.form(Which::ours);
  const Form& other = here.form(Which::theirs);
  const Operand& ours = here.operands(link).ours;
  const Operand& theirs = here.operands(link).theirs;
  const auto both_are = [&](std::string_view op) {
    return ours.present() && theirs.present() && model[ours].op == op && other[theirs].op == op;
  };

  if (both_are(kConstant)) {
    if (!model[ours].value && !other[theirs].value && ours.shape == theirs.shape) {
      here.add(OtherUseOfWeights());
      return;
    }
    const bool is_explained = model[ours].value && other[theirs].value && explain_stored_constant(here, link);
    if (is_explained) return;
  }
  here.add(OtherConstants{.shapes = {shape_or_sizes(model, ours), shape_or_sizes(other, theirs)},
                          .place = link.model,
                          .are_sizes = both_are(kSizes)});
}

// The stored weights differ, and so do the scales. Then only the two together can be compared, as one side may have
// folded a BatchNorm into its weights.
void explain_scaled_weights(const Focus& here, Both<TensorRef> tensors) {
  const Weights ours = Weights::of_layer(here.form(Which::ours), here.terms.ours, true);
  const Weights theirs = Weights::of_layer(here.form(Which::theirs), here.terms.theirs, true);
  Suspect& suspect = explain_values(here, {ours, theirs}, tensors, here.all_steps());

  auto* const values = std::get_if<OtherValues>(&suspect.cause);
  if (!values) return;
  values->has_steps_folded_in = true;
  if (std::optional<Suspect> epsilon = folded_epsilon(here, values->diagnosis.factors)) suspect = std::move(*epsilon);
}

bool have_other_scales(const Term& ours, const Term& theirs) {
  if (!ours.has_known_scales() || !theirs.has_known_scales()) return false;
  return !same_scale(ours.affine, theirs.affine) || ours.input_scale != theirs.input_scale;
}

}  // namespace

Suspect& explain_values(const Focus& here, Both<const Weights&> values, Both<TensorRef> tensors, Both<Steps> steps) {
  Suspect& suspect = here.add(cause_in_values(here, values, tensors), steps);
  if (tensors.ours.present() && tensors.theirs.present()) {
    suspect.root = {Root::Kind::constants, tensors.ours.node, tensors.theirs.node};
    here.involve(suspect, {{&tensors.ours.node, 1}, {&tensors.theirs.node, 1}});
  }

  const auto* cause = suspect.as<OtherValues>();
  if (cause && cause->copy_of.present()) {
    const auto [low, high] = std::minmax(tensors.ours.node, cause->copy_of.node);
    suspect.root = {Root::Kind::swapped_weights, low, high};
  }
  return suspect;
}

void explain_constants(const Focus& here) {
  Suspects& suspects = here.explanation.suspects;
  const size_t first = suspects.size();
  for (const Link& link : here.pair.links) {
    const auto [ours, theirs] = here.operands(link);
    const bool is_data = here.form(Which::ours).is_data(ours) || here.form(Which::theirs).is_data(theirs);
    const bool is_left_out = !ours.present() && !theirs.present();
    if (is_data || is_left_out || here.models.comparer.same_constant(here.terms.ours, here.terms.theirs, link))
      continue;
    explain_constant(here, link);

    // If the first weights of an LSTM have their gates in another order, the rest are part of that fault.
    const auto* first_values = suspects[first].as<OtherValues>();
    const bool has_other_gates = first_values && first_values->diagnosis.pattern == Diagnosis::Pattern::gate_order;
    if (has_other_gates) suspects.back().root = {Root::Kind::gate_order, here.index};
  }
}

// A layer is its stored weights, and the scales and shifts that are fused into it. Either may be at fault.
void explain_layer(const Focus& here) {
  const auto& [ours, theirs] = here.terms;
  const Aspects& aspects = here.pair.aspects;
  const Operand& our_weights = ours.operands[1];
  const Operand& their_weights = theirs.operands[1];
  if (our_weights.shape != their_weights.shape) {
    here.add(OtherConstants{.shapes = {our_weights.shape, their_weights.shape}});
    return;
  }

  const bool have_values = here.form(Which::ours)[our_weights].value && here.form(Which::theirs)[their_weights].value;
  if (!have_values) {
    if (aspects.constants) here.add(OtherUseOfWeights());
    if (aspects.affine) explain_stages(here);
    return;
  }
  if (here.models.comparer.same_stored_weights(ours, theirs)) return explain_stages(here);
  // One side has folded its scales in, and rightly. So only the shifts differ.
  if (!aspects.constants) return explain_whole_map(here);

  const Both<TensorRef> tensors = {our_weights.graph_tensor, their_weights.graph_tensor};
  if (have_other_scales(ours, theirs)) return explain_scaled_weights(here, tensors);

  const Weights our_values = Weights::of_layer(here.form(Which::ours), ours, false);
  const Weights their_values = Weights::of_layer(here.form(Which::theirs), theirs, false);
  explain_values(here, {our_values, their_values}, tensors, here.main_steps());
  if (aspects.affine) explain_stages(here);
}

}  // namespace mxviz::diff

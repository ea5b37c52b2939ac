// Weights and other constants that differ.
#include <fmt/format.h>

#include <algorithm>

#include "diff/explain/diagnosis.h"
#include "diff/explain/draft.h"

namespace mxviz::diff {
namespace {

using Proof = Draft::Proof;

std::string constant_name(const Side& side, TensorRef source) {
  if (!source.present()) return {};
  const Output& output = side.graph()[source.node].outputs[source.index];
  return output.hidden && side.is_mxnet() ? "" : fmt::format("'{}'", output.name);
}

std::string holder_text(const Side& side, TensorRef holder) {
  const std::string name = constant_name(side, holder);
  return name.empty() ? "those of " + label_of(side, {&holder.node, 1}) : name;
}

}  // namespace

// Which other weights of the first model `b` is a copy of.
std::optional<TensorRef> Explainer::holder_of(const Weights& b, TensorRef except) {
  if (searches_left_ == 0) return std::nullopt;
  --searches_left_;
  const auto holds = [&](TensorRef source, const Weights& a) {
    return source != except && a.dims() == b.dims() && same_numbers(a, b);
  };
  for (const Term& term : model_.form().terms) {
    if (!term.is_layer() || !model_.form()[term.operands[1]].value || !term.has_known_scales()) continue;
    if (term.operands[1].source.present() &&
        holds(term.operands[1].source, Weights::of_layer(model_.form(), term, true)))
      return term.operands[1].source;
  }
  for (NodeId id = 0; id < model_.graph().size(); ++id) {
    const std::optional<Array>& value = model_.graph()[id].value;
    if (!value || TensorRef{id} == except || value->size() != b.stored().size()) continue;
    if (same_numbers(Weights(*value, value->shape()), Weights(b.stored(), b.stored().shape()))) return TensorRef{id};
  }
  return std::nullopt;
}

Draft& Explainer::explain_weights(const Weights& a, const Weights& b, TensorRef source, const std::string& name,
                                  Steps steps, Steps other_steps) {
  const Diagnosis diagnosis = diagnose(a, b, ours().op == "LSTM" ? "iofc" : ours().op == "GRU" ? "zrh" : "");
  const auto holder = diagnosis.pattern.empty() && diagnosis.widespread ? holder_of(b, source) : std::nullopt;
  const std::string pattern = holder ? "replaced by " + holder_text(model_, *holder) : diagnosis.pattern;
  Draft& draft =
      add("weights", steps, other_steps,
          fmt::format("the weights{} of {} {} in the other model's {}: {}; at {}, {} against {}",
                      name.empty() ? "" : " " + name, label_of(model_, steps),
                      pattern.empty() ? "differ" : "are " + pattern, label_of(other_, other_steps), diagnosis.extent,
                      diagnosis.worst.subject, diagnosis.worst.value, diagnosis.worst.other_value));
  draft.finding.contrasts = {{"weights" + diagnosis.worst.subject, diagnosis.worst.value, diagnosis.worst.other_value}};
  if (a.dims() != b.dims()) draft.finding.contrasts.push_back({"shape", Shape(a.dims()).str(), Shape(b.dims()).str()});
  if (holder) draft.finding.help = kSwapped;
  draft.proof = diagnosis.rescaled ? Proof::likely : Proof::certain;
  draft.may_cancel = diagnosis.rescaled;
  draft.structural = a.dims() != b.dims();
  draft.kind = diagnosis.rescaled ? "rescaled" : pattern;
  if (holder)
    draft.cause = fmt::format("swap {} {}", std::min(source.node, holder->node), std::max(source.node, holder->node));
  return draft;
}

Draft& Explainer::explain_constant(const Weights& a, const Weights& b, TensorRef source, TensorRef other_source,
                                   Steps steps, Steps other_steps) {
  std::string name = constant_name(model_, source);
  if (name.empty()) name = constant_name(other_, other_source);
  Draft* draft = nullptr;
  if (a.stored().size() == 1 && b.stored().size() == 1) {
    draft =
        &add_contrasts("attribute", steps, other_steps, {{"the constant", shortest_text(a[0]), shortest_text(b[0])}});
    draft->proof = Proof::likely;
    draft->may_cancel = true;
  } else if (a.size() != b.size() || a.size() == 0) {
    draft = &add_contrasts("weights", steps, other_steps,
                           {{"weights of the shape", Shape(a.dims()).str(), Shape(b.dims()).str()}});
    draft->structural = true;
  } else {
    draft = &explain_weights(a, b, source, name, steps, other_steps);
  }
  if (draft->cause.empty() && source.present() && other_source.present()) {
    draft->cause = fmt::format("constants {} {}", source.node, other_source.node);
  }
  if (source.present() && other_source.present()) also_blame(*draft, {&source.node, 1}, {&other_source.node, 1});
  return *draft;
}

void Explainer::explain_leaves(const Link& link) {
  const auto [x, y] = operands(link);
  const Term *a = x.present() ? &model_.form()[x] : nullptr, *b = y.present() ? &other_.form()[y] : nullptr;
  const bool valued = a && b && a->value && b->value;
  const auto text = [](const Term* leaf, const Operand& operand) {
    if (!leaf) return std::string("none");
    return leaf->op == kSizes ? Shape(leaf->sizes).str() : "a constant of the shape " + operand.shape.str();
  };
  const auto weights = [](const Term* leaf, const Operand& operand) { return Weights(*leaf->value, operand.shape); };
  const bool same_values = valued && same_numbers(weights(a, x), weights(b, y));
  const auto explain = [&]() -> Draft& {
    if (valued && !same_values)
      return explain_constant(weights(a, x), weights(b, y), x.source, y.source, ours().steps, theirs().steps);
    return add_contrasts("weights", ours().steps, theirs().steps,
                         {{fmt::format("as input {}", link.model), text(a, x), text(b, y)}});
  };
  Draft& draft = explain();
  // Whole numbers are often axes or sizes, which have several spellings.
  const bool telling =
      valued &&
      (ours().understood || (is_float(a->value->dtype()) && a->value->size() == b->value->size() && !same_values));
  if (!telling)
    draft.proof =
        ours().understood && (!a || !b || (a->op == kConstant && b->op == kConstant)) ? Proof::likely : Proof::none;
  draft.structural |= !valued || same_values;
}

void Explainer::explain_constants() {
  const size_t first = drafts_.size();
  for (const Link& link : pair().links) {
    const auto [x, y] = operands(link);
    const bool data = model_.form().is_data(x) || other_.form().is_data(y);
    if (data || (!x.present() && !y.present()) || comparer_.same_constant(ours(), theirs(), link)) continue;
    explain_leaves(link);
    if (drafts_[first].kind.starts_with("in the gate order")) drafts_.back().cause = fmt::format("gates {}", pair_);
  }
}

void Explainer::explain_layer() {
  const Term &a = ours(), &b = theirs();
  const Operand &x = a.operands[1], &y = b.operands[1];
  if (!model_.form()[x].value || !other_.form()[y].value || !a.has_known_scales() || !b.has_known_scales()) {
    if (x.shape == y.shape) return explain_stages();
    add_contrasts("weights", a.steps, b.steps, {{"weights of the shape", x.shape.str(), y.shape.str()}}).structural =
        true;
    return;
  }
  const auto weights = [&](bool scaled) {
    return std::pair(Weights::of_layer(model_.form(), a, scaled), Weights::of_layer(other_.form(), b, scaled));
  };
  const auto [stored, other_stored] = weights(false);
  if (comparer_.same_stored_weights(a, b)) return explain_stages();
  if (!pair().aspects.constants) return explain_map(a.affine, b.affine, a.steps, b.steps);
  if (x.shape != y.shape && stored.size() == other_stored.size()) {
    add_contrasts("weights", a.steps, b.steps, {{"weights of the shape", x.shape.str(), y.shape.str()}}).structural =
        true;
    if (x.shape.with(0, x.shape[1]).with(1, x.shape[0]) == y.shape)
      drafts_.back().finding.help = "the first two axes are transposed";
    return;
  }
  if (x.shape != y.shape || (same_scale(a.affine, b.affine) && a.input_scale == b.input_scale)) {
    explain_constant(stored, other_stored, x.source, y.source, Steps(a.steps).first(1), Steps(b.steps).first(1));
    if (x.shape == y.shape && pair().aspects.affine) explain_stages();
    return;
  }
  const auto [scaled, other_scaled] = weights(true);
  Draft& draft = explain_constant(scaled, other_scaled, x.source, y.source, a.steps, b.steps);
  draft.finding.notes.push_back({.message = "the values are those with the scales that follow the layer folded in"});
}

}  // namespace mxviz::diff

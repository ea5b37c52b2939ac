// Weights and other constants that differ.
#include <fmt/format.h>

#include <algorithm>

#include "diff/explain/diagnosis.h"
#include "diff/explain/draft.h"

namespace mxviz::diff {
namespace {

using Proof = Draft::Proof;

constexpr double kSwapTolerance = 1e-2;  // of differences between rounded numbers
constexpr std::string_view kSwapped = "the two were swapped, or loaded under each other's names";

std::string constant_name(const Side& side, TensorRef source) {
  if (!source.present()) return {};
  const Output& output = side.graph()[source.node].outputs[source.index];
  return output.hidden && side.is_mxnet() ? "" : fmt::format("'{}'", output.name);
}

std::string holder_text(const Side& side, TensorRef holder) {
  const std::string name = constant_name(side, holder);
  return name.empty() ? "those of " + label_of(side, {&holder.node, 1}) : name;
}

// The constants that a node brings into an Affine map.
std::vector<TensorRef> stage_constants(const Side& side, NodeId step) {
  const Node& node = side.graph()[step];
  const bool has_weights = node.op == "Conv" || node.op == "ConvTranspose" || node.op == "Gemm";
  std::vector<TensorRef> constants;
  for (size_t i = has_weights ? 2 : 0; i < node.inputs.size(); ++i) {
    if (side.facts()[node.inputs[i]].value) constants.push_back(node.inputs[i]);
  }
  return constants;
}

bool adds_bias(const Node& node) { return node.op == "Add" || node.op == "Gemm" || node.op.starts_with("Conv"); }

std::vector<NodeId> nodes_of(std::span<const Stage> stages) {
  std::vector<NodeId> steps;
  for (const Stage& stage : stages) steps.push_back(stage.node);
  return steps;
}

// The axis of the node's result along which the channels run.
std::string axis_text(const Side& side, NodeId step, const Affine& map) {
  const Shape& shape = side.given().facts[{side.origins({&step, 1}).front()}].shape;
  for (int64_t axis = 0; shape.has_rank() && axis < shape.rank(); ++axis) {
    if (shape[axis] != 1 && shape.from(axis + 1).elements() == map.inner)
      return fmt::format("axis {} of {}", axis, shape.str());
  }
  return fmt::format("{} channels of {} elements", map.channels, map.inner.str());
}

Weights as_weights(const PerChannel& values, size_t channels, double tolerance) {
  const DType dtype = tolerance > tolerance_of(DType::float32) ? DType::float16 : DType::float32;
  return {Array::of_numbers(dtype, {std::ssize(values)}, values), Shape{static_cast<int64_t>(channels)}};
}

// How much more `b` shifts each channel than `a`; with `before_scale`, as a bias before their scale would.
PerChannel gains(const Affine& a, const Affine& b, bool before_scale) {
  if (!a.is_known() || !b.is_known() || a.shift.size() != b.shift.size() || !a.same_channels(b)) return {};
  PerChannel result(a.shift.size());
  for (size_t i = 0; i < result.size(); ++i) {
    result[i] = (b.shift[i] - a.shift[i]) / (before_scale ? at((a.scales() ? a : b).scale, i) : 1);
  }
  return result;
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

// Swapped biases cannot be found as such once they are folded, but what one layer gains the other loses.
std::optional<size_t> Explainer::pair_shifted_oppositely() {
  if (searches_left_ == 0) return std::nullopt;
  --searches_left_;
  const auto opposite = [](double x, double y) { return close(x, -y, kSwapTolerance); };
  for (const bool before_scale : {false, true}) {
    const auto gains_of = [&](const Pair& of) {
      return gains(model_.form()[of.model].affine, other_.form()[of.other].affine, before_scale);
    };
    const PerChannel own = gains_of(pair());
    for (size_t index = 0; own.size() > 1 && index < alignment_.pairs.size(); ++index) {
      const Pair& candidate = alignment_.pairs[index];
      if (index != pair_ && candidate.aspects.affine && std::ranges::equal(own, gains_of(candidate), opposite))
        return index;
    }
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

void Explainer::explain_stages() {
  if (ours().op == "PRelu")
    return explain_stage({ours().steps[0], ours().affine}, {theirs().steps[0], theirs().affine});
  const size_t before = drafts_.size();
  // Without weights, stages that one side lacks may have been folded in.
  const bool weighed = !ours().is_layer() || comparer_.same_stored_weights(ours(), theirs());
  if (weighed || ours().input_stages.size() == theirs().input_stages.size())
    explain_stages(ours().input_stages, theirs().input_stages);
  explain_stages(ours().stages, theirs().stages);
  const bool excused = unfused_.contains(pair().model) || other_unfused_.contains(pair().other);
  if (drafts_.size() == before && !excused) explain_map(ours().affine, theirs().affine, ours().steps, theirs().steps);
}

void Explainer::explain_stages(std::span<const Stage> a, std::span<const Stage> b) {
  const bool parallel = a.size() == b.size();
  const auto same = [&](const Stage& first, const Stage& second) {
    return same_affine(first.affine, second.affine) && (parallel || (first.affine.scales() == second.affine.scales() &&
                                                                     first.affine.shifts() == second.affine.shifts()));
  };
  while (!a.empty() && !b.empty() && same(a.front(), b.front())) a = a.subspan(1), b = b.subspan(1);
  while (!a.empty() && !b.empty() && same(a.back(), b.back())) a = a.first(a.size() - 1), b = b.first(b.size() - 1);
  if (parallel) {
    for (size_t i = 0; i < a.size(); ++i) {
      if (!same(a[i], b[i])) explain_stage(a[i], b[i]);
    }
    return;
  }
  if (a.empty() == b.empty()) return;
  if (b.empty() ? unfused_.contains(pair().model) : other_unfused_.contains(pair().other)) return;

  const Side& side = b.empty() ? model_ : other_;
  const std::vector<NodeId> steps = nodes_of(b.empty() ? a : b);
  const bool is_bias =
      steps[0] == (b.empty() ? ours() : theirs()).steps[0] && side.graph()[steps[0]].family == Family::layer;
  const std::string work = is_bias ? "adds a bias" : "computes " + formula_of(side, steps[0]);
  const std::string_view none = is_bias ? "has none" : "has no such step beside it";
  Draft& draft =
      b.empty() ? add("missing", steps, theirs().steps, work, none) : add("extra", ours().steps, steps, none, work);
  draft.finding.contrasts = {
      {"operator", b.empty() ? formula_of(side, steps[0]) : "none", b.empty() ? "none" : formula_of(side, steps[0])}};
  if (is_bias) draft.finding.contrasts = {{"bias", b.empty() ? "yes" : "no", b.empty() ? "no" : "yes"}};
  draft.proof = Proof::likely;
  draft.may_cancel = true;
  draft.kind = work;
}

void Explainer::explain_stage(const Stage& a, const Stage& b) {
  const Node &first = model_.graph()[a.node], &second = other_.graph()[b.node];
  const Steps steps = {&a.node, 1}, other_steps = {&b.node, 1};
  const size_t before = drafts_.size();
  const std::vector<TensorRef> constants = stage_constants(model_, a.node),
                               other_constants = stage_constants(other_, b.node);
  if (a.affine.channels > 1 && b.affine.channels > 1 && !a.affine.same_channels(b.affine)) {
    add_contrasts("attribute", steps, other_steps,
                  {{"its channels on", axis_text(model_, a.node, a.affine), axis_text(other_, b.node, b.affine)}});
    return;
  }
  if (first.op == second.op) {
    if (auto contrasts = contrasts_of(first, second, {"alpha", "beta", "epsilon"}); !contrasts.empty()) {
      add_contrasts("attribute", steps, other_steps, std::move(contrasts));
    }
  }
  const bool comparable =
      (first.op == second.op || (adds_bias(first) && adds_bias(second))) && constants.size() == other_constants.size();
  for (size_t i = 0; comparable && i < constants.size(); ++i) {
    const Array &x = model_.facts()[constants[i]].value.value(), &y = other_.facts()[other_constants[i]].value.value();
    const Shape seen = x.size() == 1 ? y.shape() : x.shape();
    if (same_numbers(Weights(x, seen), Weights(y, seen))) continue;
    Draft& draft =
        explain_constant(Weights(x, seen), Weights(y, seen), constants[i], other_constants[i], steps, other_steps);
    draft.may_cancel |= first.op != "BatchNormalization" && first.op != "PRelu";
  }
  if (drafts_.size() > before) return;
  const Contrast contrast = {"operator", formula_of(model_, a.node), formula_of(other_, b.node)};
  if (contrast.value == contrast.other_value || !a.affine.is_uniform() || !b.affine.is_uniform()) {
    return explain_map(a.affine, b.affine, steps, other_steps);
  }
  Draft& draft = add(first.op == second.op ? "wiring" : "operator", steps, other_steps, "computes " + contrast.value,
                     "computes " + contrast.other_value);
  draft.finding.contrasts = {contrast};
  draft.proof = Proof::likely;
}

// Where the steps cannot be set side by side, their sum can.
void Explainer::explain_map(const Affine& a, const Affine& b, Steps steps, Steps other_steps) {
  const bool scale = (!ours().is_layer() || pair().aspects.constants) && !same_scale(a, b);
  const PerChannel &first = scale ? a.scale : a.shift, &second = scale ? b.scale : b.shift;
  const std::string_view what = scale ? "scale" : "shift";
  const size_t channels = std::max(a.channels, b.channels);
  Draft* draft = nullptr;
  if (first.empty() || second.empty() || (a.channels > 1 && b.channels > 1 && !a.same_channels(b))) {
    draft = &add("weights", steps, other_steps, fmt::format("has a {}", what), "has another");
  } else {
    const size_t count = std::max(first.size(), second.size());
    const Diagnosis diagnosis = diagnose(as_weights(first, count, a.tolerance), as_weights(second, count, b.tolerance));
    draft = &add_contrasts(
        "weights", steps, other_steps,
        {{fmt::format("{}{}", what, diagnosis.worst.subject), diagnosis.worst.value, diagnosis.worst.other_value}});
    draft->finding.message += fmt::format("; {}", diagnosis.extent);
    if (const auto partner = scale ? std::nullopt : pair_shifted_oppositely()) {
      const Term& layer = model_.form()[alignment_.pairs[*partner].model];
      draft->finding.message += fmt::format(", and those of {} as much the other way", label_of(model_, layer.steps));
      draft->finding.help = kSwapped;
      draft->cause = fmt::format("swap shifts {} {}", std::min(pair_, *partner), std::max(pair_, *partner));
    }
    if (!scale && !b.shifts()) draft->finding.help = "the other model has no bias there";
    if (steps.size() > 1)
      draft->finding.notes.push_back({.message = "the values are those with the steps that follow folded in"});
  }
  draft->kind = what;
  draft->proof = channels == 1 ? Proof::likely : Proof::certain;
  draft->may_cancel = true;
}

}  // namespace mxviz::diff

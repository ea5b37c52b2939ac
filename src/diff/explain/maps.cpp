// Scales and shifts that differ.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "diff/explain/diagnosis.h"
#include "diff/explain/draft.h"

namespace mxviz::diff {
namespace {

using Proof = Draft::Proof;

constexpr double kSwapTolerance = 1e-2;  // of differences between rounded numbers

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

// What a shift may be made of.
enum class Summand : uint8_t { beta, bias, mean };

// By how much that summand would have to grow for `a` to shift as `b` does. Empty where it cannot be told.
PerChannel gains(const Affine& a, const Affine& b, Summand summand) {
  const Affine& unfolded = a.scales() ? a : b;
  if (!a.is_known() || !b.is_known() || a.shift.size() != b.shift.size() || !a.same_channels(b)) return {};
  if (summand != Summand::beta && !unfolded.scales()) return {};
  PerChannel result(a.shift.size());
  for (size_t i = 0; i < result.size(); ++i) {
    result[i] = b.shift[i] - a.shift[i];
    if (summand != Summand::beta) result[i] /= (summand == Summand::mean ? -1 : 1) * at(unfolded.scale, i);
  }
  return result;
}

}  // namespace

// Swapped biases cannot be found as such once they are folded, but what one layer gains the other loses.
std::optional<size_t> Explainer::pair_shifted_oppositely() {
  if (searches_left_ == 0) return std::nullopt;
  --searches_left_;
  const auto gains_of = [&](const Pair& of) {
    const Affine &a = model_.form()[of.model].affine, &b = other_.form()[of.other].affine;
    return std::array{gains(a, b, Summand::beta), gains(a, b, Summand::bias), gains(a, b, Summand::mean)};
  };
  const auto opposite = [](const PerChannel& a, const PerChannel& b) {
    return a.size() > 1 && std::ranges::equal(a, b, [](double x, double y) { return close(x, -y, kSwapTolerance); });
  };
  const auto own = gains_of(pair());
  for (size_t index = 0; index < alignment_.pairs.size(); ++index) {
    if (index == pair_ || !alignment_.pairs[index].aspects.affine) continue;
    if (std::ranges::find_first_of(own, gains_of(alignment_.pairs[index]), opposite) != own.end()) return index;
  }
  return std::nullopt;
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
      draft->finding.message += fmt::format(", and those of {} by as much", label_of(model_, layer.steps));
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

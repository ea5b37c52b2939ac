// Scales and shifts that differ.
#include <algorithm>
#include <array>

#include "analysis/diff/explain/explainer.h"

namespace mxviz::diff {
namespace {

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

Weights as_weights(const PerChannel& values, size_t channels, double tolerance) {
  const DType dtype = tolerance > tolerance_of(DType::float32) ? DType::float16 : DType::float32;
  return {Array::of_numbers(dtype, {std::ssize(values)}, values), Shape{static_cast<int64_t>(channels)}};
}

std::vector<double> ratios(const PerChannel& a, const PerChannel& b) {
  std::vector<double> factors(std::max(a.size(), b.size()));
  for (size_t i = 0; i < factors.size(); ++i) factors[i] = at(b, i) / at(a, i);
  return factors;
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
    const Affine& a = model_.form()[of.model].affine;
    const Affine& b = other_.form()[of.other].affine;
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
  const Term& a = ours();
  const Term& b = theirs();
  if (a.op == "PRelu") return explain_stage({a.steps[0], a.affine}, {b.steps[0], b.affine});
  const size_t before = suspects_.size();
  // A side that has its weights, beside one that has none, may have folded a factor in.
  const bool may_be_folded = a.is_layer() && lacks_weights(model_.form(), a) != lacks_weights(other_.form(), b);
  if (!may_be_folded || a.input_stages.size() == b.input_stages.size()) explain_stages(a.input_stages, b.input_stages);
  explain_stages(a.stages, b.stages);
  const bool is_explained = unfused_.contains(pair().model) || other_unfused_.contains(pair().other);
  if (suspects_.size() == before && !is_explained) explain_map(a.affine, b.affine, a.steps, b.steps);
}

void Explainer::explain_stages(std::span<const Stage> a, std::span<const Stage> b) {
  const bool are_parallel = a.size() == b.size();
  const auto same = [&](const Stage& first, const Stage& second) {
    const bool is_same_kind =
        first.affine.scales() == second.affine.scales() && first.affine.shifts() == second.affine.shifts();
    return same_step(first.affine, second.affine) && !shifts_lie_apart(first.affine, second.affine) &&
           (are_parallel || is_same_kind);
  };
  if (are_parallel) {
    for (size_t i = 0; i < a.size(); ++i) {
      if (!same(a[i], b[i])) explain_stage(a[i], b[i]);
    }
    return;
  }
  while (!a.empty() && !b.empty() && same(a.front(), b.front())) {
    a = a.subspan(1);
    b = b.subspan(1);
  }
  while (!a.empty() && !b.empty() && same(a.back(), b.back())) {
    a = a.first(a.size() - 1);
    b = b.first(b.size() - 1);
  }
  if (!a.empty() && !b.empty()) return;
  const bool in_other = a.empty();
  if (in_other ? other_unfused_.contains(pair().other) : unfused_.contains(pair().model)) return;

  const std::vector<NodeId> steps = nodes_of(in_other ? b : a);
  const bool is_own_bias = steps[0] == (in_other ? theirs() : ours()).steps[0] &&
                           (in_other ? other_ : model_).graph()[steps[0]].family == Family::layer;
  Cause cause = LoneBias{in_other};
  if (!is_own_bias) cause = OtherSteps{.steps = {nodes_of(a), nodes_of(b)}};
  add(std::move(cause), in_other ? ours().steps : steps, in_other ? steps : theirs().steps);
}

void Explainer::explain_stage(const Stage& a, const Stage& b) {
  const Node& first = model_.graph()[a.node];
  const Node& second = other_.graph()[b.node];
  const Steps steps = {&a.node, 1};
  const Steps other_steps = {&b.node, 1};
  if (a.affine.channels > 1 && b.affine.channels > 1 && !a.affine.same_channels(b.affine)) {
    const Shape& shape = model_.given().facts[{model_.origin(a.node)}].shape;
    const auto axes = [&](const Affine& map) {
      return axes_of_run(shape, static_cast<int64_t>(map.channels), map.inner).value_or(Ints());
    };
    add(OtherAxes{.shape = shape, .axes = {axes(a.affine), axes(b.affine)}, .of_channels = true}, steps, other_steps);
    return;
  }
  const size_t before = suspects_.size();
  if (first.op == second.op) {
    Settings settings = settings_of(first.attributes, second.attributes, {"alpha", "beta", "epsilon"});
    if (!settings.empty()) add(OtherSettings{.settings = std::move(settings), .is_telling = true}, steps, other_steps);
  }
  const std::vector<TensorRef> constants = stage_constants(model_, a.node);
  const std::vector<TensorRef> other_constants = stage_constants(other_, b.node);
  const bool do_one_job = first.op == second.op || (adds_bias(first) && adds_bias(second));
  for (size_t i = 0; do_one_job && constants.size() == other_constants.size() && i < constants.size(); ++i) {
    const Array& x = model_.facts()[constants[i]].value.value();
    const Array& y = other_.facts()[other_constants[i]].value.value();
    const Shape seen = x.size() == 1 ? y.shape() : x.shape();
    if (same_numbers(Weights(x, seen), Weights(y, seen))) continue;
    explain_constant(Weights(x, seen), Weights(y, seen), {constants[i], other_constants[i]}, steps, other_steps);
  }
  if (suspects_.size() > before) return;
  if (a.affine.is_uniform() && b.affine.is_uniform()) {
    add(OtherSteps{.steps = {{a.node}, {b.node}}}, steps, other_steps);  // 1 - x against x - 1
  } else {
    explain_map(a.affine, b.affine, steps, other_steps);
  }
}

// Where the steps cannot be set side by side, what they come to can.
void Explainer::explain_map(const Affine& a, const Affine& b, Steps steps, Steps other_steps) {
  if (!a.is_known() || !b.is_known()) {
    add(OtherUseOfWeights{}, steps, other_steps);
    return;
  }
  if (a.channels > 1 && b.channels > 1 && !a.same_channels(b)) return explain_stage({steps[0], a}, {other_steps[0], b});
  const bool in_scale = (!ours().is_layer() || pair().aspects.constants) && !same_scale(a, b);
  const PerChannel& first = in_scale ? a.scale : a.shift;
  const PerChannel& second = in_scale ? b.scale : b.shift;
  const size_t count = std::max(first.size(), second.size());
  OtherValues cause{
      .kind = in_scale ? OtherValues::Kind::scale : OtherValues::Kind::shift,
      .diagnosis = diagnose(as_weights(first, count, a.tolerance), as_weights(second, count, b.tolerance)),
      .has_steps_folded_in = steps.size() > 1,
      .other_has_none = !in_scale && !b.shifts()};
  if (in_scale) {
    cause.diagnosis.factors = ratios(first, second);
    if (explain_folded_epsilon(cause.diagnosis)) return;
  }
  const std::optional<size_t> partner = in_scale ? std::nullopt : pair_shifted_oppositely();
  if (partner) cause.opposite = model_.form()[alignment_.pairs[*partner].model].steps[0];
  Suspect& suspect = add(std::move(cause), steps, other_steps);
  if (partner) suspect.root = {Root::Kind::shifts, std::min(pair_, *partner), std::max(pair_, *partner)};
}

}  // namespace mxviz::diff

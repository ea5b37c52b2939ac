// Scales and shifts that differ. "Conv with bias, BatchNorm, x * 2" is one map x * scale + shift, made of three stages.
// One stage is blamed where the two sides have stages that correspond, and else the map as a whole.
#include <algorithm>
#include <array>

#include "analysis/diff/explain/focus.h"

namespace mxviz::diff {
namespace {

using Stages = std::span<const Stage>;

// What a fused shift is made of: (bias - mean) * scale + beta.
enum class Summand : uint8_t { beta, bias, mean };

// By how much that summand would have to grow for `ours` to shift as `theirs` does. Empty where it cannot be told.
PerChannel growth_of(Summand summand, const Affine& ours, const Affine& theirs) {
  if (!ours.is_known() || !theirs.is_known()) return {};
  if (ours.shift.size() != theirs.shift.size() || !ours.same_channels(theirs)) return {};
  const Affine& unfolded = ours.scales() ? ours : theirs;
  if (summand != Summand::beta && !unfolded.scales()) return {};

  PerChannel growth(ours.shift.size());
  for (size_t channel = 0; channel < growth.size(); ++channel) {
    growth[channel] = theirs.shift[channel] - ours.shift[channel];
    if (summand == Summand::bias) growth[channel] /= at(unfolded.scale, channel);
    if (summand == Summand::mean) growth[channel] /= -at(unfolded.scale, channel);
  }
  return growth;
}

std::array<PerChannel, 3> possible_growths(Both<const Term&> terms) {
  const auto growth = [&](Summand summand) { return growth_of(summand, terms.ours.affine, terms.theirs.affine); };
  return {growth(Summand::beta), growth(Summand::bias), growth(Summand::mean)};
}

bool are_opposite(const PerChannel& a, const PerChannel& b) {
  constexpr double kTolerance = 1e-2;  // these are differences of rounded numbers
  return a.size() > 1 && std::ranges::equal(a, b, [](double x, double y) { return close(x, -y, kTolerance); });
}

// Once biases are folded, a swap no longer shows in their values. But what one layer gains, the other loses:
// where [1, 2] and [5, 3] are swapped, the shifts are off by [4, 1] and [-4, -1].
std::optional<size_t> pair_with_swapped_shift(const Focus& here) {
  if (!here.explanation.take_search()) return std::nullopt;

  const std::array<PerChannel, 3> own = possible_growths(here.terms);
  const std::vector<Pair>& pairs = here.models.alignment.pairs;
  for (size_t index = 0; index < pairs.size(); ++index) {
    if (index == here.index || !pairs[index].aspects.affine) continue;
    const std::array<PerChannel, 3> other = possible_growths(here.models.terms(pairs[index]));
    if (std::ranges::find_first_of(own, other, are_opposite) != own.end()) return index;
  }
  return std::nullopt;
}

Weights as_weights(const PerChannel& values, size_t channels, const Affine& map) {
  const DType dtype = map.tolerance > tolerance_of(DType::float32) ? DType::float16 : DType::float32;
  return {Array::of_numbers(dtype, {std::ssize(values)}, values), Shape{static_cast<int64_t>(channels)}};
}

// `part` is the scale or the shift.
Diagnosis diagnose_part(PerChannel Affine::* part, const Affine& ours, const Affine& theirs) {
  const size_t channels = std::max((ours.*part).size(), (theirs.*part).size());
  return diagnose(as_weights(ours.*part, channels, ours), as_weights(theirs.*part, channels, theirs));
}

void explain_scale(const Focus& here, const Affine& ours, const Affine& theirs, Both<Steps> steps) {
  std::vector<double> factors(std::max(ours.scale.size(), theirs.scale.size()));
  for (size_t i = 0; i < factors.size(); ++i) factors[i] = at(theirs.scale, i) / at(ours.scale, i);
  if (std::optional<Suspect> epsilon = folded_epsilon(here, factors)) {
    here.explanation.suspects.push_back(std::move(*epsilon));
    return;
  }

  OtherValues cause{.kind = OtherValues::Kind::scale,
                    .diagnosis = diagnose_part(&Affine::scale, ours, theirs),
                    .has_steps_folded_in = steps.ours.size() > 1};
  cause.diagnosis.factors = std::move(factors);
  here.add(std::move(cause), steps);
}

void explain_shift(const Focus& here, const Affine& ours, const Affine& theirs, Both<Steps> steps) {
  OtherValues cause{.kind = OtherValues::Kind::shift,
                    .diagnosis = diagnose_part(&Affine::shift, ours, theirs),
                    .has_steps_folded_in = steps.ours.size() > 1,
                    .other_has_none = !theirs.shifts()};
  Root root;
  if (const std::optional<size_t> partner = pair_with_swapped_shift(here)) {
    cause.swapped_with = Focus(here.explanation, *partner).terms.ours.steps.front();
    root = {Root::Kind::swapped_shifts, std::min(here.index, *partner), std::max(here.index, *partner)};
  }
  here.add(std::move(cause), steps).root = root;
}

bool have_other_channels(const Affine& ours, const Affine& theirs) {
  return ours.channels > 1 && theirs.channels > 1 && !ours.same_channels(theirs);
}

void explain_channels(const Focus& here, const Affine& ours, const Affine& theirs, Both<Steps> steps) {
  const Side& model = here.sides.ours;
  const Shape& shape = model.given().facts[{model.origin(steps.ours.front())}].shape;
  const auto axes_of = [&](const Affine& map) {
    return axes_of_run(shape, static_cast<int64_t>(map.channels), map.inner).value_or(Ints());
  };
  here.add(OtherAxes{.shape = shape, .axes = {axes_of(ours), axes_of(theirs)}, .of_channels = true},
           {steps.ours.first(1), steps.theirs.first(1)});
}

void explain_map(const Focus& here, const Affine& ours, const Affine& theirs, Both<Steps> steps) {
  // A layer's scale counts with its weights. If those are the same, the scales only look different.
  const bool scale_may_differ = !here.terms.ours.is_layer() || here.pair.aspects.constants;
  if (!ours.is_known() || !theirs.is_known()) {
    here.add(OtherUseOfWeights(), steps);
  } else if (have_other_channels(ours, theirs)) {
    explain_channels(here, ours, theirs, steps);
  } else if (scale_may_differ && !same_scale(ours, theirs)) {
    explain_scale(here, ours, theirs, steps);
  } else {
    explain_shift(here, ours, theirs, steps);
  }
}

// The constants that a step brings into the map: for a layer, only its bias.
std::vector<TensorRef> stage_constants(const Side& side, const Node& step) {
  constexpr size_t kBiasInput = 2;
  const bool is_layer = step.op == "Conv" || step.op == "ConvTranspose" || step.op == "Gemm";
  std::vector<TensorRef> constants;
  for (size_t i = is_layer ? kBiasInput : 0; i < step.inputs.size(); ++i) {
    if (side.facts()[step.inputs[i]].value) constants.push_back(step.inputs[i]);
  }
  return constants;
}

bool adds_bias(const Node& step) { return step.op == "Add" || step.op == "Gemm" || step.op.starts_with("Conv"); }

// Compares gamma with gamma, beta with beta and so on, if the two steps do one job.
void explain_stage_constants(const Focus& here, Both<const Node&> nodes, Both<Steps> steps) {
  const bool do_one_job = nodes.ours.op == nodes.theirs.op || (adds_bias(nodes.ours) && adds_bias(nodes.theirs));
  const std::vector<TensorRef> our_tensors = stage_constants(here.sides.ours, nodes.ours);
  const std::vector<TensorRef> their_tensors = stage_constants(here.sides.theirs, nodes.theirs);
  if (!do_one_job || our_tensors.size() != their_tensors.size()) return;

  for (size_t i = 0; i < our_tensors.size(); ++i) {
    const Array& our_array = here.sides.ours.facts()[our_tensors[i]].value.value();
    const Array& their_array = here.sides.theirs.facts()[their_tensors[i]].value.value();
    const Shape shape = our_array.size() == 1 ? their_array.shape() : our_array.shape();
    const Weights ours(our_array, shape);
    const Weights theirs(their_array, shape);
    if (!same_numbers(ours, theirs)) explain_values(here, {ours, theirs}, {our_tensors[i], their_tensors[i]}, steps);
  }
}

bool same_stage(const Stage& a, const Stage& b) {
  return same_step(a.affine, b.affine) && !shifts_lie_apart(a.affine, b.affine);
}

// Unknown numbers count as the same. So where the stages have to be lined up first, x * w must not pass for x + b.
bool same_stage_and_kind(const Stage& a, const Stage& b) {
  const bool are_one_kind = a.affine.scales() == b.affine.scales() && a.affine.shifts() == b.affine.shifts();
  return are_one_kind && same_stage(a, b);
}

Both<Stages> without_common_ends(Stages ours, Stages theirs) {
  while (!ours.empty() && !theirs.empty() && same_stage_and_kind(ours.front(), theirs.front())) {
    ours = ours.subspan(1);
    theirs = theirs.subspan(1);
  }
  while (!ours.empty() && !theirs.empty() && same_stage_and_kind(ours.back(), theirs.back())) {
    ours = ours.first(ours.size() - 1);
    theirs = theirs.first(theirs.size() - 1);
  }
  return {ours, theirs};
}

bool has_moved_stage(const Focus& here, Which side) {
  return here.explanation.has_moved_stage[side].contains(term_ids(here.pair)[side]);
}

void explain_one_sided_stages(const Focus& here, Which side, Stages stages) {
  std::vector<NodeId> steps;
  for (const Stage& stage : stages) steps.push_back(stage.node);
  const Both<Steps> blamed = both_with(side, Steps(steps), here.all_steps()[opposite(side)]);

  const bool is_main_step = steps.front() == here.terms[side].steps.front();
  if (is_main_step && here.sides[side].graph()[steps.front()].family == Family::layer) {
    here.add(OneSidedBias{side}, blamed);
  } else {
    here.add(OtherSteps{.steps = both_with(side, steps, {})}, blamed);
  }
}

// Adds nothing if the two have different numbers of stages, and each has some that the other lacks.
void explain_stage_lists(const Focus& here, Stages ours, Stages theirs) {
  if (ours.size() == theirs.size()) {
    for (size_t i = 0; i < ours.size(); ++i) {
      if (!same_stage(ours[i], theirs[i])) explain_stage(here, ours[i], theirs[i]);
    }
    return;
  }

  const Both<Stages> rest = without_common_ends(ours, theirs);
  if (!rest.ours.empty() && !rest.theirs.empty()) return;
  const Which side = theirs_if(rest.ours.empty());
  if (!has_moved_stage(here, side)) explain_one_sided_stages(here, side, rest[side]);
}

}  // namespace

void explain_whole_map(const Focus& here) {
  explain_map(here, here.terms.ours.affine, here.terms.theirs.affine, here.all_steps());
}

void explain_stage(const Focus& here, const Stage& ours, const Stage& theirs) {
  const Both<Steps> steps = {{&ours.node, 1}, {&theirs.node, 1}};
  if (have_other_channels(ours.affine, theirs.affine)) return explain_channels(here, ours.affine, theirs.affine, steps);

  const size_t suspects_before = here.explanation.suspects.size();
  const Both<const Node&> nodes = {here.sides.ours.graph()[ours.node], here.sides.theirs.graph()[theirs.node]};
  if (nodes.ours.op == nodes.theirs.op) {
    const Settings settings = settings_of(nodes.ours.attributes, nodes.theirs.attributes, {"alpha", "beta", "epsilon"});
    if (!settings.empty()) here.add(OtherSettings{.settings = settings, .is_decisive = true}, steps);
  }
  explain_stage_constants(here, nodes, steps);
  if (here.explanation.suspects.size() > suspects_before) return;

  if (ours.affine.is_uniform() && theirs.affine.is_uniform()) {
    here.add(OtherSteps{.steps = {{ours.node}, {theirs.node}}}, steps);  // 1 - x against x - 1
  } else {
    explain_map(here, ours.affine, theirs.affine, steps);
  }
}

void explain_stages(const Focus& here) {
  const auto& [ours, theirs] = here.terms;
  if (ours.op == "PRelu") {
    return explain_stage(here, {ours.steps.front(), ours.affine}, {theirs.steps.front(), theirs.affine});
  }
  const size_t suspects_before = here.explanation.suspects.size();

  // If only one side has weights, it may have folded a factor before the layer into them, and nobody can check that.
  const bool only_one_has_weights =
      ours.is_layer() && lacks_weights(here.form(Which::ours), ours) != lacks_weights(here.form(Which::theirs), theirs);
  const bool may_be_folded = only_one_has_weights && ours.input_stages.size() != theirs.input_stages.size();
  if (!may_be_folded) explain_stage_lists(here, ours.input_stages, theirs.input_stages);
  explain_stage_lists(here, ours.stages, theirs.stages);

  const bool is_explained = here.explanation.suspects.size() > suspects_before || has_moved_stage(here, Which::ours) ||
                            has_moved_stage(here, Which::theirs);
  if (!is_explained) explain_whole_map(here);
}

}  // namespace mxviz::diff

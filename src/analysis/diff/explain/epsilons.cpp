// A BatchNorm with another epsilon. The normal form keeps only its scale, gamma / sqrt(variance + epsilon).
#include <cmath>

#include "analysis/diff/explain/focus.h"

namespace mxviz::diff {
namespace {

constexpr std::string_view kBatchNorm = "BatchNormalization";

double epsilon_of(const Node& batch_norm) { return *find_value<double>(batch_norm.attributes, "epsilon"); }

// The one with the least variance, where the epsilon matters most. A factor is NaN where it is not known.
size_t clearest_channel(const std::vector<double>& factors, const Array& variances) {
  size_t best = 0;
  for (size_t channel = 0; channel < factors.size(); ++channel) {
    const bool is_clearer = !std::isnan(factors[channel]) && variances.number(channel) < variances.number(best);
    if (is_clearer || std::isnan(factors[best])) best = channel;
  }
  return best;
}

// The epsilon that makes each channel's scale `factors` times what it is with `epsilon`.
std::optional<double> epsilon_behind(const std::vector<double>& factors, const Array& variances, double epsilon) {
  if (factors.size() < 2 || factors.size() != variances.size()) return std::nullopt;

  const auto fits = [&](double candidate) {
    constexpr double kTolerance = 1e-5;
    for (size_t channel = 0; channel < factors.size(); ++channel) {
      const double variance = variances.number(channel);
      const double predicted = std::sqrt((variance + epsilon) / (variance + candidate));
      if (!std::isnan(factors[channel]) && !close(predicted, factors[channel], kTolerance)) return false;
    }
    return true;
  };
  if (fits(0)) return 0;

  const size_t channel = clearest_channel(factors, variances);
  const double variance = variances.number(channel);
  const double estimate = (variance + epsilon) / (factors[channel] * factors[channel]) - variance;

  // People write 1e-5, not 1.00037e-5, so the fewest digits that fit are taken.
  constexpr int kMostDigits = 4;
  for (int digits = 1; digits <= kMostDigits && estimate > 0; ++digits) {
    const double unit = std::pow(10.0, std::floor(std::log10(estimate)) + 1 - digits);
    const double rounded = static_cast<float>(std::round(estimate / unit) * unit);
    if (fits(rounded)) return rounded;
  }
  return std::nullopt;
}

}  // namespace

// For terms that are the same in the normal form.
void explain_epsilons(const Focus& here) {
  const std::vector<Stage>& ours = here.terms.ours.stages;
  const std::vector<Stage>& theirs = here.terms.theirs.stages;
  if (ours.size() != theirs.size()) return;

  for (size_t i = 0; i < ours.size(); ++i) {
    const Node& a = here.sides.ours.graph()[ours[i].node];
    const Node& b = here.sides.theirs.graph()[theirs[i].node];
    if (a.op != kBatchNorm || b.op != kBatchNorm || epsilon_of(a) == epsilon_of(b)) continue;

    // With weights, the scales were found equal. Without, nobody can tell how little it matters.
    const Both<Steps> steps = {{&ours[i].node, 1}, {&theirs[i].node, 1}};
    if (ours[i].affine.is_known() && theirs[i].affine.is_known()) {
      const Both<double> epsilons = {epsilon_of(a), epsilon_of(b)};
      here.add(EdgeCase{.kind = EdgeCase::Kind::epsilon_within_rounding, .epsilons = epsilons}, steps);
    } else {
      const Settings settings = settings_of(a.attributes, b.attributes, {"epsilon"});
      here.add(OtherSettings{.settings = settings, .is_decisive = true}, steps);
    }
  }
}

// A port that takes 1e-5 for MXNet's 1e-3, and folds the BatchNorm, scales each filter by a factor close to 1.
std::optional<Suspect> folded_epsilon(const Focus& here, const std::vector<double>& factors) {
  constexpr size_t kVarianceInput = 4;
  const Side& model = here.sides.ours;
  for (const Stage& stage : here.terms.ours.stages) {
    const Node& step = model.graph()[stage.node];
    if (step.op != kBatchNorm || !stage.affine.is_known()) continue;
    const std::optional<Array>& variances = model.facts()[step.inputs[kVarianceInput]].value;
    if (!variances) continue;

    const double ours = epsilon_of(step);
    const std::optional<double> theirs = epsilon_behind(factors, *variances, ours);
    if (!theirs || close(*theirs, ours, tolerance_of(DType::float32))) continue;

    const Setting setting{"epsilon", {Attribute("epsilon", ours), Attribute("epsilon", *theirs)}};
    return here.suspect(OtherSettings{.settings = {setting}, .is_decisive = true, .is_folded_in_other = true},
                        {{&stage.node, 1}, here.main_steps().theirs});
  }
  return std::nullopt;
}

}  // namespace mxviz::diff

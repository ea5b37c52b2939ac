#include "analysis/diff/trial/experiment.h"

#include <algorithm>
#include <cmath>

namespace mxviz::diff {
namespace {

constexpr double kAgreement = 1e-4;
constexpr double kAgreementInHalves = 1e-2;
constexpr double kAboveNoise = 8;

// Relative to the largest element. None when no element says anything.
std::optional<double> deviation_of(const Array& a, const Array& b, bool counts_overflow) {
  if (a.size() != b.size()) return kInfinity;
  if (a.size() == 0) return std::nullopt;
  const bool are_whole = !is_float(a.dtype()) && !is_float(b.dtype());
  if (are_whole && a.integers() == b.integers()) return 0;
  const std::vector<double> first = a.numbers();
  const std::vector<double> second = b.numbers();
  double largest = -1;
  double furthest = 0;
  for (size_t i = 0; i < first.size(); ++i) {
    if (std::isfinite(first[i]) && std::isfinite(second[i])) {
      largest = std::max({largest, std::abs(first[i]), std::abs(second[i])});
      furthest = std::max(furthest, std::abs(first[i] - second[i]));
    } else if (counts_overflow && !close(first[i], second[i], 0)) {
      return kInfinity;
    }
  }
  if (largest < 0) return std::nullopt;
  // Results that are all but zero are what is left when terms cancel.
  constexpr double kSmallestScale = 1e-6;
  const double deviation = furthest / std::max(largest, kSmallestScale);
  return are_whole ? std::max(deviation, std::numeric_limits<double>::min()) : deviation;
}

}  // namespace

Experiment::Experiment(const Run::Setup& setup, bool has_halves, bool checks_noise)
    : setup_(setup), agreement_(has_halves ? kAgreementInHalves : kAgreement), checks_noise_(checks_noise) {}

Run& Experiment::run(int shaking) {
  Run::Setup setup = setup_;
  setup.shaking = shaking;
  const auto [run, is_new] = runs_.try_emplace(shaking, setup);
  if (is_new && setup.region.is_whole) run->second.compute_all();
  return run->second;
}

double Experiment::steps_spent() const {
  double steps = 0;
  for (const auto& [shaking, run] : runs_) steps += run.steps_spent();
  return steps;
}

std::optional<double> Experiment::noise_at(TensorRef ours, TensorRef theirs) {
  double noise = 0;
  for (const int shaking : {1, -1}) {
    for (const auto& [which, tensor] : {std::pair(kModel, ours), std::pair(kOther, theirs)}) {
      const Array* const moved = run(shaking).value(which, tensor);
      if (!moved) return std::nullopt;
      noise = std::max(noise, deviation_of(*run(0).value(which, tensor), *moved, setup_.draw.is_ordinary).value_or(0));
    }
  }
  return noise;
}

Observation Experiment::observe(TensorRef ours, TensorRef theirs, bool as_outputs) {
  using Kind = Observation::Kind;
  const Array* const a = run(0).value(kModel, ours);
  const Array* const b = a ? run(0).value(kOther, theirs) : nullptr;
  if (!a || !b) return {};
  if (as_outputs && a->dtype() != b->dtype()) return {Kind::differ, kInfinity};
  if (a->size() != b->size() || (as_outputs && a->dims() != b->dims())) {
    // Two windows may fit the whole alike, and a piece of it not.
    const auto count = [&](size_t which, TensorRef tensor) {
      const Side& side = setup_.anchors.side(which);
      return side.true_facts()[tensor].shape.elements();
    };
    const bool is_cropped = run(0).is_cropped(kModel, ours) || run(0).is_cropped(kOther, theirs);
    if (is_cropped && !surely_different(count(kModel, ours), count(kOther, theirs))) return {};
    return {Kind::differ, kInfinity};
  }
  const std::optional<double> deviation = deviation_of(*a, *b, setup_.draw.is_ordinary);
  if (!deviation) return {};
  const double agreement = is_float(a->dtype()) || is_float(b->dtype()) ? agreement_ : 0;
  if (*deviation <= agreement) return {Kind::agree, *deviation};
  const std::optional<double> noise = checks_noise_ ? noise_at(ours, theirs) : 0;
  if (!noise || *deviation <= kAboveNoise * *noise) return {};
  return {Kind::differ, *deviation};
}

}  // namespace mxviz::diff

#include "analysis/diff/trial/experiment.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace mxviz::diff {
namespace {

// The largest difference, relative to the largest element. None when no element is finite on both sides.
std::optional<double> deviation_of(const Array& a, const Array& b, bool counts_overflow) {
  if (a.size() != b.size()) return kInfinity;
  if (a.size() == 0) return std::nullopt;
  const bool are_integers = !is_float(a.dtype()) && !is_float(b.dtype());
  if (are_integers && a.integers() == b.integers()) return 0;

  const std::vector<double> first = a.numbers();
  const std::vector<double> second = b.numbers();
  double largest_element = -1;
  double largest_difference = 0;
  for (size_t i = 0; i < first.size(); ++i) {
    if (std::isfinite(first[i]) && std::isfinite(second[i])) {
      largest_element = std::max({largest_element, std::abs(first[i]), std::abs(second[i])});
      largest_difference = std::max(largest_difference, std::abs(first[i] - second[i]));
    } else if (counts_overflow && !close(first[i], second[i], 0)) {
      return kInfinity;
    }
  }
  if (largest_element < 0) return std::nullopt;

  // 1e-9 is not far from 2e-9: both are what rounding leaves when large numbers cancel.
  constexpr double kSmallestScale = 1e-6;
  const double deviation = largest_difference / std::max(largest_element, kSmallestScale);
  // 2^60 and 2^60 + 1 are one double, but they differ.
  return are_integers ? std::max(deviation, std::numeric_limits<double>::min()) : deviation;
}

// The largest deviation at which two results agree.
double agreement_of(const Array& a, const Array& b, bool has_halves) {
  if (!is_float(a.dtype()) && !is_float(b.dtype())) return 0;
  return has_halves ? 1e-2 : 1e-4;
}

}  // namespace

Experiment::Experiment(const Run::Setup& setup, bool checks_noise) : setup_(setup), checks_noise_(checks_noise) {}

Run& Experiment::run(int shaking) {
  Run::Setup setup = setup_;
  setup.shaking = shaking;
  const auto [entry, is_new] = runs_.try_emplace(shaking, setup);
  if (is_new && setup.region.is_whole) entry->second.compute_all();
  return entry->second;
}

double Experiment::work_done() const {
  double work = 0;
  for (const auto& [shaking, each] : runs_) work += each.work_done();
  return work;
}

// How far shaking moves either tensor.
std::optional<double> Experiment::noise_at(Both<TensorRef> tensors) {
  double noise = 0;
  for (const int shaking : {1, -1}) {
    for (const Which side : kBothSides) {
      const Array* const moved = run(shaking).value(side, tensors[side]);
      if (!moved) return std::nullopt;
      const Array& unmoved = *run().value(side, tensors[side]);
      noise = std::max(noise, deviation_of(unmoved, *moved, setup_.sampling.is_ordinary).value_or(0));
    }
  }
  return noise;
}

// Two windows may give one shape on the whole, and two on a piece of it.
bool Experiment::may_differ_by_crop(Both<TensorRef> tensors) {
  const bool is_cropped =
      run().is_cropped(Which::ours, tensors.ours) || run().is_cropped(Which::theirs, tensors.theirs);
  if (!is_cropped) return false;
  const auto& [model, other] = setup_.tensors.models.sides;
  return !surely_different(model.true_facts()[tensors.ours].shape.elements(),
                           other.true_facts()[tensors.theirs].shape.elements());
}

Observation Experiment::observe(Both<TensorRef> tensors, bool as_outputs) {
  constexpr double kTimesNoise = 8;
  constexpr Observation kFailed;
  constexpr Observation kOtherShapeOrType{Observation::Kind::differ, kInfinity};

  const Array* const ours = run().value(Which::ours, tensors.ours);
  if (!ours) return kFailed;
  const Array* const theirs = run().value(Which::theirs, tensors.theirs);
  if (!theirs) return kFailed;

  if (as_outputs && ours->dtype() != theirs->dtype()) return kOtherShapeOrType;
  const bool has_other_shape = as_outputs ? ours->dims() != theirs->dims() : ours->size() != theirs->size();
  if (has_other_shape) return may_differ_by_crop(tensors) ? kFailed : kOtherShapeOrType;

  const std::optional<double> deviation = deviation_of(*ours, *theirs, setup_.sampling.is_ordinary);
  if (!deviation) return kFailed;
  const double agreement = agreement_of(*ours, *theirs, setup_.tensors.models.comparer.has_halves);
  if (*deviation <= agreement) return {Observation::Kind::agree, *deviation};

  const std::optional<double> noise = checks_noise_ ? noise_at(tensors) : 0;
  if (!noise || *deviation <= kTimesNoise * *noise) return kFailed;
  return {Observation::Kind::differ, *deviation};
}

}  // namespace mxviz::diff

#include "analysis/diff/trial/sampling.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

namespace mxviz::diff {
namespace {

constexpr Sampling kUsualSamplings[] = {
    {Sampling::Kind::anywhere, {-2, 2}},
    {Sampling::Kind::anywhere, {0.1, 1.5}},  // for logarithms
    {Sampling::Kind::halves, {-12, 12}, false},
    {Sampling::Kind::anywhere, {-1.5, -0.1}},   // for what a maximum would hide
    {Sampling::Kind::anywhere, {-0.02, 0.02}},  // for an epsilon
    {Sampling::Kind::wholes, {0, 2}},
};

// The same numbers with every standard library, which its distributions do not promise.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed * 0x9E3779B97F4A7C15U) {}

  double fraction() { return std::ldexp(static_cast<double>(engine_() >> 11), -53); }
  size_t below(size_t count) { return static_cast<size_t>(fraction() * static_cast<double>(count)); }

 private:
  // Knuth's constants. A Mersenne twister takes longer to start than a small tensor takes to fill.
  std::linear_congruential_engine<uint64_t, 6364136223846793005U, 1442695040888963407U, 0> engine_;
};

// Where nothing is negative, -2 to 2 becomes 0 to 2, and -1.5 to -0.1 becomes 0 to 1.4.
Range moved_into(Range wanted, const Range& possible) {
  const double width = wanted.high - wanted.low;
  if (wanted.high <= possible.low) wanted = {possible.low, possible.low + width};
  if (wanted.low >= possible.high) wanted = {possible.high - width, possible.high};
  return {std::max(wanted.low, possible.low), std::min(wanted.high, possible.high)};
}

double random_element(Sampling::Kind kind, DType dtype, const Range& range, size_t index, Random& random) {
  constexpr double kIntegerSpread = 4;
  constexpr double kOffsets[] = {1, 0, -1, 2, 0.25};  // from a constant
  constexpr size_t kSureOffsets = 2;                  // even a tiny tensor gets these

  const double value = std::lerp(range.low, range.high, random.fraction());
  if (dtype == DType::boolean) return static_cast<double>(random.below(2));
  if (kind == Sampling::Kind::near_constant) {
    const size_t choice = index < kSureOffsets ? index : random.below(std::size(kOffsets));
    return value + kOffsets[choice];
  }
  if (kind == Sampling::Kind::wholes) return std::floor(value);
  if (!is_float(dtype)) return std::floor(value * kIntegerSpread);
  if (kind == Sampling::Kind::halves) return std::round(2 * value) / 2;
  return value;
}

}  // namespace

std::vector<Sampling> samplings_for(const std::vector<double>& constants) {
  constexpr size_t kMostConstants = 4;

  // The largest are the furthest from what the usual samplings reach.
  const std::set<double> distinct(constants.begin(), constants.end());
  std::vector<double> largest(distinct.begin(), distinct.end());
  std::ranges::sort(largest, std::greater(), [](double number) { return std::abs(number); });
  largest.resize(std::min(largest.size(), kMostConstants));

  std::vector<Sampling> samplings(std::begin(kUsualSamplings), std::end(kUsualSamplings));
  for (const double constant : largest) {
    samplings.push_back({.kind = Sampling::Kind::near_constant, .range = {constant, constant}, .is_ordinary = false});
  }
  for (size_t i = 0; i < samplings.size(); ++i) samplings[i].seed = i;
  return samplings;
}

Array random_array(const Sampling& sampling, DType dtype, const Ints& dims, const Range& possible, uint64_t seed) {
  Random random(seed << 8 | sampling.seed);
  const Range range = moved_into(sampling.range, possible);
  std::vector<double> values(Shape(dims).elements().number());
  for (size_t i = 0; i < values.size(); ++i) {
    const double value = random_element(sampling.kind, dtype, range, i, random);
    values[i] = std::clamp(value, possible.low, possible.high);
  }
  return Array::of_numbers(dtype, dims, values);
}

Array shaken(const Array& array, int direction, uint64_t seed) {
  if (!is_float(array.dtype())) return array;

  const double change = direction * tolerance_of(array.dtype()) / 2;
  Random random(seed);
  std::vector<double> values = array.numbers();
  for (double& value : values) {
    const bool is_exact = 2 * value == std::round(2 * value);  // every runtime gets 3 / 2 right
    if (is_exact) continue;
    const bool goes_along = random.below(2) == 0;
    value *= 1 + (goes_along ? change : -change);
  }
  return Array::of_numbers(array.dtype(), array.dims(), values);
}

}  // namespace mxviz::diff

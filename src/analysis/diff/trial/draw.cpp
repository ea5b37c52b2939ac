#include "analysis/diff/trial/draw.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

namespace mxviz::diff {
namespace {

using Kind = Draw::Kind;

// Each sign alone is for logarithms, and for what a maximum would hide. Tiny numbers show an epsilon.
constexpr Draw kDraws[] = {{Kind::anywhere, {-2, 2}},        {Kind::anywhere, {0.1, 1.5}},
                           {Kind::halves, {-12, 12}, false}, {Kind::anywhere, {-1.5, -0.1}},
                           {Kind::anywhere, {-0.02, 0.02}},  {Kind::wholes, {0, 2}}};

class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed * 0x9E3779B97F4A7C15U) {}
  double fraction() { return std::ldexp(static_cast<double>(engine_() >> 11), -53); }
  size_t below(size_t count) { return static_cast<size_t>(fraction() * static_cast<double>(count)); }

 private:
  // Knuth's constants. A Mersenne twister takes longer to start than a small tensor takes to fill.
  std::linear_congruential_engine<uint64_t, 6364136223846793005U, 1442695040888963407U, 0> engine_;
};

Range moved_into(Range wanted, const Range& possible) {
  const double width = wanted.high - wanted.low;
  if (wanted.high <= possible.low) wanted = {possible.low, possible.low + width};
  if (wanted.low >= possible.high) wanted = {possible.high - width, possible.high};
  return {std::max(wanted.low, possible.low), std::min(wanted.high, possible.high)};
}

}  // namespace

std::vector<Draw> draws_for(const std::vector<double>& landmarks) {
  constexpr size_t kMostLandmarks = 4;
  std::vector<Draw> draws(std::begin(kDraws), std::end(kDraws));
  // The largest are the furthest from what the other draws reach.
  const std::set<double> distinct(landmarks.begin(), landmarks.end());
  std::vector<double> by_size(distinct.begin(), distinct.end());
  std::ranges::sort(by_size, std::greater(), [](double number) { return std::abs(number); });
  by_size.resize(std::min(by_size.size(), kMostLandmarks));
  for (const double landmark : by_size) draws.push_back({Kind::landmark, {landmark, landmark}, false});
  for (size_t i = 0; i < draws.size(); ++i) draws[i].seed = i;
  return draws;
}

Array drawn(const Draw& draw, DType dtype, const Ints& dims, const Range& possible, uint64_t seed) {
  constexpr double kIntegerSpread = 4;
  constexpr double kAroundLandmark[] = {1, 0, -1, 2, 0.25};
  Dice dice(seed << 8 | draw.seed);
  const Range range = moved_into(draw.range, possible);
  std::vector<double> values(Shape(dims).elements().number());
  for (size_t i = 0; i < values.size(); ++i) {
    double& value = values[i];
    value = std::lerp(range.low, range.high, dice.fraction());
    if (dtype == DType::boolean) {
      value = static_cast<double>(dice.below(2));
    } else if (draw.kind == Kind::landmark) {
      value += kAroundLandmark[i < 2 ? i : dice.below(std::size(kAroundLandmark))];
    } else if (draw.kind == Kind::wholes) {
      value = std::floor(value);
    } else if (!is_float(dtype)) {
      value = std::floor(value * kIntegerSpread);
    } else if (draw.kind == Kind::halves) {
      value = std::round(2 * value) / 2;
    }
    value = std::clamp(value, possible.low, possible.high);
  }
  return Array::of_numbers(dtype, dims, values);
}

Array shaken(const Array& array, int direction, uint64_t seed) {
  if (!is_float(array.dtype())) return array;
  const double step = direction * tolerance_of(array.dtype()) / 2;
  Dice dice(seed);
  std::vector<double> values = array.numbers();
  for (double& value : values) {
    const bool is_exact = 2 * value == std::round(2 * value);  // every runtime gets 3 / 2 right
    if (!is_exact) value *= 1 + (dice.below(2) == 0 ? step : -step);
  }
  return Array::of_numbers(array.dtype(), array.dims(), values);
}

}  // namespace mxviz::diff

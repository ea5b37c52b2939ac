#include "analysis/diff/form/affine.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "analysis/diff/form/view.h"

namespace mxviz::diff {
namespace {

constexpr int64_t kMostChannels = int64_t{1} << 16;
constexpr double kLargestOrdinary = 100;  // the rounding of numbers up to this size does not matter beside a result

struct AxisRange {
  int64_t begin;
  int64_t end;
};

// From the first axis whose size is not 1 to the last: axes 1 to 3 of 1×3×1×5×1.
AxisRange varying_axes(const Shape& shape) {
  int64_t begin = 0;
  int64_t end = shape.rank();
  while (begin < end && shape[begin] == 1) ++begin;
  while (begin < end && shape[end - 1] == 1) --end;
  return {begin, end};
}

void keep_one_if_all_equal(PerChannel& values) {
  const bool all_equal = std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
  if (all_equal && !values.empty()) values.erase(values.begin() + 1, values.end());
}

// Unknown if either is.
template <typename Operation>
PerChannel channelwise(const PerChannel& a, const PerChannel& b, Operation operation) {
  if (a.empty() || b.empty()) return {};

  PerChannel result(std::max(a.size(), b.size()));
  for (size_t i = 0; i < result.size(); ++i) result[i] = operation(at(a, i), at(b, i));
  return result;
}

// For maps that cut the elements into channels in two ways. Walks the elements until both patterns repeat:
//   a: 2 channels of 2 elements   0 0 1 1
//   b: 4 channels of 1 element    0 1 2 3    asks for (0, 0), (0, 1), (1, 2) and (1, 3)
// False if that would take too long.
template <typename Test>
bool holds_over_cycle(const Affine& a, const Affine& b, Test test) {
  constexpr int64_t kLongestRun = int64_t{1} << 12;
  constexpr int64_t kLongestCycle = int64_t{1} << 22;
  if (!a.inner.is_number() || !b.inner.is_number()) return false;

  const int64_t unit = std::gcd(a.inner.number(), b.inner.number());
  if (unit == 0 || std::max(a.inner.number(), b.inner.number()) / unit > kLongestRun) return false;

  const size_t a_run = a.inner.number() / unit;
  const size_t b_run = b.inner.number() / unit;
  const size_t cycle = std::lcm(a_run * a.channels, b_run * b.channels);
  if (std::cmp_greater(cycle, kLongestCycle)) return false;

  for (size_t i = 0; i < cycle; ++i) {
    if (!test(i / a_run % a.channels, i / b_run % b.channels)) return false;
  }
  return true;
}

// Whether `test(channel of a, channel of b)` holds for every element. `part` is the scale or the shift.
template <typename Test>
bool holds_for_all_channels(const Affine& a, const Affine& b, PerChannel Affine::* part, Test test) {
  const size_t a_size = (a.*part).size();
  const size_t b_size = (b.*part).size();
  const bool channels_line_up = a_size == 1 || b_size == 1 || a.same_channels(b);
  if (!channels_line_up) return holds_over_cycle(a, b, test);

  for (size_t i = 0; i < std::max(a_size, b_size); ++i) {
    if (!test(i, i)) return false;
  }
  return true;
}

}  // namespace

Affine Affine::uniform(double scale, double shift, DType dtype) {
  return Affine{.scale = {scale}, .shift = {shift}, .tolerance = tolerance_of(dtype)}.compacted();
}

std::optional<Affine> Affine::along(const Shape& constant, const Shape& whole, DType dtype) {
  const auto [begin, end] = varying_axes(with_leading_ones(constant, whole.rank()));
  if (begin == end) return uniform(1, 0, dtype);

  const auto channels = whole.slice(begin, end).elements().maybe_number();
  if (!channels || *channels < 1 || *channels > kMostChannels) return std::nullopt;
  return Affine{.inner = whole.from(end).elements(),
                .channels = static_cast<size_t>(*channels),
                .tolerance = tolerance_of(dtype)};
}

bool Affine::scales() const {
  return scale.empty() || std::ranges::any_of(scale, [](double factor) { return factor != 1; });
}

bool Affine::shifts() const {
  return shift.empty() || std::ranges::any_of(shift, [](double summand) { return summand != 0; });
}

bool Affine::cancels() const {
  const Affine identity{.tolerance = tolerance};
  if (!is_known() || loses_digits()) return false;
  return same_affine(*this, identity) && !shifts_lie_apart(*this, identity);
}

bool Affine::loses_digits() const {
  constexpr double kLastPlacesInTolerance = 16;
  return !summand_size.empty() && std::ranges::max(summand_size) > kLastPlacesInTolerance * kLargestOrdinary;
}

Affine Affine::compacted() && {
  keep_one_if_all_equal(scale);
  keep_one_if_all_equal(shift);

  const bool summand_size_is_unset = summand_size.size() == 1 && summand_size[0] == 0;
  if (summand_size_is_unset) {
    summand_size = shift;
    for (double& size : summand_size) size = std::abs(size);
  }
  if (shift.size() == 1) summand_size = {std::ranges::max(summand_size)};

  if (scale.size() == 1 && shift.size() == 1) {
    inner = 1;
    channels = 1;
  }
  return std::move(*this);
}

Affine Affine::then(const Affine& next) const {
  const Affine& wider = next.channels > channels ? next : *this;
  Affine both{.inner = wider.inner,
              .channels = wider.channels,
              .scale = channelwise(scale, next.scale, std::multiplies()),
              .shift = next.shift,
              .summand_size = next.summand_size,
              .tolerance = std::max(tolerance, next.tolerance)};
  if (!shifts()) return both;  // 0 times an unknown scale is still 0

  const auto times_size_of = [](double size, double factor) { return size * std::abs(factor); };
  const PerChannel scaled_shift = channelwise(shift, next.scale, std::multiplies());
  const PerChannel scaled_size = channelwise(summand_size, next.scale, times_size_of);
  both.shift = channelwise(scaled_shift, next.shift, std::plus());
  both.summand_size = channelwise(scaled_size, next.summand_size, std::plus());
  return both;
}

PerChannel by_channel(const Array& constant, const Shape& shape, const Shape& whole) {
  if (constant.size() == 1) return {constant.number(0)};

  const Shape own = with_leading_ones(shape, whole.rank());
  const auto [begin, end] = varying_axes(own);
  PerChannel values(whole.slice(begin, end).elements().number());
  if (values.size() == constant.size()) return constant.numbers();

  // The constant is repeated along an axis in the middle.
  for (size_t channel = 0; channel < values.size(); ++channel) {
    size_t rest = channel;
    size_t index = 0;
    size_t stride = 1;
    for (int64_t axis = end - 1; axis >= begin; --axis) {
      const size_t size = whole[axis].number();
      const size_t own_size = own[axis].number();
      index += rest % size % own_size * stride;
      rest /= size;
      stride *= own_size;
    }
    values[channel] = constant.number(index);
  }
  return values;
}

bool same_scale(const Affine& a, const Affine& b) {
  if (a.scale.empty() || b.scale.empty()) return a.channels == 1 || b.channels == 1 || a.same_channels(b);

  const double tolerance = shared_tolerance(a.tolerance, b.tolerance);
  const auto are_close = [&](size_t i, size_t j) { return close(at(a.scale, i), at(b.scale, j), tolerance); };
  return holds_for_all_channels(a, b, &Affine::scale, are_close);
}

bool same_shift(const Affine& a, const Affine& b) {
  // Summands beyond this size allow no larger error. Otherwise a summand of 1e7 would hide a bias of 5.
  constexpr double kLargestSummand = 1e4;
  if (a.shift.empty() || b.shift.empty()) return true;

  const double tolerance = shared_tolerance(a.tolerance, b.tolerance);
  const auto are_close = [&](size_t i, size_t j) {
    const double first = at(a.shift, i);
    const double second = at(b.shift, j);
    if (std::abs(first - second) > tolerance * kLargestSummand) return false;
    return close(first, second, tolerance, std::max(at(a.summand_size, i), at(b.summand_size, j)));
  };
  return holds_for_all_channels(a, b, &Affine::shift, are_close);
}

bool shifts_lie_apart(const Affine& a, const Affine& b) {
  if (a.shift.empty() || b.shift.empty()) return false;

  const double furthest = kLargestOrdinary * shared_tolerance(a.tolerance, b.tolerance);
  const auto are_near = [&](size_t i, size_t j) {
    const double first = at(a.shift, i);
    const double second = at(b.shift, j);
    return close(first, second, 0) || std::abs(first - second) <= furthest;
  };
  return !holds_for_all_channels(a, b, &Affine::shift, are_near);
}

}  // namespace mxviz::diff

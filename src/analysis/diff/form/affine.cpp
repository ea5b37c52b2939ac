#include "analysis/diff/form/affine.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace mxviz::diff {
namespace {

constexpr int64_t kMostChannels = int64_t{1} << 16;
constexpr int64_t kLongestCycle = int64_t{1} << 22;
constexpr int64_t kLongestRun = int64_t{1} << 12;
constexpr double kLargestExcuse = 1e4;  // larger summands excuse no more, or 1e7 would hide a bias of 5
constexpr double kOrdinary = 100;       // the largest number whose rounding is taken not to matter beside a result

Shape padded_to(const Shape& shape, int64_t rank) { return Shape::of_rank(rank - shape.rank(), 1) + shape; }

// The axes from the first to the last whose size is not 1.
std::pair<int64_t, int64_t> varying_axes(const Shape& shape) {
  int64_t begin = 0, end = shape.rank();
  while (begin < end && shape[begin] == 1) ++begin;
  while (begin < end && shape[end - 1] == 1) --end;
  return {begin, end};
}

void shorten(PerChannel& values) {
  if (std::ranges::adjacent_find(values, std::not_equal_to()) == values.end() && !values.empty()) {
    values.erase(values.begin() + 1, values.end());
  }
}

template <typename Step>
PerChannel combined(const PerChannel& a, const PerChannel& b, Step step) {
  if (a.empty() || b.empty()) return {};
  PerChannel result(std::max(a.size(), b.size()));
  for (size_t i = 0; i < result.size(); ++i) result[i] = step(at(a, i), at(b, i));
  return result;
}

// Whether `same` holds for every two channels that meet in an element.
template <typename Same>
bool all_channels(const Affine& a, size_t a_size, const Affine& b, size_t b_size, Same same) {
  if (a_size == 1 || b_size == 1 || a.same_channels(b)) {
    for (size_t i = 0; i < std::max(a_size, b_size); ++i) {
      if (!same(i, i)) return false;
    }
    return true;
  }
  if (!a.inner.is_number() || !b.inner.is_number()) return false;
  const int64_t unit = std::gcd(a.inner.number(), b.inner.number());
  if (unit == 0 || std::max(a.inner.number(), b.inner.number()) / unit > kLongestRun) return false;
  const size_t a_run = a.inner.number() / unit, b_run = b.inner.number() / unit;
  const size_t cycle = std::lcm(a_run * a.channels, b_run * b.channels);
  if (std::cmp_greater(cycle, kLongestCycle)) return false;
  for (size_t i = 0; i < cycle; ++i) {
    if (!same(i / a_run % a.channels, i / b_run % b.channels)) return false;
  }
  return true;
}

double shared_tolerance(const Affine& a, const Affine& b) {
  return a.tolerance == 0 || b.tolerance == 0 ? 0 : std::max(a.tolerance, b.tolerance);
}

}  // namespace

double tolerance_of(DType dtype) {
  if (dtype == DType::float16) return 2e-3;
  if (dtype == DType::bfloat16) return 1.6e-2;
  return is_float(dtype) ? 1e-6 : 0;  // float64 too: attributes and scalars pass through float32
}

bool close(double a, double b, double tolerance, double bulk) {
  if (a == b) return true;
  if (!std::isfinite(a) || !std::isfinite(b)) return std::isnan(a) && std::isnan(b);
  return std::abs(a - b) <= tolerance * std::max({std::abs(a), std::abs(b), bulk});
}

Affine Affine::uniform(double scale, double shift, DType dtype) {
  return Affine{.scale = {scale}, .shift = {shift}, .tolerance = tolerance_of(dtype)}.tidied();
}

std::optional<Affine> Affine::along(const Shape& constant, const Shape& whole, DType dtype) {
  const auto [begin, end] = varying_axes(padded_to(constant, whole.rank()));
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
  return is_known() && !loses_digits() && same_affine(*this, identity);
}

bool Affine::loses_digits() const {
  constexpr double kUnitsInTolerance = 16;
  return !bulk.empty() && std::ranges::max(bulk) > kUnitsInTolerance * kOrdinary;
}

Affine Affine::tidied() && {
  shorten(scale);
  shorten(shift);
  if (bulk.size() == 1 && bulk[0] == 0) bulk = combined(shift, {0}, [](double x, double) { return std::abs(x); });
  if (shift.size() == 1) bulk = {std::ranges::max(bulk)};
  if (scale.size() == 1 && shift.size() == 1) inner = 1, channels = 1;
  return std::move(*this);
}

Affine Affine::then(const Affine& next) const {
  const Affine& wider = next.channels > channels ? next : *this;
  const auto grown = [](double size, double factor) { return size * std::abs(factor); };
  const bool shifted = shifts();  // 0 times an unknown scale is still 0
  return {
      .inner = wider.inner,
      .channels = wider.channels,
      .scale = combined(scale, next.scale, std::multiplies()),
      .shift = shifted ? combined(combined(shift, next.scale, std::multiplies()), next.shift, std::plus()) : next.shift,
      .bulk = shifted ? combined(combined(bulk, next.scale, grown), next.bulk, std::plus()) : next.bulk,
      .tolerance = std::max(tolerance, next.tolerance)};
}

PerChannel spread(const Array& constant, const Shape& shape, const Shape& whole) {
  if (constant.size() == 1) return {constant.number(0)};
  const Shape own = padded_to(shape, whole.rank());
  const auto [begin, end] = varying_axes(own);
  PerChannel values(whole.slice(begin, end).elements().number());
  if (values.size() == constant.size()) return constant.numbers();
  for (size_t channel = 0; channel < values.size(); ++channel) {
    size_t rest = channel, index = 0, stride = 1;
    for (int64_t axis = end - 1; axis >= begin; --axis) {
      const size_t size = whole[axis].number(), own_size = own[axis].number();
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
  const double tolerance = shared_tolerance(a, b);
  return all_channels(a, a.scale.size(), b, b.scale.size(),
                      [&](size_t i, size_t j) { return close(at(a.scale, i), at(b.scale, j), tolerance); });
}

bool same_shift(const Affine& a, const Affine& b) {
  if (a.shift.empty() || b.shift.empty()) return true;
  const double tolerance = shared_tolerance(a, b);
  return all_channels(a, a.shift.size(), b, b.shift.size(), [&](size_t i, size_t j) {
    const bool is_far = std::abs(at(a.shift, i) - at(b.shift, j)) > tolerance * kLargestExcuse;
    return !is_far && close(at(a.shift, i), at(b.shift, j), tolerance, std::max(at(a.bulk, i), at(b.bulk, j)));
  });
}

bool shifts_lie_apart(const Affine& a, const Affine& b) {
  if (a.shift.empty() || b.shift.empty()) return false;
  const double furthest = kOrdinary * shared_tolerance(a, b);
  return !all_channels(a, a.shift.size(), b, b.shift.size(), [&](size_t i, size_t j) {
    return close(at(a.shift, i), at(b.shift, j), 0) || std::abs(at(a.shift, i) - at(b.shift, j)) <= furthest;
  });
}

}  // namespace mxviz::diff

#include "analysis/diff/explain/diagnosis.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace mxviz::diff {
namespace {

using Pattern = Diagnosis::Pattern;

// Each of these ends at the first element that does not fit, so a wrong guess costs next to nothing.
template <typename Place>
bool is_rearranged(const Weights& a, const Weights& b, Place place_in_a) {
  const Closeness same(a, b);
  for (size_t i = 0; i < a.size(); ++i) {
    if (!same(a[place_in_a(i)], b[i])) return false;
  }
  return true;
}

// The elements as blocks × rows × columns × rest, where the rows are `axis`.
struct Plane {
  size_t rows, columns, rest;
};
Plane plane_at(const Weights& weights, size_t axis) {
  const Ints& dims = weights.dims();
  return {static_cast<size_t>(dims[axis]), static_cast<size_t>(dims[axis + 1]),
          static_cast<size_t>(Shape(dims).from(static_cast<int64_t>(axis) + 2).elements().number())};
}

bool is_transposed(const Weights& a, const Weights& b, size_t axis) {
  const Plane plane = plane_at(a, axis);
  const size_t area = plane.rows * plane.columns;
  return is_rearranged(a, b, [&](size_t i) {
    const size_t cell = i / plane.rest % area;
    return (i / plane.rest - cell + cell % plane.rows * plane.columns + cell / plane.rows) * plane.rest +
           i % plane.rest;
  });
}

// The factor of each of `count` runs of `inner` elements, if that is all the difference.
std::optional<std::vector<double>> factors_along(const Weights& a, const Weights& b, size_t count, size_t inner) {
  const Closeness same(a, b);
  std::vector<double> factors(count, NAN);
  for (size_t i = 0; i < a.size(); ++i) {
    double& factor = factors[i / inner % count];
    if (std::isnan(factor) && a[i] != 0) factor = b[i] / a[i];
    if (!same(std::isnan(factor) ? 0 : a[i] * factor, b[i])) return std::nullopt;
  }
  const bool has_any = std::ranges::any_of(factors, [](double factor) { return !std::isnan(factor); });
  return has_any ? std::optional(factors) : std::nullopt;
}

bool find_factors(const Weights& a, const Weights& b, Diagnosis& diagnosis) {
  std::optional<std::vector<double>> factors = factors_along(a, b, 1, 1);
  for (size_t axis = 0; !factors && axis < 2 && a.dims().size() >= 2; ++axis) {
    const Plane plane = plane_at(a, 0);
    const size_t count = axis == 0 ? plane.rows : plane.columns;
    if (count < a.size()) factors = factors_along(a, b, count, plane.rest * (axis == 0 ? plane.columns : 1));
    diagnosis.axis = axis;
  }
  if (factors) diagnosis.factors = std::move(*factors);
  return factors.has_value();
}

std::string gate_order(const Weights& a, const Weights& b, std::string_view gates) {
  if (gates.empty() || a.dims().size() != 3) return {};
  const size_t block = a.size() / a.dims()[0] / gates.size();
  const Closeness same(a, b);
  std::string order;
  for (size_t theirs = 0; theirs < gates.size(); ++theirs) {
    for (size_t ours = 0; ours < gates.size() && order.size() == theirs; ++ours) {
      size_t i = 0;
      while (i < block && same(a[ours * block + i], b[theirs * block + i])) ++i;
      if (i == block) order += gates[ours];
    }
  }
  return order != gates && std::ranges::is_permutation(order, gates) ? order : "";
}

Pattern rearrangement(const Weights& a, const Weights& b, size_t& axis) {
  const size_t rank = a.dims().size();
  for (axis = 0; axis + 1 < rank; ++axis) {
    if (is_transposed(a, b, axis)) return Pattern::transposed;
  }
  axis = 0;
  if (rank < 3) return Pattern::none;
  const Plane plane = plane_at(a, 0);
  const auto flipped = [&](size_t i) { return i - i % plane.rest + plane.rest - 1 - i % plane.rest; };
  if (is_rearranged(a, b, flipped)) return Pattern::flipped;
  const auto reversed = [&](size_t i) {
    const size_t column = i / plane.rest % plane.columns;
    return i - column * plane.rest + (plane.columns - 1 - column) * plane.rest;
  };
  return is_rearranged(a, b, reversed) ? Pattern::reversed : Pattern::none;
}

bool is_rounded_to_half(const Weights& a, const Weights& b) {
  for (size_t i = 0; i < a.size(); ++i) {
    const double value = a[i];
    if (Array::of_numbers(DType::float16, {}, {&value, 1}).number(0) != b[i]) return false;
  }
  return true;
}

Ints index_of(const Ints& dims, size_t flat) {
  Ints index(dims.size());
  for (size_t axis = dims.size(); axis-- > 0; flat /= dims[axis]) index[axis] = static_cast<int64_t>(flat % dims[axis]);
  return index;
}

// Goes through all elements. True if those that are off look like the same numbers in other places.
bool measure(const Weights& a, const Weights& b, Diagnosis& diagnosis) {
  constexpr double kSlight = 20;  // times the tolerance
  const double slight = kSlight * tolerance_of(a.stored().dtype());
  const Closeness same(a, b);
  size_t worst = 0;
  double squares = 0;
  double other_squares = 0;
  all_pieces(a, b, [&](size_t first, std::span<const double> ours, std::span<const double> theirs) {
    for (size_t i = 0; i < ours.size(); ++i) {
      if (same(ours[i], theirs[i])) continue;
      ++diagnosis.count;
      squares += ours[i] * ours[i];
      other_squares += theirs[i] * theirs[i];
      diagnosis.is_slight = diagnosis.is_slight && close(ours[i], theirs[i], slight);
      const double error = std::isnan(ours[i] - theirs[i]) ? kInfinity : std::abs(ours[i] - theirs[i]);
      if (error <= diagnosis.largest) continue;
      diagnosis.largest = error;
      worst = first + i;
    }
    return true;
  });
  diagnosis.worst = index_of(a.dims(), worst);
  diagnosis.value = a[worst];
  diagnosis.other_value = b[worst];
  return !diagnosis.is_slight && close(squares, other_squares, tolerance_of(DType::float32));
}

}  // namespace

Diagnosis diagnose(const Weights& a, const Weights& b, std::string_view gates) {
  Diagnosis diagnosis{.gates = std::string(gates), .dims = a.dims(), .other_dims = b.dims()};
  const bool has_same_numbers = measure(a, b, diagnosis);
  if (diagnosis.count < 2) return diagnosis;
  diagnosis.other_gates = gate_order(a, b, gates);
  diagnosis.pattern = diagnosis.other_gates.empty() ? rearrangement(a, b, diagnosis.axis) : Pattern::gate_order;
  if (diagnosis.pattern != Pattern::none) return diagnosis;
  if (is_rounded_to_half(a, b)) {
    diagnosis.pattern = Pattern::rounded_to_half;
  } else if (find_factors(a, b, diagnosis)) {
    diagnosis.pattern = Pattern::scaled;
  } else if (has_same_numbers) {
    diagnosis.pattern = Pattern::reordered;
  }
  return diagnosis;
}

}  // namespace mxviz::diff

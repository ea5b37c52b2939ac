#include "analysis/diff/explain/diagnosis.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace mxviz::diff {
namespace {

using Pattern = Diagnosis::Pattern;

// The elements as blocks × rows × columns × rest, where the rows are on a given axis.
struct Plane {
  size_t rows;
  size_t columns;
  size_t rest;
};

Plane plane_at(const Weights& weights, size_t axis) {
  const Ints& dims = weights.dims();
  const Dim rest = Shape(dims).from(static_cast<int64_t>(axis) + 2).elements();
  return {static_cast<size_t>(dims[axis]), static_cast<size_t>(dims[axis + 1]), static_cast<size_t>(rest.number())};
}

// Each test for a pattern ends at the first element that does not fit, so a wrong guess costs next to nothing.
template <typename OurIndex>
bool is_rearranged(const Weights& ours, const Weights& theirs, OurIndex our_index_of) {
  const Closeness same(ours, theirs);
  for (size_t i = 0; i < ours.size(); ++i) {
    if (!same(ours[our_index_of(i)], theirs[i])) return false;
  }
  return true;
}

bool is_transposed(const Weights& ours, const Weights& theirs, size_t axis) {
  const Plane plane = plane_at(ours, axis);
  return is_rearranged(ours, theirs, [&](size_t i) {
    const size_t cell = i / plane.rest % (plane.rows * plane.columns);
    const size_t block_start = i / plane.rest - cell;
    const size_t our_cell = cell % plane.rows * plane.columns + cell / plane.rows;
    return (block_start + our_cell) * plane.rest + i % plane.rest;
  });
}

// Each filter is read from its end, as in a true convolution against a correlation.
bool is_flipped(const Weights& ours, const Weights& theirs) {
  const size_t filter_size = plane_at(ours, 0).rest;
  return is_rearranged(ours, theirs, [&](size_t i) {
    const size_t in_filter = i % filter_size;
    return i - in_filter + (filter_size - 1 - in_filter);
  });
}

bool is_reversed_on_axis_1(const Weights& ours, const Weights& theirs) {
  const Plane plane = plane_at(ours, 0);
  return is_rearranged(ours, theirs, [&](size_t i) {
    const size_t column = i / plane.rest % plane.columns;
    return i - column * plane.rest + (plane.columns - 1 - column) * plane.rest;
  });
}

bool is_rounded_to_half(const Weights& ours, const Weights& theirs) {
  for (size_t i = 0; i < ours.size(); ++i) {
    const double value = ours[i];
    const double rounded = Array::of_numbers(DType::float16, {}, {&value, 1}).number(0);
    if (rounded != theirs[i]) return false;
  }
  return true;
}

// The factor of each of `count` runs of `inner` elements. Empty unless that is all the difference.
std::vector<double> factors_along(const Weights& ours, const Weights& theirs, size_t count, size_t inner) {
  const Closeness same(ours, theirs);
  std::vector<double> factors(count, NAN);
  for (size_t i = 0; i < ours.size(); ++i) {
    double& factor = factors[i / inner % count];
    if (std::isnan(factor) && ours[i] != 0) factor = theirs[i] / ours[i];
    const double expected = std::isnan(factor) ? 0 : ours[i] * factor;
    if (!same(expected, theirs[i])) return {};
  }
  const bool has_any = std::ranges::any_of(factors, [](double factor) { return !std::isnan(factor); });
  return has_any ? factors : std::vector<double>();
}

// One for all, else one for each index on axis 0, else on axis 1. A factor for each element would fit anything.
void find_factors(const Weights& ours, const Weights& theirs, Diagnosis& diagnosis) {
  diagnosis.factors = factors_along(ours, theirs, 1, 1);
  if (!diagnosis.factors.empty() || ours.dims().size() < 2) return;

  const auto [rows, columns, rest] = plane_at(ours, 0);
  if (rows < ours.size()) diagnosis.factors = factors_along(ours, theirs, rows, columns * rest);
  if (!diagnosis.factors.empty()) return;

  diagnosis.axis = 1;
  if (columns < ours.size()) diagnosis.factors = factors_along(ours, theirs, columns, rest);
}

// Their order of the gates, such as "ifco" for "iofc". Empty unless it is another order of the same gates.
std::string their_gate_order(const Weights& ours, const Weights& theirs, std::string_view gates) {
  if (gates.empty() || ours.dims().size() != 3) return {};

  const size_t gate_size = ours.size() / ours.dims()[0] / gates.size();  // in the first direction
  const Closeness same(ours, theirs);
  const auto same_gate = [&](size_t our_gate, size_t their_gate) {
    for (size_t i = 0; i < gate_size; ++i) {
      if (!same(ours[our_gate * gate_size + i], theirs[their_gate * gate_size + i])) return false;
    }
    return true;
  };

  std::string order;
  for (size_t their_gate = 0; their_gate < gates.size(); ++their_gate) {
    size_t our_gate = 0;
    while (our_gate < gates.size() && !same_gate(our_gate, their_gate)) ++our_gate;
    if (our_gate == gates.size()) return {};
    order += gates[our_gate];
  }
  return order != gates && std::ranges::is_permutation(order, gates) ? order : "";
}

// The first that fits. Sets the members of `diagnosis` that go with it.
Pattern find_pattern(const Weights& ours, const Weights& theirs, Diagnosis& diagnosis) {
  diagnosis.gates.theirs = their_gate_order(ours, theirs, diagnosis.gates.ours);
  if (!diagnosis.gates.theirs.empty()) return Pattern::gate_order;

  const size_t rank = ours.dims().size();
  for (size_t axis = 0; axis + 1 < rank; ++axis) {
    if (!is_transposed(ours, theirs, axis)) continue;
    diagnosis.axis = axis;
    return Pattern::transposed;
  }
  if (rank >= 3 && is_flipped(ours, theirs)) return Pattern::flipped;
  if (rank >= 3 && is_reversed_on_axis_1(ours, theirs)) return Pattern::reversed;
  if (is_rounded_to_half(ours, theirs)) return Pattern::rounded_to_half;

  find_factors(ours, theirs, diagnosis);
  return diagnosis.factors.empty() ? Pattern::none : Pattern::scaled;
}

Ints index_of(const Ints& dims, size_t position) {
  Ints index(dims.size());
  for (size_t axis = dims.size(); axis-- > 0;) {
    index[axis] = static_cast<int64_t>(position % dims[axis]);
    position /= dims[axis];
  }
  return index;
}

// Fills in how far they are apart. Returns each side's sum of squares, over the elements that are off.
Both<double> measure(const Weights& ours, const Weights& theirs, Diagnosis& diagnosis) {
  constexpr double kTimesTolerance = 20;
  const double slight = kTimesTolerance * tolerance_of(ours.stored().dtype());
  const Closeness same(ours, theirs);
  Both<double> squares = {0, 0};
  size_t worst = 0;

  const auto compare = [&](size_t position, double a, double b) {
    if (same(a, b)) return;
    ++diagnosis.count;
    squares.ours += a * a;
    squares.theirs += b * b;
    diagnosis.is_slight = diagnosis.is_slight && close(a, b, slight);

    const double error = std::isnan(a - b) ? kInfinity : std::abs(a - b);
    if (error <= diagnosis.largest_error) return;
    diagnosis.largest_error = error;
    worst = position;
  };
  all_pieces(ours, theirs, [&](size_t first, std::span<const double> a, std::span<const double> b) {
    for (size_t i = 0; i < a.size(); ++i) compare(first + i, a[i], b[i]);
    return true;
  });

  diagnosis.worst_index = index_of(ours.dims(), worst);
  diagnosis.worst_values = {ours[worst], theirs[worst]};
  return squares;
}

}  // namespace

Diagnosis diagnose(const Weights& ours, const Weights& theirs, std::string_view gates) {
  Diagnosis diagnosis{.gates = {.ours = std::string(gates)}, .dims = {ours.dims(), theirs.dims()}};
  const Both<double> squares = measure(ours, theirs, diagnosis);
  if (diagnosis.count < 2) return diagnosis;

  diagnosis.pattern = find_pattern(ours, theirs, diagnosis);
  // The same numbers in other places have the same sum of squares, and others hardly ever do.
  const bool have_same_numbers =
      !diagnosis.is_slight && close(squares.ours, squares.theirs, tolerance_of(DType::float32));
  if (diagnosis.pattern == Pattern::none && have_same_numbers) diagnosis.pattern = Pattern::reordered;
  return diagnosis;
}

}  // namespace mxviz::diff

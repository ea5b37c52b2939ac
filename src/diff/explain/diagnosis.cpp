#include "diff/explain/diagnosis.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace mxviz::diff {
namespace {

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

// The factor of each index on axis 0 or 1, if that is all the difference.
std::optional<std::vector<double>> factors_along(const Weights& a, const Weights& b, size_t count, size_t inner) {
  const Closeness same(a, b);
  std::vector<double> factors(count, NAN);
  for (size_t i = 0; i < a.size(); ++i) {
    double& factor = factors[i / inner % count];
    if (std::isnan(factor) && a[i] != 0) factor = b[i] / a[i];
    if (!same(std::isnan(factor) ? 0 : a[i] * factor, b[i])) return std::nullopt;
  }
  std::erase_if(factors, [](double factor) { return std::isnan(factor); });
  return factors.empty() ? std::nullopt : std::optional(factors);
}

std::string rescaling(const Weights& a, const Weights& b) {
  if (const auto factor = factors_along(a, b, 1, 1)) return fmt::format("scaled by {:.6g}", factor->front());
  if (a.dims().size() < 2) return {};
  const Plane plane = plane_at(a, 0);
  for (const size_t axis : {0, 1}) {
    const size_t count = axis == 0 ? plane.rows : plane.columns;
    const auto factors =
        count < a.size() ? factors_along(a, b, count, plane.rest * (axis == 0 ? plane.columns : 1)) : std::nullopt;
    if (!factors) continue;
    const auto [least, most] = std::ranges::minmax(*factors);
    return fmt::format("scaled along axis {} by factors from {:.4g} to {:.4g}", axis, least, most);
  }
  return {};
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
  if (order == gates || !std::ranges::is_permutation(order, gates)) return {};
  return fmt::format("in the gate order {} instead of ONNX's {}", order, gates);
}

std::string rearrangement(const Weights& a, const Weights& b) {
  const size_t rank = a.dims().size();
  for (size_t axis = 0; axis + 1 < rank; ++axis) {
    if (!is_transposed(a, b, axis)) continue;
    return rank == 2 ? "transposed" : fmt::format("transposed on axes {} and {}", axis, axis + 1);
  }
  if (rank < 3) return {};
  const Plane plane = plane_at(a, 0);
  if (is_rearranged(a, b, [&](size_t i) { return i - i % plane.rest + plane.rest - 1 - i % plane.rest; })) {
    return "flipped in space";
  }
  const auto reversed = [&](size_t i) {
    const size_t column = i / plane.rest % plane.columns;
    return i - column * plane.rest + (plane.columns - 1 - column) * plane.rest;
  };
  return is_rearranged(a, b, reversed) ? "reversed on axis 1 (as from RGB to BGR)" : "";
}

bool is_rounded_to_half(const Weights& a, const Weights& b) {
  for (size_t i = 0; i < a.size(); ++i) {
    const double value = a[i];
    if (Array::of_numbers(DType::float16, {}, {&value, 1}).number(0) != b[i]) return false;
  }
  return true;
}

std::string index_text(const Ints& dims, size_t flat) {
  Ints index(dims.size());
  for (size_t axis = dims.size(); axis-- > 0; flat /= dims[axis]) index[axis] = static_cast<int64_t>(flat % dims[axis]);
  return fmt::format("[{}]", fmt::join(index, ", "));
}

}  // namespace

Diagnosis diagnose(const Weights& a, const Weights& b, std::string_view gates) {
  const Closeness same(a, b);
  size_t count = 0, worst = 0;
  double largest = -1;
  all_pieces(a, b, [&](size_t first, std::span<const double> ours, std::span<const double> theirs) {
    for (size_t i = 0; i < ours.size(); ++i) {
      if (same(ours[i], theirs[i])) continue;
      ++count;
      const double error = std::isnan(ours[i] - theirs[i]) ? kInfinity : std::abs(ours[i] - theirs[i]);
      if (error > largest) largest = error, worst = first + i;
    }
    return true;
  });
  Diagnosis diagnosis{
      .extent = fmt::format("{} of {} {} off by {}{:.3g}", count, a.size(), count == 1 ? "values is" : "values are",
                            count == 1 ? "" : "up to ", largest),
      .worst = {index_text(a.dims(), worst), fmt::format("{:.7g}", a[worst]), fmt::format("{:.7g}", b[worst])},
      .widespread = count > 1};
  if (!diagnosis.widespread) return diagnosis;
  diagnosis.pattern = gate_order(a, b, gates);
  if (diagnosis.pattern.empty()) diagnosis.pattern = rearrangement(a, b);
  if (diagnosis.pattern.empty() && is_rounded_to_half(a, b)) diagnosis.pattern = "rounded to float16";
  if (diagnosis.pattern.empty()) {
    diagnosis.pattern = rescaling(a, b);
    diagnosis.rescaled = !diagnosis.pattern.empty();
  }
  return diagnosis;
}

}  // namespace mxviz::diff

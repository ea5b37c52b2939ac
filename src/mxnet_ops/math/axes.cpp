#include "mxnet_ops/math/axes.h"

#include <algorithm>

#include "mxnet_ops/shared/inference.h"

namespace mxviz::mxnet_ops::math {

Axes Axes::read(AttrReader& attrs, Convention convention, std::string_view key) {
  Axes axes = {convention, attrs.optional<Ints>(key), attrs.value_or<bool>("keepdims", false)};
  if (convention == Convention::classic && axes.listed && axes.listed->empty()) axes.listed.reset();
  return axes;
}

Axes Axes::read_one(AttrReader& attrs, Convention convention) {
  const std::optional<int64_t> axis = attrs.optional<int64_t>("axis");
  return {convention, axis ? std::optional(Ints{*axis}) : std::nullopt, attrs.value_or<bool>("keepdims", false)};
}

Ints Axes::of(int64_t rank) const {
  if (!listed) return all_axes(rank);
  if (rank == 0 && convention == Convention::numpy && (listed == Ints{0} || listed == Ints{-1})) return {};
  const Ints others = other_axes(distinct_axes(*listed, rank), rank);
  return exclude ? others : other_axes(others, rank);
}

Dim Axes::count(const Shape& shape) const { return sizes_at(shape, of(shape.rank())).elements(); }

Shape Axes::reduced(const Shape& shape) const {
  Shape result;
  if (!listed && !keep) {
    result = Shape::scalar();
  } else if (shape.has_rank() && keep) {
    result = shape;
    for (const int64_t axis : of(shape.rank())) result[axis] = 1;
  } else if (shape.has_rank()) {
    result = sizes_at(shape, other_axes(of(shape.rank()), shape.rank()));
  }
  return convention == Convention::classic && !keep ? at_least_vector(result) : result;
}

Term Axes::reduce(std::string op, const Term& data) const {
  const bool stays_vector = convention == Convention::classic && data.rank() == 1;
  return data.reduce(std::move(op), of(data.rank()), keep || stays_vector);
}

std::string Axes::str() const {
  if (!listed) return "all axes";
  if (listed->empty()) return "no axis";
  return (exclude ? "all but " : "") + axes_text(*listed);
}

Shape sizes_at(const Shape& shape, const Ints& axes) {
  Dims sizes;
  for (const int64_t axis : axes) sizes.push_back(shape[axis]);
  return sizes;
}

Shape at_least_vector(const Shape& shape) { return shape == Shape::scalar() ? Shape{1} : shape; }

bool is_empty(const Shape& shape) {
  return std::ranges::any_of(shape, [](const Dim& size) { return surely_equal(size, 0); });
}

}  // namespace mxviz::mxnet_ops::math

#include "ops/mxnet_ops/math/reduced_axes.h"

#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/expr.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::math {

ReducedAxes ReducedAxes::read(AttrReader& attrs, Flavour flavour, std::string_view key) {
  ReducedAxes axes = {flavour, attrs.optional<Ints>(key), attrs.value_or<bool>("keepdims", false)};
  if (flavour == Flavour::classic && axes.listed && axes.listed->empty()) axes.listed.reset();
  return axes;
}

ReducedAxes ReducedAxes::read_one(AttrReader& attrs, Flavour flavour) {
  const std::optional<int64_t> axis = attrs.optional<int64_t>("axis");
  return {flavour, axis ? std::optional(Ints{*axis}) : std::nullopt, attrs.value_or<bool>("keepdims", false)};
}

Ints ReducedAxes::of(int64_t rank) const {
  if (!listed) return all_axes(rank);
  if (rank == 0 && flavour == Flavour::numpy && (listed == Ints{0} || listed == Ints{-1})) return {};
  const Ints others = other_axes(*listed, rank);
  return exclude ? others : other_axes(others, rank);
}

Dim ReducedAxes::count(const Shape& shape) const { return shape.permuted(of(shape.rank())).elements(); }

Shape ReducedAxes::reduced(const Shape& shape) const {
  Shape result;
  if (!listed && !keep) {
    result = Shape::scalar();
  } else if (shape.has_rank() && keep) {
    result = shape;
    for (const int64_t axis : of(shape.rank())) result[axis] = 1;
  } else if (shape.has_rank()) {
    result = shape.permuted(other_axes(of(shape.rank()), shape.rank()));
  }
  return flavour == Flavour::classic && !keep ? at_least_vector(result) : result;
}

Expr ReducedAxes::reduce(std::string op, const Expr& data) const {
  const bool stays_vector = flavour == Flavour::classic && data.rank() == 1;
  return data.reduce(std::move(op), of(data.rank()), keep || stays_vector);
}

std::string ReducedAxes::str() const {
  if (!listed) return "all axes";
  if (listed->empty()) return "no axis";
  return (exclude ? "all but " : "") + axes_text(*listed);
}

}  // namespace mxviz::mxnet_ops::math

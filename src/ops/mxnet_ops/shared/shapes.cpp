#include "ops/mxnet_ops/shared/shapes.h"

#include <algorithm>

namespace mxviz::mxnet_ops {

bool is_empty(const Shape& shape) { return std::ranges::find(shape, Dim(0)) != shape.end(); }

Shape raised_to_rank(const Shape& shape, int64_t rank) {
  if (!shape.has_rank() || shape.rank() >= rank) return shape;
  return Shape::of_rank(rank, 1).from(shape.rank()) + shape;
}

Shape flat_unless(const MaybeInt& axis, const Shape& shape) { return axis ? shape : Shape{shape.elements()}; }

Shape with_rank_at_least(const ShapeContext& ctx, Port input, int64_t least) {
  Shape shape = ctx.shape(input);
  if (shape.has_rank() && shape.rank() < least) {
    ctx.fail("its input '{}' needs at least {} {}, and is {}", ctx.node().ports.at(input.index).name, least,
             least == 1 ? "axis" : "axes", shape.str());
  }
  return shape;
}

void require_broadcast(const ShapeContext& ctx, const Shape& from, const Shape& to) {
  if (!from.has_rank() || !to.has_rank()) return;
  bool fits = from.rank() <= to.rank();
  for (int64_t axis = -from.rank(); fits && axis < 0; ++axis) {
    fits = !surely_different(from[axis], 1) || !surely_different(from[axis], to[axis]);
  }
  if (!fits) ctx.fail("cannot broadcast {} to {}: only axes of size 1 can grow", from.str(), to.str());
}

Shape joined_shape(ShapeContext& ctx, const std::vector<Shape>& parts, int64_t axis) {
  const auto first = std::ranges::find_if(parts, &Shape::has_rank);
  if (first == parts.end()) return {};
  Shape whole = first->with(axis, 0);
  const int64_t along = whole.axis(axis);
  Dims lengths;
  for (const Shape& part : parts) {
    if (!part.has_rank()) {
      lengths.emplace_back();
      continue;
    }
    if (part.rank() != whole.rank() || surely_different(part.without(along), whole.without(along))) {
      ctx.fail("cannot join {} and {} along axis {}: their other axes must be equal", first->str(), part.str(), along);
    }
    lengths.push_back(part[along]);
    for (int64_t i = 0; i < whole.rank(); ++i) {
      if (i != along) whole[i] = ctx.same(whole[i], part[i], "the size of an axis that is not joined");
    }
  }
  return whole.with(along, sum(lengths));
}

Shape infer_concatenation(ShapeContext& ctx, size_t count, int64_t axis) {
  std::vector<Shape> parts(count);
  for (size_t i = 0; i < count; ++i) parts[i] = ctx.shape(In(i));
  Shape whole = ctx.unify(Out(), joined_shape(ctx, parts, axis));
  for (size_t i = 0; i < count; ++i) ctx.unify(In(i), whole.with(axis, Dim()));
  return whole;
}

}  // namespace mxviz::mxnet_ops

// Rules for shapes that several families follow. Each leaves an unknown rank unknown.
#pragma once

#include <vector>

#include "base/graph/context.h"
#include "ops/mxnet_ops/shared/axes.h"

namespace mxviz::mxnet_ops {

bool is_empty(const Shape& shape);  // surely has no elements

// With axes of size 1 put in front, up to `rank`.
Shape raised_to_rank(const Shape& shape, int64_t rank);
inline Shape at_least_vector(const Shape& shape) { return raised_to_rank(shape, 1); }
// For the NumPy convention that no axis means the flattened array.
Shape flat_unless(const MaybeInt& axis, const Shape& shape);

// The shape of an input, which must have `least` axes or more.
Shape with_rank_at_least(const ShapeContext& ctx, Port input, int64_t least);
// Axes pair up from the end, and only those of size 1 can grow.
void require_broadcast(const ShapeContext& ctx, const Shape& from, const Shape& to);

// The shape of `parts` laid end to end along `axis`.
Shape joined_shape(ShapeContext& ctx, const std::vector<Shape>& parts, int64_t axis);
// The same for the first `count` inputs, in both directions. Returns the shape of the first output.
Shape infer_concatenation(ShapeContext& ctx, size_t count, int64_t axis);

}  // namespace mxviz::mxnet_ops

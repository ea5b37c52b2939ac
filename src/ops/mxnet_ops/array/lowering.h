// Small ONNX idioms that the operators of this folder share.
#pragma once

#include <vector>

#include "ops/mxnet_ops/array/rules.h"
#include "ops/mxnet_ops/shared/axes.h"
#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops::arrays {

// The first input, flattened when there is no axis.
Expr input_along(Emitter& out, const MaybeInt& axis);

// A tensor of `shape` in which each element is its own position along `axis`.
Expr coordinates(Emitter& out, const Shape& shape, int64_t axis);
// For each position up to `count`, whether `indices` has it.
Expr is_among(const Dim& count, const Expr& indices);

// `data` with `updates` at the row-major positions `places`. Both are of rank 1.
Expr overwrite(const Expr& data, Value places, Value updates);
// MXNet lists coordinates along the first axis of an index array, and ONNX along the last.
Expr coordinates_last(const Expr& indices);

// One span for each of the leading axes.
Expr slice_spans(const Expr& data, const std::vector<Span>& spans);
Expr flip(const Expr& data, const Ints& axes);
// The part of `data` that starts at `corner` and has the shape `to`.
Expr crop(const Expr& data, const Dims& corner, const Shape& to);

}  // namespace mxviz::mxnet_ops::arrays

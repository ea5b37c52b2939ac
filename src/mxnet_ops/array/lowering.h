// Small ONNX idioms that the operators of this folder share.
#pragma once

#include <functional>
#include <vector>

#include "mxnet_ops/array/rules.h"

namespace mxviz::mxnet_ops::arrays {

// Sets an output that has no elements, which runtimes mishandle in many operators. False when it has some.
bool lower_if_empty(Emitter& out);

// The first input, flattened when there is no axis.
Value input_along(Emitter& out, const MaybeInt& axis);

// Runtimes lack many operators for bool and the rarer integers, so those are cast to one that holds them all.
Value widened(Emitter& out, Value value);

// A constant whose elements, in row-major order, are `element(0)`, `element(1)`, ... Blocks the export if it is huge.
Value tabulate(Emitter& out, const Shape& shape, DType dtype, const std::function<double(int64_t)>& element);

// A tensor of `shape` in which each element is its own position along `axis`.
Value coordinates(Emitter& out, const Shape& shape, int64_t axis);
// For each position up to `count`, whether `indices` has it.
Value is_among(Emitter& out, const Dim& count, Value indices);

Value where(Emitter& out, Value condition, Value if_true, Value if_false);
// `data` with `updates` at the row-major positions `places`. Both are of rank 1.
Value overwrite(Emitter& out, Value data, Value places, Value updates);
// MXNet lists coordinates along the first axis of an index array, and ONNX along the last.
Value coordinates_last(Emitter& out, Value indices);

// One span for each of the leading axes.
Value slice_spans(Emitter& out, Value data, const std::vector<Span>& spans);
Value flip(Emitter& out, Value data, const Ints& axes);
// The part of `data` that starts at `corner` and has the shape `to`.
Value crop(Emitter& out, Value data, const Dims& corner, const Shape& to);

}  // namespace mxviz::mxnet_ops::arrays

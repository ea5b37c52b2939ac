// Small ONNX idioms that the operators of this folder share.
#pragma once

#include <vector>

#include "ops/mxnet_ops/array/rules.h"
#include "ops/mxnet_ops/shared/axes.h"
#include "ops/mxnet_ops/shared/term.h"

namespace mxviz::mxnet_ops::arrays {

// The first input, flattened when there is no axis.
Term input_along(Emitter& out, const MaybeInt& axis);

// A tensor of `shape` in which each element is its own position along `axis`.
Term coordinates(Emitter& out, const Shape& shape, int64_t axis);
// For each position up to `count`, whether `indices` has it.
Term is_among(const Dim& count, const Term& indices);

// `data` with `updates` at the row-major positions `places`. Both are of rank 1.
Term overwrite(const Term& data, Value places, Value updates);
// MXNet lists coordinates along the first axis of an index array, and ONNX along the last.
Term coordinates_last(const Term& indices);

// One span for each of the leading axes.
Term slice_spans(const Term& data, const std::vector<Span>& spans);
Term flip(const Term& data, const Ints& axes);
// The part of `data` that starts at `corner` and has the shape `to`.
Term crop(const Term& data, const Dims& corner, const Shape& to);

}  // namespace mxviz::mxnet_ops::arrays

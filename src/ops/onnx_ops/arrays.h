// The loops that constant evaluation is made of.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/graph/array.h"

namespace mxviz::onnx_ops {

int64_t count_of(std::span<const int64_t> dims);
Ints strides_of(const Ints& dims);                          // row-major, in elements
Ints marked_axes_last(const std::vector<bool>& is_marked);  // an order to transpose by

// An array of `dims` whose element (i, j, ...) is source[offset + i * strides[0] + j * strides[1] + ...].
Array strided_copy(const Array& source, const Ints& dims, int64_t offset, const Ints& strides);
Array transposed(const Array& source, const Ints& axes);  // a large one only when it is read
Array broadcast_to(const Array& source, const Ints& dims);
// An array of `dims`, made of runs of `length` elements that begin at `starts`.
Array copy_runs(const Array& source, const Ints& dims, std::span<const int64_t> starts, int64_t length);
Array picked(const Array& source, const Ints& dims, std::span<const int64_t> positions);  // runs of one element
Array converted(const Array& source, DType dtype);

// `fill` gets the position of a piece and the room for its values.
Array computed_in_pieces(DType dtype, const Ints& dims, const std::function<void(size_t, std::span<double>)>& fill);

// Element by element, over operands that broadcast to `dims`.
Array map_numbers(const Array& source, DType result, double (*apply)(double));
Array zip_numbers(const Array& a, const Array& b, DType result, const Ints& dims, double (*apply)(double, double));
Array zip_integers(const Array& a, const Array& b, DType result, const Ints& dims, int64_t (*apply)(int64_t, int64_t));

}  // namespace mxviz::onnx_ops

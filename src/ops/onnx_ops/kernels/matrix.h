// The matrix product that layers are made of.
#pragma once

#include <cstdint>
#include <span>

#include "base/graph/array.h"

namespace mxviz::onnx_ops::kernels {

// A matrix of inner × columns that begins at the element `first` of an array.
struct Matrix {
  const Array& array;
  int64_t first = 0;
  int64_t inner;
  int64_t columns;
  bool is_transposed = false;  // it is stored column by column
};

// Adds `left` × `right` to `sums`; both are stored row by row. `right` is read piece by piece, as weights are large.
void add_product(std::span<const double> left, const Matrix& right, std::span<double> sums);

}  // namespace mxviz::onnx_ops::kernels

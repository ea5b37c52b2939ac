#include "ops/onnx_ops/kernels/matrix.h"

#include <algorithm>
#include <vector>

namespace mxviz::onnx_ops::kernels {
namespace {

constexpr int64_t kCachedElements = 4096;
constexpr int64_t kTogether = 4;  // sums that do not wait for each other

double dot(const double* a, const double* b, int64_t length) {
  double sums[kTogether] = {};
  int64_t at = 0;
  for (; at + kTogether <= length; at += kTogether) {
    sums[0] += a[at] * b[at];
    sums[1] += a[at + 1] * b[at + 1];
    sums[2] += a[at + 2] * b[at + 2];
    sums[3] += a[at + 3] * b[at + 3];
  }
  for (; at < length; ++at) sums[0] += a[at] * b[at];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// Adds `count` rows of `length` to `sums`, each times its factor.
void add_rows(const double* factors, const double* rows, int64_t count, int64_t length, double* sums) {
  int64_t row = 0;
  for (; row + kTogether <= count; row += kTogether) {
    const double* const from = rows + row * length;
    const double by[kTogether] = {factors[row], factors[row + 1], factors[row + 2], factors[row + 3]};
    for (int64_t at = 0; at < length; ++at) {
      sums[at] += (by[0] * from[at] + by[1] * from[length + at]) +
                  (by[2] * from[2 * length + at] + by[3] * from[3 * length + at]);
    }
  }
  for (; row < count; ++row) {
    for (int64_t at = 0; at < length; ++at) sums[at] += factors[row] * rows[row * length + at];
  }
}

}  // namespace

void add_product(std::span<const double> left, const Matrix& right, std::span<double> sums) {
  const int64_t rows = std::ssize(sums) / right.columns;
  const bool by_columns = right.is_transposed || right.columns == 1;
  const int64_t lines = by_columns ? right.columns : right.inner;
  const int64_t length = by_columns ? right.inner : right.columns;
  const int64_t lines_per_piece = std::max<int64_t>(kCachedElements / length / kTogether, 1) * kTogether;
  std::vector<double> piece;
  for (int64_t first = 0; first < lines; first += lines_per_piece) {
    const int64_t count = std::min(lines_per_piece, lines - first);
    piece.resize(count * length);
    right.array.read(right.first + first * length, piece);
    for (int64_t row = 0; row < rows; ++row) {
      const double* const factors = &left[row * right.inner];
      double* const results = &sums[row * right.columns];
      if (by_columns) {
        for (int64_t line = 0; line < count; ++line)
          results[first + line] += dot(factors, &piece[line * length], length);
      } else {
        add_rows(factors + first, piece.data(), count, length, results);
      }
    }
  }
}

}  // namespace mxviz::onnx_ops::kernels

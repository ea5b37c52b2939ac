#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/kernels/kernels.h"
#include "ops/onnx_ops/kernels/layers.h"
#include "ops/onnx_ops/kernels/matrix.h"

namespace mxviz::onnx_ops::kernels {
namespace {

// For each matrix of the result, which of the operand's goes into it.
Ints matrix_numbers(const Array& operand, const Ints& batch) {
  const Ints own = *operand.shape().until(-2).numbers();
  Ints numbers(count_of(own));
  std::iota(numbers.begin(), numbers.end(), 0);
  return broadcast_to(Array::of_integers(DType::int64, own, numbers), batch).integers();
}

// By elimination, with the largest element of each column as its pivot.
double determinant_of(std::span<double> matrix, int64_t size) {
  const auto row = [&](int64_t index) { return matrix.subspan(index * size, size); };
  double result = 1;
  for (int64_t column = 0; column < size; ++column) {
    int64_t pivot = column;
    for (int64_t below = column + 1; below < size; ++below) {
      if (std::abs(row(below)[column]) > std::abs(row(pivot)[column])) pivot = below;
    }
    if (row(pivot)[column] == 0) return 0;
    result *= pivot == column ? row(pivot)[column] : -row(pivot)[column];
    if (pivot != column) std::ranges::swap_ranges(row(pivot), row(column));
    for (int64_t below = column + 1; below < size; ++below) {
      const double factor = row(below)[column] / row(column)[column];
      for (int64_t at = column; at < size; ++at) row(below)[at] -= factor * row(column)[at];
    }
  }
  return result;
}

}  // namespace

void require_exact_products(const NodeFacts& node, double terms) {
  if (is_float(*node.dtype(Out()))) return;
  double bound = terms;
  for (size_t index = 0; index < node.input_count(); ++index) {
    double largest = 1;
    for (const double value : input(node, index).numbers()) largest = std::max(largest, std::abs(value));
    bound *= largest;
  }
  decline_if(bound >= kExactInDouble);
}

Numbers matmul_sums(const NodeFacts& node, const Array& left, const Array& right) {
  const Ints dims = output_dims(node);
  const int64_t inner = left.dims().back();
  const int64_t columns = right.dims().size() == 1 ? 1 : right.dims().back();
  const Numbers factors = left.numbers();
  Numbers sums(count_of(dims));
  if (right.dims().size() <= 2) {
    add_product(factors, {.array = right, .inner = inner, .columns = columns}, sums);
    return sums;
  }
  const int64_t rows = left.dims().size() == 1 ? 1 : left.shape()[-2].number();
  const Ints batch(dims.begin(), dims.begin() + std::max(std::ssize(left.dims()), std::ssize(right.dims())) - 2);
  const Ints lefts = matrix_numbers(left, batch);
  const Ints rights = matrix_numbers(right, batch);
  for (int64_t index = 0; index < std::ssize(lefts); ++index) {
    add_product(std::span(factors).subspan(lefts[index] * rows * inner),
                {.array = right, .first = rights[index] * inner * columns, .inner = inner, .columns = columns},
                std::span(sums).subspan(index * rows * columns, rows * columns));
  }
  return sums;
}

Arrays matmul(const NodeFacts& node) {
  const Array& left = filled_input(node, 0);
  require_exact_products(node, static_cast<double>(left.dims().back()));
  return {output(node, matmul_sums(node, left, input(node, 1)))};
}

Arrays gemm(const NodeFacts& node) {
  const Array& given = float_input(node, 0);
  const Array left = int_of(node.node(), "transA") != 0 ? transposed(given, {1, 0}) : given;
  const Ints dims = output_dims(node);
  Numbers sums(count_of(dims));
  const Matrix right{.array = input(node, 1),
                     .inner = left.dims()[1],
                     .columns = dims[1],
                     .is_transposed = int_of(node.node(), "transB") != 0};
  add_product(left.numbers(), right, sums);
  const double alpha = float_of(node.node(), "alpha");
  const double beta = float_of(node.node(), "beta");
  for (double& sum : sums) sum *= alpha;
  if (node.has(In(2)) && beta != 0) {
    std::ranges::transform(sums, broadcast_to(input(node, 2), dims).numbers(), sums.begin(),
                           [=](double sum, double bias) { return sum + beta * bias; });
  }
  return {output(node, sums)};
}

Arrays determinant(const NodeFacts& node) {
  const Array& matrices = float_input(node, 0);
  const int64_t size = matrices.shape()[-2].number();
  decline_if(matrices.dims().back() != size);
  Numbers values = finite_numbers(matrices);
  Numbers results(values.size() / (size * size));
  for (size_t index = 0; index < results.size(); ++index) {
    results[index] = determinant_of(std::span(values).subspan(index * size * size, size * size), size);
  }
  return {output(node, results)};
}

double determinant_steps(const NodeFacts& node) {
  return element_count(node, In(0)) * static_cast<double>(node.shape(In(0))[-1].number());
}

}  // namespace mxviz::onnx_ops::kernels

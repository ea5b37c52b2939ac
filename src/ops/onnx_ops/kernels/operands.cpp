#include "ops/onnx_ops/kernels/operands.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ops/onnx_ops/arrays.h"

namespace mxviz::onnx_ops::kernels {
namespace {

struct WholeRange {
  explicit WholeRange(DType dtype)
      : end(std::ldexp(1.0, static_cast<int>(8 * size_of(dtype)) - (is_signed(dtype) ? 1 : 0))),
        first(is_signed(dtype) ? -end : 0) {}
  bool holds(double number) const { return number < end && (number >= first || number > first - 1); }

  double end;
  double first;
};

bool is_exact(double number) { return std::abs(number) < kExactInDouble; }

}  // namespace

void decline_if(bool condition) {
  if (condition) throw Fault("shape", "the result is not certain");
}

void spend(double& steps_left, double steps) {
  decline_if(steps > steps_left);
  steps_left -= steps;
}

double steps_to_sort(double count) { return kStepsPerElement * count * std::log2(count + 1); }

const Array& input(const NodeFacts& node, size_t index) {
  const std::optional<Array>& value = node.facts(In(index)).value;
  decline_if(!value);
  return *value;
}

const Array& filled_input(const NodeFacts& node, size_t index) {
  decline_if(input(node, index).size() == 0);
  return input(node, index);
}

const Array& float_input(const NodeFacts& node, size_t index) {
  decline_if(!is_float(input(node, index).dtype()));
  return filled_input(node, index);
}

double scalar_input(const NodeFacts& node, size_t index, double fallback) {
  return listed_input(node, index, 1, fallback).front();
}

Numbers listed_input(const NodeFacts& node, size_t index, int64_t count, double fallback) {
  if (!node.has(In(index))) return Numbers(count, fallback);
  decline_if(std::cmp_not_equal(input(node, index).size(), count));
  return input(node, index).numbers();
}

double element_count(const NodeFacts& node, Port port) {
  return node.has(port) ? static_cast<double>(node.facts(port).shape.elements().number()) : 0;
}

Ints output_dims(const NodeFacts& node, size_t index) { return *node.facts(Out(index)).shape.numbers(); }

Array output(const NodeFacts& node, std::span<const double> values, size_t index) {
  const DType dtype = *node.dtype(Out(index));
  decline_if(!are_in_range(values, dtype) || (is_integer(dtype) && !std::ranges::all_of(values, is_exact)));
  return Array::of_numbers(dtype, output_dims(node, index), values);
}

bool are_in_range(std::span<const double> values, DType dtype) {
  if (!is_integer(dtype)) return true;
  return std::ranges::all_of(values, [range = WholeRange(dtype)](double value) { return range.holds(value); });
}

void require_exact(const Array& array) {
  const bool may_be_long = array.dtype() == DType::int64 || array.dtype() == DType::uint64;
  decline_if(may_be_long && !std::ranges::all_of(array.numbers(), is_exact));
}

Numbers exact_numbers(const Array& array) {
  require_exact(array);
  return array.numbers();
}

Numbers finite_numbers(const Array& array) {
  Numbers values = array.numbers();
  decline_if(!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }));
  return values;
}

void decline_nan(std::span<const double> values) {
  decline_if(std::ranges::any_of(values, [](double value) { return std::isnan(value); }));
}

int64_t index_within(int64_t index, int64_t length) {
  decline_if(index < -length || index >= length);
  return index < 0 ? index + length : index;
}

Lines::Lines(const Ints& dims, int64_t axis) {
  axis = normal_axis(axis, std::ssize(dims));
  outer = count_of(std::span(dims).first(axis));
  length = dims[axis];
  inner = count_of(std::span(dims).subspan(axis + 1));
}

Ints element_positions(const Ints& dims, const Array& indices, int64_t axis) {
  axis = normal_axis(axis, std::ssize(dims));
  decline_if(indices.dims().size() != dims.size());
  for (int64_t other = 0; other < std::ssize(dims); ++other) {
    decline_if(other != axis && indices.dims()[other] > dims[other]);
  }
  Ints strides = strides_of(dims);
  const int64_t stride = std::exchange(strides[axis], 0);
  Ints positions = indices.integers();
  Ints at(dims.size());
  for (int64_t& position : positions) {
    position = std::inner_product(at.begin(), at.end(), strides.begin(), index_within(position, dims[axis]) * stride);
    advance(at, indices.dims());
  }
  return positions;
}

Array taken(const Array& data, int64_t axis, std::span<const int64_t> indices) {
  const Lines lines(data.dims(), axis);
  Ints starts;
  starts.reserve(lines.outer * indices.size());
  for (int64_t row = 0; row < lines.outer; ++row) {
    for (const int64_t index : indices)
      starts.push_back((row * lines.length + index_within(index, lines.length)) * lines.inner);
  }
  return copy_runs(data, *data.shape().with(axis, std::ssize(indices)).numbers(), starts, lines.inner);
}

bool advance(Ints& position, const Ints& dims) {
  for (size_t axis = dims.size(); axis-- > 0;) {
    if (++position[axis] < dims[axis]) return true;
    position[axis] = 0;
  }
  return false;
}

}  // namespace mxviz::onnx_ops::kernels

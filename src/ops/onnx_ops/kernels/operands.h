// How kernels read their inputs, make their outputs, and decline to give any.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ops/onnx_ops/definition.h"

namespace mxviz::onnx_ops::kernels {

using Numbers = std::vector<double>;

inline constexpr double kExactInDouble = 0x1p53;  // whole numbers below it

// The evaluation then has no result. For what is undefined, and for what runtimes disagree about.
void decline_if(bool condition);
// Subtracts the steps, or declines when there are too few.
void spend(double& steps_left, double steps);
double steps_to_sort(double count);

// Each declines when the node lacks the input.
const Array& input(const NodeFacts& node, size_t index);
const Array& filled_input(const NodeFacts& node, size_t index);  // also when it is empty
const Array& float_input(const NodeFacts& node, size_t index);   // also when it is empty or no float
// Of an input that has one element; `fallback` when it is left out.
double scalar_input(const NodeFacts& node, size_t index, double fallback);
// Of an input that has `count` elements; all `fallback` when it is left out.
Numbers listed_input(const NodeFacts& node, size_t index, int64_t count, double fallback);

double element_count(const NodeFacts& node, Port port);
Ints output_dims(const NodeFacts& node, size_t index = 0);
// Rounded to the output's dtype. Declines where an integer would overflow.
Array output(const NodeFacts& node, std::span<const double> values, size_t index = 0);

// Whether the numbers, without their fractions, are among the dtype's. Always so for a float or a bool.
bool are_in_range(std::span<const double> values, DType dtype);
// Declines for integers that a double does not hold.
void require_exact(const Array& array);
Numbers exact_numbers(const Array& array);
Numbers finite_numbers(const Array& array);  // declines for any other
void decline_nan(std::span<const double> values);
// Counted from 0. Declines outside [-length, length).
int64_t index_within(int64_t index, int64_t length);

// A tensor as outer × length × inner, where `length` is that of one axis.
struct Lines {
  Lines(const Ints& dims, int64_t axis);
  int64_t count() const { return outer * inner; }
  int64_t start(int64_t line) const { return line / inner * length * inner + line % inner; }

  int64_t outer;
  int64_t length;
  int64_t inner;
};

// Where in data of `dims` the elements lie that `indices` name along `axis`, as GatherElements has it.
Ints element_positions(const Ints& dims, const Array& indices, int64_t axis);

// The slices at `indices` along an axis, as Gather has it.
Array taken(const Array& data, int64_t axis, std::span<const int64_t> indices);

// Steps `position` on in row-major order. False when it has come round to the start.
bool advance(Ints& position, const Ints& dims);

}  // namespace mxviz::onnx_ops::kernels

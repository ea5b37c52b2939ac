// MXNet's quantized tensors: integers, and two float32 tensors of shape (1,) with the range that they span.
// The arithmetic is that of its MKL-DNN kernels, which are the ones that run such models on a CPU.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "mxnet_ops/definition.h"
#include "mxnet_ops/shared/idioms.h"

namespace mxviz::mxnet_ops::neural {

struct ValueRange {
  Value min, max;

  static ValueRange of_inputs(const Emitter& out, size_t first) {
    return {.min = out.input(first), .max = out.input(first + 1)};
  }
  static ValueRange around_zero(Emitter& out, Value magnitude);
  Value magnitude(Emitter& out) const;
  Value steps_per_unit(Emitter& out, DType dtype) const;
  void set_outputs(Emitter& out) const;  // 1 and 2
};

// The range that calibration found for an output, if it did.
class Calibration {
 public:
  explicit Calibration(AttrReader& attrs);

  explicit operator bool() const { return min_ && max_; }
  bool is_non_negative() const { return *this && min_.value_or(0) >= 0; }
  ValueRange range(Emitter& out) const;

 private:
  std::optional<double> min_, max_;
};

// Adds min_<name> and max_<name> for each of the first `count` inputs.
std::vector<InputPort> with_range_inputs(std::vector<InputPort> inputs, size_t count);
std::vector<OutputPort> outputs_with_range();

// The inputs from `first_input` on, and all outputs but the first, are the ends of ranges.
void infer_range_shapes(ShapeContext& ctx, size_t first_input);
void infer_range_types(ShapeContext& ctx, size_t first_input);
MaybeDType eight_bit_input(ShapeContext& ctx, size_t input);  // throws Fault for a dtype other than int8 and uint8

Value float_constant(Emitter& out, double value);                      // of shape (1,)
Value largest_magnitude(Emitter& out, Value value);                    // likewise
double steps_of(DType dtype);                                          // from 0 to the end of a range
Value saturated(Emitter& out, Value value, DType dtype);               // rounded to the nearest, ties to even
Value rescaled(Emitter& out, Value value, Value factor, DType dtype);  // multiplied as float32, then saturated
Value dequantized(Emitter& out, Value value, const ValueRange& range);
// Of int32 products of `data_type` and int8.
ValueRange product_range(Emitter& out, const ValueRange& data, const ValueRange& weight, DType data_type);
DType output_dtype(const Emitter& out);  // blocks the export when unknown

inline constexpr const char* kWithinSteps =
    "it is exported as float arithmetic on the quantized values; results may differ by a few steps, as MXNet's do "
    "between CPUs";

}  // namespace mxviz::mxnet_ops::neural

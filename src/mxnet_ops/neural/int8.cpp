#include "mxnet_ops/neural/int8.h"

#include <limits>

#include "mxnet_ops/neural/support.h"
#include "mxnet_ops/shared/idioms.h"

namespace mxviz::mxnet_ops::neural {

ValueRange ValueRange::around_zero(Emitter& out, Value magnitude) {
  return {.min = out.emit("Neg", {magnitude}), .max = magnitude};
}

Value ValueRange::magnitude(Emitter& out) const {
  return out.emit("Max", {out.emit("Abs", {min}), out.emit("Abs", {max})});
}

Value ValueRange::steps_per_unit(Emitter& out, DType dtype) const {
  return out.emit("Div", {float_constant(out, steps_of(dtype)), magnitude(out)});
}

void ValueRange::set_outputs(Emitter& out) const {
  out.set_output(1, min);
  out.set_output(2, max);
}

Calibration::Calibration(AttrReader& attrs)
    : min_(attrs.optional<double>("min_calib_range")), max_(attrs.optional<double>("max_calib_range")) {}

ValueRange Calibration::range(Emitter& out) const {
  if (!min_ || !max_) Emitter::block("it has no calibrated range; quantize the model with calibration data");
  return {.min = float_constant(out, *min_), .max = float_constant(out, *max_)};
}

std::vector<InputPort> with_range_inputs(std::vector<InputPort> inputs, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const InputPort port = inputs[i];
    for (const char* end : {"min_", "max_"}) inputs.push_back({.name = end + port.name, .slot = port.slot});
  }
  return inputs;
}

std::vector<OutputPort> outputs_with_range() {
  return {{.suffix = "output"}, {.suffix = "min_output"}, {.suffix = "max_output"}};
}

void infer_range_shapes(ShapeContext& ctx, size_t first_input) {
  for (size_t i = first_input; i < ctx.input_count(); ++i) ctx.unify(In(i), Shape{1});
  for (size_t i = 1; i < ctx.output_count(); ++i) ctx.unify(Out(i), Shape{1});
}

void infer_range_types(ShapeContext& ctx, size_t first_input) {
  for (size_t i = first_input; i < ctx.input_count(); ++i) ctx.unify(In(i), DType::float32);
  for (size_t i = 1; i < ctx.output_count(); ++i) ctx.unify(Out(i), DType::float32);
}

MaybeDType eight_bit_input(ShapeContext& ctx, size_t input) {
  const MaybeDType dtype = ctx.dtype(In(input));
  if (dtype && dtype != DType::int8 && dtype != DType::uint8) {
    throw Fault("dtype", fmt::format("the input '{}' must be int8 or uint8, but is {}", ctx.node().ports[input].name,
                                     name_of(*dtype)));
  }
  return dtype;
}

Value float_constant(Emitter& out, double value) {
  return out.constant(Array::of_numbers(DType::float32, {1}, {&value, 1}));
}

Value largest_magnitude(Emitter& out, Value value) {
  const Value magnitudes = out.emit("Abs", {out.cast(value, DType::float32)});
  return out.reshape(out.emit("ReduceMax", {magnitudes}, {{"keepdims", 0}}), Shape{1});
}

double steps_of(DType dtype) {
  if (dtype == DType::int32) return std::numeric_limits<int32_t>::max();
  return dtype == DType::uint8 ? 255.5 : 127.5;
}

Value saturated(Emitter& out, Value value, DType dtype) {
  constexpr double kLargestFloatInInt32 = 2147483520;
  const double high = dtype == DType::int32 ? kLargestFloatInInt32 : steps_of(dtype) - 0.5;
  const double low = dtype == DType::uint8 ? 0 : -steps_of(dtype) - 0.5;
  const Value rounded = out.emit("Round", {value});
  return out.cast(out.emit("Clip", {rounded, out.scalar_like(low, value), out.scalar_like(high, value)}), dtype);
}

Value rescaled(Emitter& out, Value value, Value factor, DType dtype) {
  return saturated(out, out.emit("Mul", {out.cast(value, DType::float32), factor}), dtype);
}

Value dequantized(Emitter& out, Value value, const ValueRange& range) {
  const Value step = with_scalar(out, "Div", range.magnitude(out), steps_of(out.dtype(value)));
  return out.emit("Mul", {out.cast(value, DType::float32), step});
}

ValueRange product_range(Emitter& out, const ValueRange& data, const ValueRange& weight, DType data_type) {
  const auto step = [&](const ValueRange& range, DType dtype) {
    return with_scalar(out, "Div", range.magnitude(out), steps_of(dtype) - 0.5);
  };
  const Value product_step = out.emit("Mul", {step(data, data_type), step(weight, DType::int8)});
  return ValueRange::around_zero(out, with_scalar(out, "Mul", product_step, steps_of(DType::int32)));
}

DType output_dtype(const Emitter& out) {
  const MaybeDType dtype = out.dtype(Out());
  if (!dtype) Emitter::block("the dtype of its output is unknown");
  return *dtype;
}

}  // namespace mxviz::mxnet_ops::neural

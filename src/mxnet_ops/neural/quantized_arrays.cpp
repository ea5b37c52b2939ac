// Operators without weights on quantized tensors.
#include "mxnet_ops/neural/families.h"
#include "mxnet_ops/neural/int8.h"
#include "mxnet_ops/neural/support.h"
#include "mxnet_ops/registry.h"
#include "mxnet_ops/shared/idioms.h"
#include "mxnet_ops/shared/inference.h"

namespace mxviz::mxnet_ops::neural {
namespace {

// A float operator that only moves the elements of one input, whose range therefore stays as it is.
class QuantizedMove final : public MxnetOperator {
 public:
  QuantizedMove(AttrReader& attrs, const char* plain) : plain_(find_definition(plain)->parse(attrs)) {}

  Ports ports() const override {
    std::vector<InputPort> inputs = plain_->ports().inputs;
    const std::vector<InputPort> last = with_range_inputs({inputs.back()}, 1);
    inputs.pop_back();
    return {.inputs = joined(inputs, last), .outputs = outputs_with_range()};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    plain_->infer_shapes(ctx);
    infer_range_shapes(ctx, range_input(ctx));
  }

  void infer_types(ShapeContext& ctx) const override {
    const size_t moved = range_input(ctx) - 1;
    if (ctx.node().slot(moved) == Slot::weight) ctx.unify(In(moved), DType::int8);
    ctx.same_type({In(moved), Out()});
    infer_range_types(ctx, range_input(ctx));
  }

  void lower(Emitter& out) const override {
    plain_->lower(out);
    ValueRange::of_inputs(out, range_input(out)).set_outputs(out);
  }

  std::string detail() const override { return plain_->detail(); }

 private:
  static size_t range_input(const NodeFacts& facts) { return facts.input_count() - 2; }

  std::unique_ptr<MxnetOperator> plain_;
};

class QuantizedRelu final : public MxnetOperator {
 public:
  explicit QuantizedRelu(AttrReader& attrs) { attrs.choice("act_type", {"relu"}); }

  Ports ports() const override {
    return {.inputs = with_range_inputs(data_inputs("data"), 1), .outputs = outputs_with_range()};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.same_shape({In(0), Out()});
    infer_range_shapes(ctx, 1);
  }

  void infer_types(ShapeContext& ctx) const override {
    ctx.unify(Out(), DType::int8);
    infer_range_types(ctx, 1);
  }

  void lower(Emitter& out) const override {
    const Value positive = out.emit("Relu", {out.cast(out.input(0), DType::float32)});
    out.set_output(saturated(out, positive, DType::int8));
    ValueRange::of_inputs(out, 1).set_outputs(out);
  }

  std::string detail() const override { return "relu"; }
};

// Unless one is known to be int8, MXNet takes an input for uint8.
MaybeDType joint_type(ShapeContext& ctx, size_t count) {
  DType joint = DType::uint8;
  for (size_t i = 0; i < count; ++i) {
    if (!eight_bit_input(ctx, i)) ctx.unify(In(i), DType::uint8);
    if (ctx.dtype(In(i)) == DType::int8) joint = DType::int8;
  }
  return joint;
}

class QuantizedConcat final : public MxnetOperator {
 public:
  explicit QuantizedConcat(AttrReader& attrs)
      : count_(attrs.count("num_args")), axis_(attrs.value_or<int64_t>("dim", 1)) {}

  Ports ports() const override {
    return {.inputs = with_range_inputs(numbered_inputs(count_), count_), .outputs = outputs_with_range()};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    infer_concatenation(ctx, count_, axis_);
    infer_range_shapes(ctx, count_);
  }

  void infer_types(ShapeContext& ctx) const override {
    ctx.unify(Out(), joint_type(ctx, count_));
    infer_range_types(ctx, count_);
  }

  void lower(Emitter& out) const override {
    Values minima = {float_constant(out, 0)};
    Values maxima = minima;
    for (size_t i = 0; i < count_; ++i) {
      minima.push_back(range_of(out, i).min);
      maxima.push_back(range_of(out, i).max);
    }
    const ValueRange range = {.min = out.emit("Min", minima), .max = out.emit("Max", maxima)};
    const DType dtype = output_dtype(out);
    const Value steps = range.steps_per_unit(out, dtype);
    Values parts;
    for (size_t i = 0; i < count_; ++i) {
      const Value own_steps = range_of(out, i).steps_per_unit(out, out.dtype(out.input(i)));
      parts.push_back(rescaled(out, out.input(i), out.emit("Div", {steps, own_steps}), dtype));
    }
    out.set_output(out.concat(parts, axis_));
    range.set_outputs(out);
  }

  std::string detail() const override { return fmt::format("axis {}", axis_); }

 private:
  ValueRange range_of(Emitter& out, size_t input) const { return ValueRange::of_inputs(out, count_ + 2 * input); }

  size_t count_;
  int64_t axis_;
};

class QuantizedPair : public MxnetOperator {
 public:
  Ports ports() const override {
    return {.inputs = data_inputs("lhs rhs lhs_min lhs_max rhs_min rhs_max"), .outputs = outputs_with_range()};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.same_shape({In(0), In(1), Out()});
    infer_range_shapes(ctx, 2);
  }

 protected:
  explicit QuantizedPair(AttrReader& attrs) : calibration_(attrs) {}

  static ValueRange range_of(Emitter& out, size_t input) { return ValueRange::of_inputs(out, 2 + 2 * input); }
  static Value steps_per_unit(Emitter& out, size_t input) {
    return range_of(out, input).steps_per_unit(out, out.dtype(out.input(input)));
  }

  Calibration calibration_;
};

class QuantizedAdd final : public QuantizedPair {
 public:
  explicit QuantizedAdd(AttrReader& attrs) : QuantizedPair(attrs) {}

  void infer_types(ShapeContext& ctx) const override {
    const MaybeDType joint = joint_type(ctx, 2);
    ctx.unify(Out(), calibration_ ? joint : DType::int32);
    infer_range_types(ctx, 2);
  }

  void lower(Emitter& out) const override {
    if (!calibration_ && out.dtype(In(0)) == out.dtype(In(1))) return lower_to_int32(out);
    const ValueRange range = calibration_.range(out);
    const DType dtype = output_dtype(out);
    const Value steps = range.steps_per_unit(out, dtype);
    Values terms;
    for (const size_t i : {0, 1}) {
      const Value term =
          out.emit("Mul", {out.cast(out.input(i), DType::float32), out.emit("Div", {steps, steps_per_unit(out, i)})});
      // Beside a signed term, an unsigned one is first made signed.
      terms.push_back(out.dtype(out.input(i)) == dtype ? term : out.cast(saturated(out, term, dtype), DType::float32));
    }
    out.set_output(saturated(out, out.emit("Add", terms), dtype));
    range.set_outputs(out);
  }

 private:
  static void lower_to_int32(Emitter& out) {
    const Values magnitudes = {range_of(out, 0).magnitude(out), range_of(out, 1).magnitude(out)};
    const Value total = out.emit("Add", magnitudes);
    const Value divisor = with_scalar(out, "Mul", total, steps_of(out.dtype(out.input(0))));
    Values terms;
    for (const size_t i : {0, 1}) {
      const Value factor = out.emit("Div", {with_scalar(out, "Mul", magnitudes[i], steps_of(DType::int32)), divisor});
      terms.push_back(out.emit("Mul", {out.cast(out.input(i), DType::float32), factor}));
    }
    out.set_output(saturated(out, out.emit("Add", terms), DType::int32));
    ValueRange::around_zero(out, total).set_outputs(out);
  }
};

class QuantizedMultiply final : public QuantizedPair {
 public:
  explicit QuantizedMultiply(AttrReader& attrs)
      : QuantizedPair(attrs), gives_floats_(attrs.value_or<bool>("enable_float_output", false)) {}

  Ports ports() const override {
    Ports ports = QuantizedPair::ports();
    if (gives_floats_) ports.outputs.resize(1);
    return ports;
  }

  void infer_types(ShapeContext& ctx) const override {
    const DType quantized = calibration_ ? DType::int8 : DType::int32;
    ctx.unify(Out(), gives_floats_ ? DType::float32 : quantized);
    infer_range_types(ctx, 2);
  }

  void lower(Emitter& out) const override {
    if (out.dtype(In(0)) != DType::int8 || out.dtype(In(1)) != DType::int8)
      Emitter::block("MXNet runs it on int8 only");
    const Value product =
        out.emit("Mul", {out.cast(out.input(0), DType::float32), out.cast(out.input(1), DType::float32)});
    if (!gives_floats_ && !calibration_) {
      out.fit_output(product);
      return product_range(out, range_of(out, 0), range_of(out, 1), DType::int8).set_outputs(out);
    }
    Value factor = gives_floats_ ? float_constant(out, 1) : calibration_.range(out).steps_per_unit(out, DType::int8);
    for (const size_t i : {0, 1}) factor = out.emit("Div", {factor, steps_per_unit(out, i)});
    out.fit_output(out.emit("Mul", {product, factor}));  // MXNet truncates here, as the cast does
    if (!gives_floats_) calibration_.range(out).set_outputs(out);
  }

 private:
  bool gives_floats_;
};

}  // namespace

void add_quantized_arrays(Catalogue& catalogue) {
  catalogue.add<QuantizedMove>(contrib_names("quantized_flatten"), Family::reshaping, "Flatten");
  catalogue.add<QuantizedMove>("_contrib_quantized_reshape quantized_reshape", Family::reshaping, "Reshape");
  catalogue.add<QuantizedMove>("_contrib_quantized_transpose quantized_transpose", Family::reshaping, "transpose");
  catalogue.add<QuantizedMove>("_npx_quantized_reshape", Family::reshaping, "_npx_reshape");
  catalogue.add<QuantizedMove>("_npx_quantized_transpose", Family::reshaping, "_npi_transpose");
  catalogue.add<QuantizedMove>(contrib_names("quantized_embedding"), Family::layer, "Embedding");
  catalogue.add<QuantizedRelu>(contrib_names("quantized_act"), Family::activation);
  catalogue.add<QuantizedConcat>("_contrib_quantized_concat", Family::reshaping);
  catalogue.add<QuantizedAdd>(contrib_names("quantized_elemwise_add"), Family::arithmetic);
  catalogue.add<QuantizedMultiply>(contrib_names("quantized_elemwise_mul"), Family::arithmetic);
}

}  // namespace mxviz::mxnet_ops::neural

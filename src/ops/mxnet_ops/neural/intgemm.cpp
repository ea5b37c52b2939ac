// MXNet 2's operators for the intgemm library. Prepared weights are in an order that depends on the CPU, so what
// makes or reads them cannot be exported.
#include "ops/mxnet_ops/neural/dense.h"
#include "ops/mxnet_ops/neural/families.h"
#include "ops/mxnet_ops/neural/int8.h"
#include "ops/mxnet_ops/neural/support.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops::neural {
namespace {

class MaxAbsolute final : public MxnetOperator {
 public:
  explicit MaxAbsolute(AttrReader& attrs) { attrs.ignore_rest(); }

  void infer_shapes(ShapeContext& ctx) const override { ctx.unify(Out(), Shape{1}); }
  void infer_types(ShapeContext& ctx) const override { unify_all_types(ctx, DType::float32); }
  void lower(Emitter& out) const override { out.set_output(largest_magnitude(Expr::input(out))); }
};

class Preparation : public MxnetOperator {
 public:
  void infer_shapes(ShapeContext& ctx) const override {
    ctx.same_shape({In(0), Out()});
    infer_range_shapes(ctx, 1);
  }

  void infer_types(ShapeContext& ctx) const override {
    ctx.unify(In(0), ctx.has(In(1)) ? DType::float32 : DType::int8);
    ctx.unify(Out(), DType::int8);
    infer_range_types(ctx, 1);
  }
};

class PrepareData final : public Preparation {
 public:
  explicit PrepareData(AttrReader& attrs) { attrs.ignore_rest(); }

  Ports ports() const override { return {.inputs = data_inputs("data maxabs")}; }

  void lower(Emitter& out) const override {
    constexpr double kSteps = 127;
    const Expr steps = Expr::input(out) * (float_constant(out, kSteps) / Expr::input(out, 1));
    out.fit_output(saturated(larger(steps, -kSteps), DType::int8));
  }
};

class PrepareWeight final : public Preparation {
 public:
  explicit PrepareWeight(AttrReader& attrs) : is_quantized_(attrs.value_or<bool>("already_quantized", false)) {}

  Ports ports() const override { return {.inputs = data_inputs(is_quantized_ ? "weight" : "weight maxabs")}; }

 private:
  bool is_quantized_;
};

class TakeWeight final : public MxnetOperator {
 public:
  explicit TakeWeight(AttrReader& attrs) { attrs.ignore_rest(); }

  Ports ports() const override { return {.inputs = {{.name = "weight", .slot = Slot::weight}, {.name = "indices"}}}; }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.unify(Out(), ctx.ranked(In(1), 1) + ctx.ranked(In(0), 2).from(1));
  }

  void infer_types(ShapeContext& ctx) const override {
    for (const Port port : {In(0), Out()}) ctx.unify(port, DType::int8);
    ctx.unify(In(1), DType::int32);
  }
};

class IntgemmFullyConnected final : public FullyConnected {
 public:
  explicit IntgemmFullyConnected(AttrReader& attrs)
      : FullyConnected(attrs), gives_floats_(attrs.choice("out_type", {"float32", "int32"}, "float32") == "float32") {}

  Ports ports() const override {
    Ports ports = FullyConnected::ports();
    if (gives_floats_) ports.inputs.insert(ports.inputs.begin() + 2, {.name = "scaling", .slot = Slot::weight});
    return ports;
  }

  void infer_shapes(ShapeContext& ctx) const override {
    infer_with_bias_at(ctx, gives_floats_ ? 3 : 2);
    if (gives_floats_) ctx.unify(In(2), Shape{1});
  }

  void infer_types(ShapeContext& ctx) const override {
    ctx.unify(In(1), DType::int8);
    for (const Port port : {In(2), In(3), Out()}) ctx.unify(port, gives_floats_ ? DType::float32 : DType::int32);
  }

  void lower(Emitter& /*out*/) const override {
    Emitter::block("the order of its prepared weights depends on the CPU; export the float model");
  }

 private:
  bool gives_floats_;
};

}  // namespace

void add_intgemm_operators(Catalogue& catalogue) {
  catalogue.add<MaxAbsolute>(contrib_names("intgemm_maxabsolute"), Family::quantisation);
  catalogue.add<PrepareData>(contrib_names("intgemm_prepare_data"), Family::quantisation);
  catalogue.add<PrepareWeight>(contrib_names("intgemm_prepare_weight"), Family::quantisation);
  catalogue.add<TakeWeight>(contrib_names("intgemm_take_weight"), Family::quantisation);
  catalogue.add<IntgemmFullyConnected>(contrib_names("intgemm_fully_connected"), Family::layer).exports = false;
}

}  // namespace mxviz::mxnet_ops::neural

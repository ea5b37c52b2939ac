#include <limits>

#include "ops/mxnet_ops/neural/families.h"
#include "ops/mxnet_ops/neural/support.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/expr.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::neural {
namespace {

enum class SoftmaxKind : uint8_t { plain, logarithm, minimum };

// What the softmaxes along one axis share.
class AxisSoftmax : public MxnetOperator {
 public:
  std::string detail() const override {
    return fmt::format("axis {}{}", axis_, temperature_ == 1 ? "" : ", temperature " + shortest_text(temperature_));
  }

 protected:
  AxisSoftmax(AttrReader& attrs, SoftmaxKind kind)
      : kind_(kind),
        axis_(attrs.value_or<int64_t>("axis", -1)),
        temperature_(attrs.optional<double>("temperature").value_or(1)) {}

  // With `keep`, only the elements where it holds take part.
  Expr softmax(Expr data, const std::optional<Expr>& keep) const {
    if (kind_ == SoftmaxKind::minimum) data = -data;
    if (temperature_ != 1) data = data / temperature_;
    const auto masked = [&](const Expr& term, double fill) { return keep ? where(*keep, term, fill) : term; };
    const bool is_log = kind_ == SoftmaxKind::logarithm;
    const Expr result =
        masked(data, -largest_of(data.dtype())).apply(is_log ? "LogSoftmax" : "Softmax", {}, {{"axis", axis_}});
    return masked(result, is_log ? -std::numeric_limits<double>::infinity() : 0);
  }

  SoftmaxKind kind_;
  int64_t axis_;
  double temperature_;
};

class Softmax final : public AxisSoftmax {
 public:
  Softmax(AttrReader& attrs, SoftmaxKind kind)
      : AxisSoftmax(attrs, kind),
        dtype_(read_float_type(attrs)),
        uses_length_(attrs.optional_or<bool>("use_length", false).value_or(false)) {
    if (uses_length_ && kind != SoftmaxKind::plain) attrs.reject("use_length", "only softmax takes a length");
  }

  Ports ports() const override { return {.inputs = data_inputs(uses_length_ ? "data length" : "data")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.same_shape({In(0), Out()});
    if (!data.has_rank()) return;
    const Shape rows = at_least_vector(data).without(axis_);
    ctx.unify(In(1), rows.rank() == 0 ? Shape{1} : rows);
  }

  void infer_types(ShapeContext& ctx) const override { infer_stated_or_same(ctx, dtype_); }

  void lower(Emitter& out) const override {
    Expr data = Expr::input(out);
    if (dtype_ && (!is_float(data.dtype()) || size_of(*dtype_) > size_of(data.dtype()))) data = data.cast(*dtype_);
    if (data.rank() == 0) data = data.unsqueeze(0);
    out.fit_output(softmax(data, uses_length_ ? std::optional(within_length(out)) : std::nullopt));
  }

 private:
  Expr within_length(Emitter& out) const {
    const Shape data = out.shape(In(0));
    const Expr lengths = Expr::input(out, 1).cast(DType::int64).reshape(data.with(axis_, 1));
    return positions(out, data[axis_]).along(axis_, data.rank()) < lengths;
  }

  MaybeDType dtype_;
  bool uses_length_;
};

class MaskedSoftmax final : public AxisSoftmax {
 public:
  MaskedSoftmax(AttrReader& attrs, SoftmaxKind kind) : AxisSoftmax(attrs, kind) {
    attrs.optional_or<bool>("normalize", true);  // only guards against overflow
  }

  Ports ports() const override { return {.inputs = data_inputs("data mask")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.same_shape({In(0), Out()});
    if (!data.has_rank()) return;
    data.axis(axis_);
    require_broadcast(ctx, ctx.ranked(In(1), data.rank()), data);
  }

  void infer_types(ShapeContext& ctx) const override { ctx.same_type({In(0), Out()}); }

  void lower(Emitter& out) const override { out.set_output(softmax(Expr::input(out), Expr::input(out, 1).truth())); }
};

class SoftmaxActivation final : public MxnetOperator {
 public:
  explicit SoftmaxActivation(AttrReader& attrs) : mode_(attrs.choice("mode", {"instance", "channel"}, "instance")) {}

  void infer_shapes(ShapeContext& ctx) const override { ctx.all_same_shape(); }

  void lower(Emitter& out) const override {
    out.set_output(out.emit("Softmax", {out.input(0)}, {{"axis", mode_ == "channel" ? 1 : -1}}));
  }

  std::string detail() const override { return mode_; }

 private:
  std::string mode_;
};

class SoftmaxOutput final : public MxnetOperator {
 public:
  explicit SoftmaxOutput(AttrReader& attrs)
      : over_channels_(attrs.value_or<bool>("multi_output", false)),
        over_last_axis_(attrs.value_or<bool>("preserve_shape", false)) {
    attrs.value_or<double>("grad_scale", 1);
    attrs.value_or<double>("ignore_label", -1);
    attrs.value_or<bool>("use_ignore", false);
    attrs.choice("normalization", {"null", "batch", "valid"}, "null");
    attrs.value_or<bool>("out_grad", false);
    attrs.value_or<double>("smooth_alpha", 0, {.low = 0, .high = 1});
  }

  Ports ports() const override { return {.inputs = {{.name = "data"}, {.name = "label", .slot = Slot::label}}}; }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.same_shape({In(0), Out()});
    const Shape data = with_rank_at_least(ctx, In(0), over_channels_ ? 2 : 1);
    if (!data.has_rank()) return;
    if (over_channels_) {
      unify_one_of(ctx, In(1), {Shape{data[0], data.from(2).elements()}, data.without(1), data.with(1, 1), data});
    } else {
      unify_one_of(ctx, In(1), {ctx.in_mode(data.until(-1)), data});
    }
  }

  void lower(Emitter& out) const override {
    const Value data = out.input(0);
    const Shape shape = out.shape(In(0));
    if (over_channels_ || over_last_axis_ || shape.rank() == 2) {
      return out.set_output(out.emit("Softmax", {data}, {{"axis", over_channels_ ? 1 : -1}}));
    }
    if (!surely_equal(shape.from(2).elements(), 1)) {
      out.caveat(Severity::note,
                 "the softmax runs over all axes after the first, as in MXNet's plain kernel; MKL-DNN builds differ");
    }
    const Value rows = out.emit("Flatten", {data}, {{"axis", 1}});
    out.set_output(out.reshape(out.emit("Softmax", {rows}, {{"axis", -1}}), shape));
  }

  std::string detail() const override {
    if (over_channels_) return "axis 1";
    return over_last_axis_ ? "axis -1" : "";
  }

 private:
  bool over_channels_, over_last_axis_;
};

}  // namespace

void add_softmaxes(Catalogue& catalogue) {
  using enum SoftmaxKind;
  catalogue.add<Softmax>("softmax _npx_softmax", Family::activation, plain);
  catalogue.add<Softmax>("log_softmax _npx_log_softmax", Family::activation, logarithm);
  catalogue.add<Softmax>("softmin", Family::activation, minimum);
  catalogue.add<MaskedSoftmax>("masked_softmax _npx_masked_softmax", Family::activation, plain);
  catalogue.add<MaskedSoftmax>("masked_log_softmax _npx_masked_log_softmax", Family::activation, logarithm);
  catalogue.add<SoftmaxActivation>("SoftmaxActivation", Family::activation);
  catalogue.add<SoftmaxOutput>("SoftmaxOutput Softmax", Family::loss);
}

}  // namespace mxviz::mxnet_ops::neural

// Normalisations that take their statistics from the input itself.
#include "base/diag/phrases.h"
#include "ops/mxnet_ops/neural/families.h"
#include "ops/mxnet_ops/neural/support.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::neural {
namespace {

Ports ports_with_statistics(const char* spread, bool shown) {
  return {
      .inputs = data_and_weights("gamma beta"),
      .outputs = {{.suffix = "output"}, {.suffix = "mean", .hidden = !shown}, {.suffix = spread, .hidden = !shown}}};
}

void unify_scale_and_shift(ShapeContext& ctx, const Dim& size) {
  ctx.unify(In(1), Shape{size});
  ctx.same_shape({In(1), In(2)});
}

void unify_statistics(ShapeContext& ctx, const Shape& shape) {
  ctx.unify(Out(1), shape);
  ctx.unify(Out(2), shape);
}

// Sets the outputs for the mean and the standard deviation along `axis`, and returns the data in units of them.
Expr standardise(const Expr& data, int64_t axis, double epsilon) {
  Emitter& out = data.out();
  const Expr mean = data.reduce("ReduceMean", {axis}, true);
  const Expr centred = data - mean;
  const Expr deviation = root((centred * centred).reduce("ReduceMean", {axis}, true) + epsilon);
  if (out.wanted(1)) out.fit_output(1, mean);
  if (out.wanted(2)) out.fit_output(2, deviation);
  return centred / deviation;
}

Expr scale_and_shift_axis_1(const Expr& data) {
  const Expr product = data * Expr::input(data.out(), 1).along(1, data.rank());
  return product + Expr::input(data.out(), 2).along(1, data.rank());
}

class LayerNorm final : public MxnetOperator {
 public:
  explicit LayerNorm(AttrReader& attrs)
      : axis_(attrs.value_or<int64_t>("axis", -1)),
        epsilon_(attrs.value_or<double>("eps", 1e-5)),
        shows_statistics_(attrs.value_or<bool>("output_mean_var", false)) {}

  Ports ports() const override { return ports_with_statistics("std", shows_statistics_); }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.same_shape({In(0), Out()});
    unify_scale_and_shift(ctx, data.has_rank() ? data[axis_] : Dim());
    unify_statistics(ctx, data.with(axis_, 1));
  }

  // ONNX normalises all axes from the one named, so that one goes last.
  void lower(Emitter& out) const override {
    const Expr data = Expr::input(out);
    const Expr result = data.swap_axes(axis_, -1).apply("LayerNormalization", {out.input(1), out.input(2)},
                                                        {{"axis", -1}, {"epsilon", epsilon_}});
    out.set_output(result.swap_axes(axis_, -1));
    if (out.wanted(1) || out.wanted(2)) standardise(data, axis_, epsilon_);
  }

  std::string detail() const override { return axis_ == -1 ? "" : fmt::format("axis {}", axis_); }

 private:
  int64_t axis_;
  double epsilon_;
  bool shows_statistics_;
};

class GroupNorm final : public MxnetOperator {
 public:
  explicit GroupNorm(AttrReader& attrs)
      : groups_(attrs.value_or<int64_t>("num_groups", 1, at_least(1))),
        epsilon_(attrs.value_or<double>("eps", 1e-5)),
        shows_statistics_(attrs.value_or<bool>("output_mean_var", false)),
        scales_channels_(is_from_mxnet2(attrs)) {}

  Ports ports() const override { return ports_with_statistics("std", shows_statistics_); }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.same_shape({In(0), Out()});
    const Shape data = with_rank_at_least(ctx, In(0), 3);
    if (!data.has_rank()) return;
    ctx.divide_evenly(data[1], groups_, "the input's channels");
    unify_scale_and_shift(ctx, scales_channels_ ? data[1] : Dim(groups_));
    unify_statistics(ctx, Shape{data[0], groups_});
  }

  void lower(Emitter& out) const override {
    const Shape shape = out.shape(In(0));
    const Expr grouped = Expr::input(out).reshape({shape[0], groups_, shape[1] / groups_ * shape.from(2).elements()});
    const Expr result = normalised(grouped).reshape(shape);
    out.set_output(scales_channels_ ? scale_and_shift_axis_1(result) : result);
  }

  std::string detail() const override { return counted(groups_, "group"); }

 private:
  // Gamma and beta are applied here if they are the groups'.
  Expr normalised(const Expr& grouped) const {
    Emitter& out = grouped.out();
    // Spelt out, float64 keeps its precision.
    if (grouped.dtype() == DType::float64 || out.wanted(1) || out.wanted(2)) {
      const Expr standard = standardise(grouped, 2, epsilon_);
      return scales_channels_ ? standard : scale_and_shift_axis_1(standard);
    }
    const Expr scale = scales_channels_ ? grouped.filled({groups_}, 1) : Expr::input(out, 1);
    const Expr shift = scales_channels_ ? grouped.filled({groups_}, 0) : Expr::input(out, 2);
    return grouped.apply("InstanceNormalization", {scale, shift}, {{"epsilon", epsilon_}});
  }

  int64_t groups_;
  double epsilon_;
  bool shows_statistics_;
  bool scales_channels_;  // MXNet 1 has one gamma and beta for each group
};

class InstanceNorm final : public MxnetOperator {
 public:
  explicit InstanceNorm(AttrReader& attrs)
      : epsilon_(attrs.value_or<double>("eps", 1e-3)), any_dtype_(is_from_mxnet2(attrs)) {}

  Ports ports() const override { return ports_with_statistics("var", /*shown=*/false); }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.same_shape({In(0), Out()});
    const Shape data = with_rank_at_least(ctx, In(0), 3);
    unify_scale_and_shift(ctx, data.has_rank() ? data[1] : Dim());
    unify_statistics(ctx, data.until(2));
  }

  void infer_types(ShapeContext& ctx) const override {
    if (!any_dtype_) ctx.unify(In(0), DType::float32);
    ctx.all_same_type();
  }

  void lower(Emitter& out) const override {
    out.set_output(emit_layer(out, "InstanceNormalization", out.inputs(), {{"epsilon", epsilon_}}));
  }

 private:
  double epsilon_;
  bool any_dtype_;
};

class L2Normalization final : public MxnetOperator {
 public:
  explicit L2Normalization(AttrReader& attrs)
      : epsilon_(attrs.value_or<double>("eps", 1e-10)),
        mode_(attrs.choice("mode", {"instance", "channel", "spatial"}, "instance")) {}

  Ports ports() const override {
    return {.inputs = data_inputs("data"), .outputs = {{.suffix = "output"}, {.suffix = "norm", .hidden = true}}};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.same_shape({In(0), Out()});
    const Shape data = with_rank_at_least(ctx, In(0), mode_ == "instance" ? 1 : 3);
    ctx.unify(Out(1), mode_ == "channel" ? data.with(1, 1) : data.until(mode_ == "instance" ? 1 : 2));
  }

  void lower(Emitter& out) const override {
    const Expr data = Expr::input(out);
    const Ints axes = mode_ == "channel" ? Ints{1} : axes_between(mode_ == "instance" ? 1 : 2, data.rank());
    const Expr norm = root((data * data).reduce("ReduceSum", axes, true) + epsilon_);
    out.set_output(data / norm);
    if (out.wanted(1)) out.fit_output(1, norm);
  }

  std::string detail() const override { return mode_; }

 private:
  double epsilon_;
  std::string mode_;
};

class LocalResponseNorm final : public MxnetOperator {
 public:
  explicit LocalResponseNorm(AttrReader& attrs)
      : alpha_(attrs.value_or<double>("alpha", 1e-4)),
        beta_(attrs.value_or<double>("beta", 0.75)),
        bias_(attrs.value_or<double>("knorm", 2)),
        size_(attrs.required<int64_t>("nsize", at_least(1))) {}

  Ports ports() const override {
    return {.inputs = data_inputs("data"), .outputs = {{.suffix = "output"}, {.suffix = "tmp_norm", .hidden = true}}};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.all_same_shape();
    if (data.has_rank() && data.rank() != 2) ctx.ranked(In(0), 4);  // MKL-DNN builds take a matrix too
  }

  void lower(Emitter& out) const override {
    const Expr data = Expr::input(out);
    if (size_ % 2 == 0)
      Emitter::block(fmt::format("only some builds of MXNet run LRN with an even nsize of {}", size_));
    if (data.rank() != 4) Emitter::block("only some builds of MXNet run LRN on a matrix");
    out.set_output(
        emit_layer(out, "LRN", {data}, {{"size", size_}, {"alpha", alpha_}, {"beta", beta_}, {"bias", bias_}}));
    if (out.wanted(1)) out.set_output(1, divisor_base(data));
  }

  std::string detail() const override { return fmt::format("size {}", size_); }

 private:
  Expr divisor_base(const Expr& data) const {
    const Ints pads = {size_ / 2, 0, 0, size_ / 2, 0, 0};
    const Expr mean_square =
        emit_layer(data.out(), "AveragePool", {(data * data).unsqueeze(1)},
                   {{"kernel_shape", Ints{size_, 1, 1}}, {"pads", pads}, {"count_include_pad", 1}});
    return mean_square.squeeze({1}) * alpha_ + bias_;
  }

  double alpha_, beta_, bias_;
  int64_t size_;
};

}  // namespace

void add_normalisations(Catalogue& catalogue) {
  catalogue.add<LayerNorm>("LayerNorm _npx_layer_norm", Family::normalisation);
  catalogue.add<GroupNorm>("GroupNorm _npx_group_norm", Family::normalisation);
  catalogue.add<InstanceNorm>("InstanceNorm _npx_instance_norm", Family::normalisation);
  catalogue.add<L2Normalization>("L2Normalization", Family::normalisation);
  catalogue.add<LocalResponseNorm>("LRN", Family::normalisation);
}

}  // namespace mxviz::mxnet_ops::neural

// Convolutions whose taps are moved by learnt offsets, and in the modulated kind also weighted.
#include "ops/mxnet_ops/neural/convolution.h"
#include "ops/mxnet_ops/neural/families.h"
#include "ops/mxnet_ops/shared/idioms.h"

namespace mxviz::mxnet_ops::neural {
namespace {

class DeformableConvolution final : public Convolution {
 public:
  DeformableConvolution(AttrReader& attrs, bool modulated)
      : Convolution(attrs, Kind::deformable),
        offset_groups_(attrs.value_or<int64_t>("num_deformable_group", 1, at_least(1))),
        modulated_(modulated) {
    if (modulated) attrs.value_or<int64_t>("im2col_step", 64, at_least(0));
    if (window_.rank() != 2) attrs.reject("kernel", "a deformable kernel must have 2 sizes");
    if (layout_.has_channels_last()) attrs.reject("layout", "a deformable convolution has its channels first");
  }

  Ports ports() const override {
    Ports ports = Convolution::ports();
    const std::vector<InputPort> deformation = data_inputs(modulated_ ? "offset mask" : "offset");
    ports.inputs.insert(ports.inputs.begin() + 1, deformation.begin(), deformation.end());
    return ports;
  }

  void infer_shapes(ShapeContext& ctx) const override {
    infer_with_weight_at(ctx, weight_input());
    ctx.divide_evenly(ctx.shape(In(0))[1], offset_groups_, "the input's channels");
    const Shape output = ctx.shape(Out());
    ctx.unify(In(1), output.with(1, window_.volume() * offset_groups_ * 2));
    if (modulated_) ctx.unify(In(2), output.with(1, window_.volume() * offset_groups_));
  }

  // Samples every tap, and then mixes them with a 1×1 convolution.
  void lower(Emitter& out) const override {
    const Shape data = out.shape(In(0));
    const Dim column = data[1] * window_.volume();
    Values inputs = {out.reshape(sample_taps(out), out.shape(Out()).with(1, column)),
                     out.reshape(out.input(weight_input()), Shape{filters_, column / groups_, 1, 1})};
    if (has_bias_) inputs.push_back(out.input(weight_input() + 1));
    out.set_output(apply(out, "Conv", inputs, {{"kernel_shape", Ints{1, 1}}}));
  }

  std::string title() const override { return modulated_ ? "ModulatedDeformableConvolution" : "DeformableConvolution"; }

 private:
  size_t weight_input() const { return modulated_ ? 3 : 2; }

  // As (batch × offset groups, channels of a group, taps × rows, columns).
  Value sample_taps(Emitter& out) const {
    const Shape data = out.shape(In(0));
    const Shape stops = out.shape(Out()).from(2);
    const Shape plane = {data[0] * offset_groups_, 1, window_.volume() * stops[0], stops[1]};
    const Expr offsets = Expr::input(out, 1).reshape(Shape{plane[0]} + Shape(window_.kernel) + Shape{2} + stops);
    Exprs grid;
    Exprs weights;
    if (modulated_) weights.push_back(Expr::input(out, 2).reshape(plane));
    for (const int64_t axis : {1, 0}) {  // GridSample takes x first
      const Expr places = tap_places(offsets, axis).reshape(plane);
      const Expr size = places.size(data[axis + 2]);
      const Expr from_start = !(places < 0);
      if (!modulated_) weights.push_back(both(from_start, places < size).cast(places.dtype()));
      grid.push_back(((places * 2 + 1) / size - 1).reshape(plane.without(1) + Shape{1}));
    }
    // The first kind is 0 outside the picture and repeats the edge within its last pixel; the second fades out.
    const Expr pictures = Expr::input(out).reshape(Shape{plane[0], data[1] / offset_groups_} + data.from(2));
    const Expr samples =
        emit_layer(out, "GridSample", {pictures, join(grid, 3)},
                   {{"mode", "bilinear"}, {"padding_mode", modulated_ ? "zeros" : "border"}, {"align_corners", 0}});
    return samples * (modulated_ ? weights[0] : weights[0] * weights[1]);
  }

  // In pixels, as (batch × offset groups, kernel rows, kernel columns, rows, columns).
  Expr tap_places(const Expr& offsets, int64_t axis) const {
    Emitter& out = offsets.out();
    const Expr taps = window_.taps(out, axis, out.shape(Out())[axis + 2]);
    const Expr regular =
        (taps - taps.size(window_.pad[axis])).cast(offsets.dtype()).unsqueeze(axis == 0 ? Ints{1, 3} : Ints{0, 2});
    return offsets.at(3, axis) + regular;
  }

  int64_t offset_groups_;
  bool modulated_;
};

}  // namespace

void add_deformable_convolutions(Catalogue& catalogue) {
  for (const char* name : {"_contrib_DeformableConvolution", "_npx_deformable_convolution"}) {
    catalogue.add<DeformableConvolution>(name, Family::layer, false);
  }
  for (const char* name : {"_contrib_ModulatedDeformableConvolution", "_npx_modulated_deformable_convolution"}) {
    catalogue.add<DeformableConvolution>(name, Family::layer, true);
  }
}

}  // namespace mxviz::mxnet_ops::neural

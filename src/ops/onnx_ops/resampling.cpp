#include <cmath>
#include <numeric>

#include "ops/onnx_ops/definition.h"
#include "ops/onnx_ops/kernels/kernels.h"

namespace mxviz::onnx_ops {
namespace {

Dim scaled_size(const Dim& size, double scale) {
  constexpr double kLargest = 0x1p30;
  if (std::isnan(scale) || scale <= 0 || scale >= kLargest)
    throw Fault("shape", fmt::format("a scale is {}", shortest_text(scale)));
  if (scale == std::floor(scale)) return size * static_cast<int64_t>(scale);
  if (size.is_number()) {
    const float scaled = static_cast<float>(size.number()) * static_cast<float>(scale);  // float32, as runtimes do
    return scaled < kLargest ? Dim(static_cast<int64_t>(scaled)) : Dim();
  }
  constexpr int64_t kDenominator = 64;  // such fractions are exact in float32
  const double numerator = scale * kDenominator;
  if (numerator != std::floor(numerator)) return {};
  const int64_t common = std::gcd(static_cast<int64_t>(numerator), kDenominator);
  return size * (static_cast<int64_t>(numerator) / common) / (kDenominator / common);
}

void infer_resize(ShapeContext& ctx) {
  Shape shape = ctx.shape(In(0));
  if (!shape.has_rank()) return;
  ctx.ranked(Out(), shape.rank());
  Ints all_axes(shape.rank());
  std::iota(all_axes.begin(), all_axes.end(), 0);
  const Ints axes = ints_of(ctx.node(), "axes", all_axes);
  axis_mask(axes, shape.rank());
  const auto require_count = [&](size_t count, std::string_view what) {
    if (count != axes.size()) ctx.fail("there are {} {} for {} axes", count, what, axes.size());
  };

  if (ctx.has(In(3)) && ctx.shape(In(3)).elements() != Dim(0)) {
    const std::optional<Dims> sizes = elements_of(ctx.facts(In(3)));
    if (!sizes || text_of(ctx.node(), "keep_aspect_ratio_policy") != "stretch") return;
    require_count(sizes->size(), "sizes");
    for (size_t index = 0; index < axes.size(); ++index) {
      if (surely_less((*sizes)[index], 0)) ctx.fail("the sizes hold {}", (*sizes)[index].str());
      shape[axes[index]] = (*sizes)[index];
    }
  } else {
    if (!ctx.has(In(2))) ctx.fail("there are neither scales nor sizes");
    const std::optional<Array>& scales = ctx.facts(In(2)).value;
    if (!scales || text_of(ctx.node(), "coordinate_transformation_mode") == "tf_crop_and_resize") return;
    require_count(scales->size(), "scales");
    for (size_t index = 0; index < axes.size(); ++index) {
      shape[axes[index]] = scaled_size(shape[axes[index]], scales->number(index));
    }
  }
  ctx.unify(Out(), shape);
}

bool only_picks(const Node& resize) {
  return text_of(resize, "mode") == "nearest" &&
         text_of(resize, "coordinate_transformation_mode") != "tf_crop_and_resize";
}

void infer_grid_sample(ShapeContext& ctx) {
  require_rank_at_least(ctx, 3);
  const Shape data = ctx.shape(In(0));
  if (data.has_rank()) ctx.unify(In(1), Shape::of_rank(data.rank()).with(0, data[0]).with(-1, data.rank() - 2));
  ctx.unify(Out(), data.until(2) + ctx.shape(In(1)).slice(1, -1));
}

void infer_roi_align(ShapeContext& ctx) {
  const Dim regions = ctx.unify(In(1), Shape{Dim(), 4})[0];
  ctx.unify(In(2), Shape{regions});
  for (const char* name : {"output_height", "output_width"}) require_at_least(ctx.node(), name, 1);
  ctx.unify(Out(), Shape{regions, ctx.ranked(In(0), 4)[1], int_of(ctx.node(), "output_height"),
                         int_of(ctx.node(), "output_width")});
}

void infer_roi_pool(ShapeContext& ctx) {
  const Dim regions = ctx.unify(In(1), Shape{Dim(), 5})[0];
  require_at_least(ctx.node(), "pooled_shape", 1);
  ctx.unify(Out(), Shape{regions, ctx.ranked(In(0), 4)[1]} + Shape(ints_of(ctx.node(), "pooled_shape")));
}

// clang-format off
constexpr Definition kResampling[] = {
    {.name = "Resize", .family = Family::reshaping, .ports = "X:T roi?:* scales?:float32 sizes?:int64 -> Y:T",
     .attributes = "antialias:int=0 axes:ints coordinate_transformation_mode:string=half_pixel|half_pixel_symmetric|"
                   "pytorch_half_pixel|align_corners|asymmetric|tf_half_pixel_for_nn|tf_crop_and_resize "
                   "cubic_coeff_a:float=-0.75 exclude_outside:int=0 extrapolation_value:float=0 "
                   "keep_aspect_ratio_policy:string=stretch|not_larger|not_smaller mode:string=nearest|linear|cubic "
                   "nearest_mode:string=round_prefer_floor|round_prefer_ceil|floor|ceil",
     .infer = infer_resize, .evaluate = kernels::resize,
     .detail = [](const Node& node) { return text_of(node, "mode"); }, .moves_when = only_picks,
     .steps = kernels::resize_steps},
    {.name = "GridSample", .family = Family::indexing, .ports = "X:T grid:* -> Y:T",
     .attributes = "align_corners:int=0 mode:string=bilinear|nearest|bicubic padding_mode:string=zeros|border|reflection",
     .infer = infer_grid_sample, .evaluate = kernels::grid_sample, .steps = kernels::grid_sample_steps},
    {.name = "RoiAlign", .family = Family::detection, .ports = "X:T rois:T batch_indices:int64 -> Y:T",
     .attributes = "coordinate_transformation_mode:string=half_pixel mode:string=avg output_height:int=1 "
                   "output_width:int=1 sampling_ratio:int=0 spatial_scale:float=1",
     .infer = infer_roi_align, .evaluate = kernels::roi_align, .steps = kernels::roi_align_steps},
    {.name = "MaxRoiPool", .family = Family::detection, .ports = "X:T rois:T -> Y:T",
     .attributes = "pooled_shape:ints! spatial_scale:float=1", .infer = infer_roi_pool, .evaluate = kernels::roi_pool,
     .steps = kernels::roi_pool_steps},
};
// clang-format on

}  // namespace

Definitions resampling_operators() { return kResampling; }

}  // namespace mxviz::onnx_ops

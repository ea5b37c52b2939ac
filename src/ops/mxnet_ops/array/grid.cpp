// Spatial transformers. A grid is batch × 2 × height × width, with x before y, and −1 and 1 are the outer pixels.
#include <algorithm>

#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/array/lowering.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/axes.h"
#include "ops/mxnet_ops/shared/idioms.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

Value sample_grid(Emitter& out, Value data, Value grid) {
  return out.emit("GridSample", {data, out.transpose(grid, {0, 2, 3, 1})},
                  {{"mode", "bilinear"}, {"padding_mode", "zeros"}, {"align_corners", 1}});
}

// The grid of `size` that affine maps, of 2×3 numbers each, give.
Value affine_grid(Emitter& out, Value maps, const Ints& size) {
  const int64_t height = size[0];
  const int64_t width = size[1];
  const int64_t pixels = Shape(size).elements().number();
  const auto spread = [](int64_t index, int64_t count) {
    return 2 * static_cast<double>(index) / static_cast<double>(count - 1) - 1;
  };
  const Value points = tabulate(out, {3, pixels}, out.dtype(maps), [&](int64_t i) {
    if (i < pixels) return spread(i % width, width);
    return i < 2 * pixels ? spread((i - pixels) / width, height) : 1.0;
  });
  const Dim batch = out.shape(maps)[0];
  return out.reshape(out.emit("MatMul", {out.reshape(maps, {batch, 2, 3}), points}), {batch, 2, height, width});
}

// The grid that moves each pixel by `flow` pixels.
Value warped_grid(const Expr& flow) {
  Emitter& out = flow.out();
  const Shape shape = flow.shape();
  const Shape plane = {1, shape[2], shape[3]};
  const Expr pixels = join({coordinates(out, plane, 2), coordinates(out, plane, 1)}, 0).cast(flow.dtype());
  const Expr radius = Expr(out, out.sizes({shape[3] - 1, shape[2] - 1})).cast(flow.dtype()).along(0, 3) / 2;
  return (flow + pixels) / radius - 1;
}

Shape target_size(const ShapeContext& ctx, const Ints& size) {
  if (std::ranges::min(size) < 1) ctx.fail("an affine map needs a 'target_shape', but it is {}", tuple_text(size));
  return Shape(size);
}

class GridGenerator : public MxnetOperator {
 public:
  explicit GridGenerator(AttrReader& attrs)
      : is_affine_(attrs.choice("transform_type", {"affine", "warp"}) == "affine"),
        size_(read_tuple(attrs, "target_shape", 2, Ints{0, 0})) {}
  Ports ports() const override { return {data_inputs("data"), {{"output"}, {.suffix = "grid_dst", .hidden = true}}}; }

  void infer_shapes(ShapeContext& ctx) const override {
    if (is_affine_) {
      const Shape size = target_size(ctx, size_);
      ctx.unify(Out(0), Shape{ctx.unify(In(0), Shape{Dim(), 6})[0], 2} + size);
      ctx.unify(Out(1), Shape{3, size.elements()});
    } else {
      ctx.unify(In(0), Shape::of_rank(4).with(1, 2));
      ctx.unify(Out(1), ctx.same_shape({In(0), Out(0)}).from(1));
    }
  }
  void lower(Emitter& out) const override {
    out.set_output(is_affine_ ? affine_grid(out, out.input(0), size_) : warped_grid(Expr::input(out)));
  }
  std::string detail() const override { return is_affine_ ? "affine " + Shape(size_).str() : "warp"; }

 private:
  bool is_affine_;
  Ints size_;
};

class BilinearSampler : public MxnetOperator {
 public:
  explicit BilinearSampler(AttrReader& attrs) { attrs.optional<bool>("cudnn_off"); }
  Ports ports() const override { return {data_inputs("data grid"), {{"output"}, {.suffix = "tmp", .hidden = true}}}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.ranked(In(0), 4);
    const Shape grid = ctx.unify(In(1), Shape{data[0], 2, Dim(), Dim()});
    ctx.unify(Out(0), grid.with(1, data[1]));
    ctx.unify(Out(1), grid.permuted({0, 2, 3, 1}));
  }
  void lower(Emitter& out) const override { out.set_output(sample_grid(out, out.input(0), out.input(1))); }
};

class SpatialTransformer : public MxnetOperator {
 public:
  explicit SpatialTransformer(AttrReader& attrs) : size_(read_tuple(attrs, "target_shape", 2, Ints{0, 0})) {
    attrs.choice("transform_type", {"affine"});
    attrs.choice("sampler_type", {"bilinear"});
    attrs.optional<bool>("cudnn_off");
  }
  Ports ports() const override {
    return {data_inputs("data loc"),
            {{"output"}, {.suffix = "grid_dst", .hidden = true}, {.suffix = "grid_src", .hidden = true}}};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.ranked(In(0), 4);
    const Shape size = target_size(ctx, size_);
    const Dim batch = ctx.unify(In(1), Shape{data[0], 6})[0];
    ctx.unify(Out(0), Shape{batch, data[1]} + size);
    ctx.unify(Out(1), Shape{3, size.elements()});
    ctx.unify(Out(2), Shape{batch, 2, size.elements()});
  }
  void lower(Emitter& out) const override {
    out.set_output(sample_grid(out, out.input(0), affine_grid(out, out.input(1), size_)));
  }
  std::string detail() const override { return "affine " + Shape(size_).str(); }

 private:
  Ints size_;
};

}  // namespace

void add_grids(Catalogue& catalogue) {
  catalogue.add<GridGenerator>("GridGenerator", Family::arithmetic);
  catalogue.add<BilinearSampler>("BilinearSampler", Family::pooling);
  catalogue.add<SpatialTransformer>("SpatialTransformer", Family::pooling);
}

}  // namespace mxviz::mxnet_ops::arrays

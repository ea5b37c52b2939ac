// Lengths of vectors and norms of matrices.
#include <cmath>

#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/math/reduced_axes.h"
#include "ops/mxnet_ops/math/typing.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/caveats.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::math {
namespace {

void note_corners_of_norm(const Expr& data, double order) {
  if (order == 0) return;
  note_compensated_sum(data);
  if (std::abs(order) != 1 && !std::isinf(order)) note_unscaled_powers(data);
}

class Norm : public MxnetOperator {
 public:
  explicit Norm(AttrReader& attrs)
      : order_(attrs.value_or<int64_t>("ord", 2, {.low = 1, .high = 2})),
        axes_(ReducedAxes::read(attrs, Flavour::classic)),
        dtype_(read_result_type(attrs, "out_dtype")) {}

  void infer_shapes(ShapeContext& ctx) const override { ctx.unify(Out(), axes_.reduced(ctx.shape(In(0)))); }
  void infer_types(ShapeContext& ctx) const override { infer_stated_or_same(ctx, dtype_); }

  void lower(Emitter& out) const override {
    note_corners_of_norm(Expr::input(out), static_cast<double>(order_));
    Expr data = Expr::input(out).ready(dtype_ ? Works::in_steps : Works::on_floats);
    if (dtype_ == DType::float64) data = data.cast(DType::float64);
    if (data.rank() == 0) data = data.flat();
    out.fit_output(axes_.reduce(order_ == 1 ? "ReduceL1" : "ReduceL2", data));
  }

  std::string detail() const override { return fmt::format("L{}, {}", order_, axes_.str()); }

 private:
  int64_t order_;
  ReducedAxes axes_;
  MaybeDType dtype_;
};

// Its three hidden outputs are working space.
class NumpyNorm : public MxnetOperator {
 public:
  explicit NumpyNorm(AttrReader& attrs)
      : order_(attrs.value_or<double>("ord", 2)),
        axes_(ReducedAxes::read(attrs, Flavour::numpy)),
        kind_(attrs.value_or<int64_t>("flag", -1)) {}

  Ports ports() const override { return {data_inputs("data"), numbered_outputs(4, 3)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.shape(In(0));
    if (!data.has_rank()) return;
    const ReducedAxes axes = axes_for(data.rank());
    if (axes.listed && axes.listed->size() > 2) ctx.fail("a norm is over one axis or two, not {}", axes.str());
    if (axes.listed && axes.listed->size() == 1 && kind_ == kNuclear) ctx.fail("a vector has no nuclear norm");
    ctx.unify(Out(), axes.reduced(data));
  }

  void lower(Emitter& out) const override {
    note_corners_of_norm(Expr::input(out), kind_ == kFlattened || kind_ == kFrobenius ? 2 : order_);
    const Expr data = Expr::input(out).ready(Works::in_steps);
    const ReducedAxes axes = axes_for(data.rank());
    if (is_empty(data.shape())) {
      fill_output(out, 0);
    } else if (kind_ == kFlattened || (kind_ == kFrobenius && axes.of(data.rank()).size() == 2)) {
      out.fit_output(data.rank() == 0
                         ? magnitude(data)
                         : (kind_ == kFlattened ? ReducedAxes{Flavour::numpy} : axes).reduce("ReduceL2", data));
    } else if (axes.listed && axes.listed->size() == 2) {
      out.fit_output(of_matrix(data, distinct_axes(*axes.listed, data.rank())));
    } else {
      out.fit_output(of_vector(magnitude(data), axes));
    }
  }

  std::string detail() const override {
    if (kind_ == kNuclear) return "nuclear";
    return kind_ == kFrobenius ? "Frobenius" : "order " + shortest_text(order_);
  }

 private:
  static constexpr int64_t kFlattened = -2, kFrobenius = 1, kNuclear = 2;

  ReducedAxes axes_for(int64_t rank) const {
    ReducedAxes axes = axes_;
    if (!axes.listed && kind_ != kFlattened) axes.listed = rank >= 2 ? Ints{-2, -1} : Ints{-1};
    return axes;
  }

  Expr of_vector(const Expr& sizes, const ReducedAxes& axes) const {
    if (std::isinf(order_)) Emitter::block("MXNet does not run a vector norm of infinite order");
    if (order_ == 0) return axes.sum(sizes.apply("Sign"));
    if (order_ == 1) return axes.sum(sizes);
    if (order_ == 2) return axes.reduce("ReduceL2", sizes);
    return power(axes.sum(power(sizes, order_)), 1 / order_);
  }

  Expr of_matrix(const Expr& data, const Ints& plane) const {
    if (std::abs(order_) == 2) Emitter::block("it needs singular values, which ONNX has no operator for");
    const size_t summed = std::abs(order_) == 1 ? 0 : 1;
    return data.reduce("ReduceL1", {plane[summed]}, true)
        .reduce(order_ > 0 ? "ReduceMax" : "ReduceMin", {plane[1 - summed]}, true);
  }

  double order_;
  ReducedAxes axes_;
  int64_t kind_;
};

class SumsOfSquares : public MxnetOperator {
 public:
  explicit SumsOfSquares(AttrReader& attrs)
      : count_(attrs.count("num_arrays")), scale_(attrs.value_or<double>("scale", 1)) {}

  Ports ports() const override { return {.inputs = numbered_inputs(count_, "array_")}; }
  void infer_shapes(ShapeContext& ctx) const override { ctx.unify(Out(), Shape{static_cast<int64_t>(count_)}); }

  void infer_types(ShapeContext& ctx) const override {
    for (size_t index = 1; index < count_; ++index) ctx.same_type({In(0), In(index)});
    ctx.unify(Out(), DType::float32);
  }

  void lower(Emitter& out) const override {
    Values sums;
    for (size_t index = 0; index < count_; ++index) {
      const Expr elements = Expr::input(out, index).cast(DType::float32).flat();
      sums.push_back(scaled(elements, scale_).reduce("ReduceSumSquare", {0}, true));
    }
    out.set_output(out.concat(sums, 0));
  }

 private:
  size_t count_;
  double scale_;
};

}  // namespace

void add_norms(Catalogue& catalogue) {
  catalogue.add<Norm>("norm _npx_norm _sparse_norm", Family::reduction);
  catalogue.add<NumpyNorm>("_npi_norm", Family::reduction);
  catalogue.add<SumsOfSquares>("multi_sum_sq", Family::reduction);
}

}  // namespace mxviz::mxnet_ops::math

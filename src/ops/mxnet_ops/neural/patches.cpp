// Operators that take a picture apart into the patches under a window.
#include "ops/mxnet_ops/neural/families.h"
#include "ops/mxnet_ops/neural/window.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/axes.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/loops.h"

namespace mxviz::mxnet_ops::neural {
namespace {

class ImageToColumns final : public MxnetOperator {
 public:
  explicit ImageToColumns(AttrReader& attrs) : window_(Window::of_convolution(attrs)) {}

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.ranked(In(0), window_.rank() + 2);
    ctx.unify(Out(), Shape{data[0], data[1] * window_.volume(), window_.slide_over(data.from(2)).elements()});
  }

  void lower(Emitter& out) const override {
    const Shape stops = window_.slide_over(out.shape(In(0)).from(2));
    Expr patches = padded(Expr::input(out), window_.pad, window_.pad);
    Ints tap_axes = {0, 1};
    Ints stop_axes;
    for (int64_t axis = 0; axis < window_.rank(); ++axis) {
      patches = patches.gather(2 + 2 * axis, window_.taps(out, axis, stops[axis]));
      tap_axes.push_back(2 + 2 * axis);
      stop_axes.push_back(3 + 2 * axis);
    }
    out.set_output(patches.transpose(joined(tap_axes, stop_axes)).reshape(out.shape(Out())));
  }

  std::string detail() const override { return window_.str(); }

 private:
  Window window_;
};

class ColumnsToImage final : public MxnetOperator {
 public:
  explicit ColumnsToImage(AttrReader& attrs)
      : window_(Window::of_convolution(attrs)),
        size_(read_tuple<Ints>(attrs, "output_size", window_.kernel.size(), {}, at_least(1))) {}

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.unify(In(0), Shape{Dim(), Dim(), window_.slide_over(Shape(size_)).elements()});
    const Dim channels = ctx.divide_evenly(data[1], window_.volume(), "the length of a column");
    ctx.unify(Out(), Shape{data[0], channels} + Shape(size_));
  }

  // A transposed convolution whose kernels each put one tap in its place.
  void lower(Emitter& out) const override {
    const Shape output = out.shape(Out());
    const Dim taps = window_.volume();
    const Value columns =
        out.reshape(out.input(0), Shape{output[0] * output[1], taps} + window_.slide_over(Shape(size_)));
    const Expr tap = positions(out, taps);
    const Expr kernels =
        equal(tap.unsqueeze(1), tap).cast(out.dtype(columns)).reshape(Shape{taps, 1} + Shape(window_.kernel));
    Ints unreached;
    for (int64_t axis = 0; axis < window_.rank(); ++axis) {
      const SlidingWindow window = window_.fitted(axis, size_[axis]);
      unreached.push_back((window.travel(size_[axis]) % window.stride).number());
    }
    Attributes attributes = window_.onnx_attributes();
    attributes.emplace_back("output_padding", unreached);
    out.set_output(emit_layer(out, "ConvTranspose", {columns, kernels}, attributes).reshape(output));
  }

  std::string detail() const override { return fmt::format("{}, to {}", window_.str(), Shape(size_).str()); }

 private:
  Window window_;
  Ints size_;
};

// FlowNet's comparison of each patch of one picture with the patches around it in another.
class Correlation final : public MxnetOperator {
 public:
  explicit Correlation(AttrReader& attrs)
      : kernel_(attrs.value_or<int64_t>("kernel_size", 1, at_least(1))),
        reach_(attrs.value_or<int64_t>("max_displacement", 1, at_least(0))),
        stride_(attrs.value_or<int64_t>("stride1", 1, at_least(1))),
        spacing_(attrs.value_or<int64_t>("stride2", 1, at_least(1))),
        pad_(attrs.value_or<int64_t>("pad_size", 0, at_least(0))),
        multiplies_(attrs.value_or<bool>("is_multiply", true)) {}

  Ports ports() const override {
    return {.inputs = data_inputs("data1 data2"),
            .outputs = {{.suffix = "output"}, {.suffix = "tmp1", .hidden = true}, {.suffix = "tmp2", .hidden = true}}};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.ranked(In(0), 4);
    const Shape data = ctx.same_shape({In(0), In(1)});
    const auto stops = [&](const Dim& size) {
      const Dim inner = compared(size) - (kernel_ - 1) / 2 * 2;
      if (surely_less(inner, 1)) {
        ctx.fail("a kernel of {} that is moved by {} does not fit a size of {}", kernel_, reach_,
                 with_padding(size).str());
      }
      return ceil_divide(inner, stride_);
    };
    ctx.unify(Out(), Shape{data[0], displacements(), stops(data[2]), stops(data[3])});
    for (const Port port : {Out(1), Out(2)})
      ctx.unify(port, Shape{data[0], with_padding(data[2]), with_padding(data[3]), data[1]});
  }

  Dim macs(const NodeFacts& facts) const override {
    return facts.shape(Out()).elements() * facts.shape(In(0)).slice(1, 2).elements() * kernel_ * kernel_;
  }

  void lower(Emitter& out) const override {
    if (kernel_ % 2 == 0) Emitter::block("MXNet runs Correlation only with an odd kernel_size");
    unrolled(displacements().number(), "displacements", /*nodes_each=*/8);
    const Shape data = out.shape(In(0));
    const Ints pads = {pad_, pad_};
    const auto moved = [&](const Expr& picture, int64_t axis, int64_t by) {
      return picture.slice(axis, reach_ + by, compared(data[axis]) + reach_ + by);
    };
    const Expr first = moved(moved(padded(Expr::input(out), pads, pads), 2, 0), 3, 0);
    const Expr second = padded(Expr::input(out, 1), pads, pads);
    const int64_t farthest = reach_ / spacing_ * spacing_;
    Values planes;
    for (int64_t down = -farthest; down <= farthest; down += spacing_) {
      const Expr rows = moved(second, 2, down);
      for (int64_t right = -farthest; right <= farthest; right += spacing_) {
        const Expr other = moved(rows, 3, right);
        planes.push_back((multiplies_ ? first * other : magnitude(first - other)).reduce("ReduceMean", {1}, true));
      }
    }
    const Value all = out.concat(planes, 1);
    if (kernel_ == 1 && stride_ == 1) return out.set_output(all);
    out.set_output(emit_layer(out, "AveragePool", {all},
                              {{"kernel_shape", Ints{kernel_, kernel_}}, {"strides", Ints{stride_, stride_}}}));
  }

  std::string detail() const override { return fmt::format("{0}×{0}, within {1}", kernel_, reach_); }

 private:
  Dim with_padding(const Dim& size) const { return size + Dim(pad_) * 2; }
  Dim compared(const Dim& size) const { return with_padding(size) - Dim(reach_) * 2; }
  Dim displacements() const {
    const Dim across = Dim(reach_ / spacing_) * 2 + 1;
    return across * across;
  }

  int64_t kernel_, reach_, stride_, spacing_, pad_;
  bool multiplies_;
};

}  // namespace

void add_patch_operators(Catalogue& catalogue) {
  catalogue.add<ImageToColumns>("im2col", Family::reshaping);
  catalogue.add<ColumnsToImage>("col2im", Family::reshaping);
  catalogue.add<Correlation>("Correlation", Family::arithmetic);
}

}  // namespace mxviz::mxnet_ops::neural

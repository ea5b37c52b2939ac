// Operators that add a border around an array.
#include <algorithm>
#include <charconv>

#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/shared/axes.h"
#include "ops/mxnet_ops/shared/idioms.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

class Padding : public MxnetOperator {
 public:
  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    const Shape shape = out.shape(In(0));
    Expr data = Expr::input(out);
    if (has_onnx_mode(shape)) return out.set_output(onnx_pad(data, shape.rank()));
    for (int64_t axis = 0; axis < shape.rank(); ++axis) {
      if (widest(axis) == 0) continue;
      data = mode_ == "maximum" || mode_ == "minimum" ? pad_with_extreme(data, axis) : mirror(data, axis);
    }
    out.fit_output(data);
  }
  std::string detail() const override { return mode_ + " " + tuple_text(widths_); }

 protected:
  Padding(std::string mode, Ints widths, double value)
      : mode_(std::move(mode)), widths_(std::move(widths)), value_(value) {}

  Shape padded_shape(const ShapeContext& ctx, Shape shape) const {
    if (std::ssize(widths_) != 2 * shape.rank()) {
      ctx.fail("'pad_width' has {} numbers, but an input of {} axes needs {}", widths_.size(), shape.rank(),
               2 * shape.rank());
    }
    for (int64_t axis = 0; axis < shape.rank(); ++axis) shape[axis] = shape[axis] + before(axis) + after(axis);
    return shape;
  }
  virtual bool has_onnx_mode(const Shape& /*shape*/) const { return true; }

  const std::string& mode() const { return mode_; }
  const Ints& widths() const { return widths_; }
  int64_t widest(int64_t axis) const { return std::max(before(axis), after(axis)); }

 private:
  int64_t before(int64_t axis) const { return widths_[2 * axis]; }
  int64_t after(int64_t axis) const { return widths_[2 * axis + 1]; }

  Expr onnx_pad(const Expr& data, int64_t rank) const {
    Ints befores;
    Ints afters;
    for (int64_t axis = 0; axis < rank; ++axis) {
      befores.push_back(before(axis));
      afters.push_back(after(axis));
    }
    return padded(data, befores, afters, value_, mode_);
  }

  // Walks to and fro along the axis; "symmetric" takes each end twice.
  Expr mirror(const Expr& data, int64_t axis) const {
    const Dim size = data.shape()[axis];
    const bool doubles_ends = mode_ == "symmetric";
    const Dim period = doubles_ends ? size * 2 : max(size * 2 - 2, 1);
    const Expr steps = positions(data.out(), size + before(axis) + after(axis), -before(axis));
    const Expr forth = steps.apply("Mod", {steps.size(period)});
    const Expr back = steps.size(doubles_ends ? period - 1 : period) - forth;
    return data.gather(axis, where(forth < back, forth, back));
  }

  Expr pad_with_extreme(const Expr& data, int64_t axis) const {
    const Expr wide = data.ready(Works::on_numbers);
    const Expr extreme = wide.reduce(mode_ == "maximum" ? "ReduceMax" : "ReduceMin", {axis}, true);
    const auto border = [&](int64_t width) { return extreme.expand(data.shape().with(axis, width)); };
    return join({border(before(axis)), wide, border(after(axis))}, axis);
  }

  std::string mode_;
  Ints widths_;  // before and after, for each axis
  double value_;
};

class Pad : public Padding {
 public:
  explicit Pad(AttrReader& attrs)
      : Padding{attrs.choice("mode", {"constant", "edge", "reflect"}), attrs.required<Ints>("pad_width", at_least(0)),
                attrs.value_or<double>("constant_value", 0)} {}

  void infer_shapes(ShapeContext& ctx) const override {
    if (!ctx.shape(In(0)).has_rank()) ctx.ranked(In(0), std::ssize(widths()) / 2);
    const Shape data = ctx.shape(In(0));
    if (data.rank() != 4 && data.rank() != 5) ctx.fail("the input must have 4 or 5 axes, but has {}", data.rank());
    ctx.unify(Out(), padded_shape(ctx, data));
    if (widest(0) > 0 || widest(1) > 0) {
      ctx.fail("the first two axes cannot be padded, but 'pad_width' is {}", tuple_text(widths()));
    }
    for (int64_t axis = 2; mode() == "reflect" && axis < data.rank(); ++axis) {
      if (surely_at_most(data[axis], widest(axis))) {
        ctx.fail("cannot reflect {} elements of axis {}, whose size is {}", widest(axis), axis, data[axis].str());
      }
    }
  }
};

class NumpyPad : public Padding {
 public:
  explicit NumpyPad(AttrReader& attrs)
      : Padding{attrs.choice("mode", {"constant", "edge", "maximum", "minimum", "reflect", "symmetric"}, "constant"),
                read_widths(attrs),
                attrs.value_or<double>(attrs.has("constant_value") ? "constant_value" : "constant_values", 0)} {
    attrs.ignore({"reflect_type"});  // MXNet has only "even"
  }

  void infer_shapes(ShapeContext& ctx) const override {
    if (const Shape data = ctx.shape(In(0)); data.has_rank()) ctx.unify(Out(), padded_shape(ctx, data));
  }

 private:
  // The numbers of a tuple of pairs, in order.
  static Ints read_widths(AttrReader& attrs) {
    constexpr std::string_view kPunctuation = "()[], L";
    const auto text = attrs.required<std::string>("pad_width");
    Ints widths;
    for (size_t at = text.find_first_not_of(kPunctuation); at != std::string::npos;) {
      const auto [end, error] = std::from_chars(text.data() + at, text.data() + text.size(), widths.emplace_back());
      if (error != std::errc() || widths.back() < 0) {
        attrs.reject("pad_width", fmt::format("'pad_width' must be pairs of sizes, but is '{}'", text));
        return {};
      }
      at = text.find_first_not_of(kPunctuation, end - text.data());
    }
    return widths;
  }

  bool has_onnx_mode(const Shape& shape) const override {
    if (mode() != "reflect") return mode() == "constant" || mode() == "edge";
    return std::ranges::all_of(all_axes(shape.rank()),
                               [&](int64_t axis) { return surely_less(widest(axis), shape[axis]); });
  }
};

}  // namespace

void add_pads(Catalogue& catalogue) {
  catalogue.add<Pad>("Pad pad _npx_pad", Family::reshaping);
  catalogue.add<NumpyPad>("_npi_pad", Family::reshaping);
}

}  // namespace mxviz::mxnet_ops::arrays

// Operators that read or replace a regular part of an array.
#include <fmt/ranges.h>

#include <algorithm>

#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/array/lowering.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

// The attributes `begin`, `end` and `step`, which cover the leading axes.
class Region {
 public:
  explicit Region(AttrReader& attrs) {
    const auto begins = attrs.required<MaybeInts>("begin");
    const auto ends = attrs.required<MaybeInts>("end");
    MaybeInts steps = attrs.optional_or<MaybeInts>("step", {}).value_or(MaybeInts{});
    if (steps.empty()) steps.resize(begins.size());
    if (ends.size() != begins.size() || steps.size() != begins.size()) {
      const bool blames_end = ends.size() != begins.size();
      const std::string_view key = blames_end ? "end" : "step";
      attrs.reject(key, fmt::format("'begin' has {} entries, but '{}' has {}", begins.size(), key,
                                    blames_end ? ends.size() : steps.size()));
    } else if (std::ranges::count(steps, MaybeInt(0)) > 0) {
      attrs.reject("step", "a step cannot be 0");
    } else {
      for (size_t i = 0; i < begins.size(); ++i) spans_.push_back({begins[i], ends[i], steps[i].value_or(1)});
    }
  }

  const std::vector<Span>& spans() const { return spans_; }

  Shape within(Shape shape) const {
    if (!shape.has_rank()) return shape;
    if (shape.rank() < std::max<int64_t>(std::ssize(spans_), 1)) {
      throw Fault("shape", fmt::format("cannot take {} of an input that has {} axes", str(), shape.rank()));
    }
    for (int64_t axis = 0; axis < std::ssize(spans_); ++axis) shape[axis] = spans_[axis].count(shape[axis]);
    return shape;
  }

  std::string str() const {
    std::vector<std::string> parts;
    parts.reserve(spans_.size());
    for (const Span& span : spans_) parts.push_back(span.str());
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }

 private:
  std::vector<Span> spans_;
};

class Slice : public MxnetOperator {
 public:
  explicit Slice(AttrReader& attrs) : region_(attrs) {}

  void infer_shapes(ShapeContext& ctx) const override { ctx.unify(Out(), region_.within(ctx.shape(In(0)))); }
  void lower(Emitter& out) const override {
    if (!lower_if_empty(out)) out.set_output(slice_spans(Expr::input(out), region_.spans()));
  }
  std::string detail() const override { return region_.str(); }

 private:
  Region region_;
};

// Unlike slice, it refuses bounds that lie outside the axis.
class SliceAxis : public MxnetOperator {
 public:
  explicit SliceAxis(AttrReader& attrs)
      : axis_(attrs.required<int64_t>("axis")),
        span_{attrs.required<int64_t>("begin"), required_or_none<int64_t>(attrs, "end")} {}

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.shape(In(0));
    if (!data.has_rank()) return;
    const Shape result = ctx.unify(Out(), data.with(axis_, count(ctx, data[axis_])));
    ctx.unify(In(0), result.with(axis_, Dim()));
  }
  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    std::vector<Span> spans(out.shape(In(0)).axis(axis_));
    spans.push_back(span_);
    out.set_output(slice_spans(Expr::input(out), spans));
  }
  std::string detail() const override { return fmt::format("axis {}, {}", axis_, span_.str()); }

 private:
  Dim count(const ShapeContext& ctx, const Dim& length) const {
    if (surely_equal(length, 0)) return 0;
    const auto position = [&](int64_t bound) { return bound < 0 ? length + bound : Dim(bound); };
    const Dim begin = position(span_.begin.value_or(0));
    const Dim end = span_.end ? position(*span_.end) : length;
    if (surely_less(begin, 0) || surely_less(length, end) || surely_at_most(end, begin)) {
      ctx.fail("cannot take {} of axis {}, whose size is {}", span_.str(), axis_, length.str());
    }
    return end - begin;
  }

  int64_t axis_;
  Span span_;
};

class SliceLike : public TypedByFirstInput {
 public:
  explicit SliceLike(AttrReader& attrs) : axes_(attrs.value_or<Ints>("axes", {})) {}
  Ports ports() const override { return {.inputs = data_inputs("data shape_like")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.shape(In(0));
    if (!data.has_rank()) return;
    const Shape like = axes_.empty() ? ctx.ranked(In(1), data.rank()) : ctx.shape(In(1));
    Shape result = data;
    for (const int64_t given : axes_.empty() ? all_axes(data.rank()) : axes_) {
      const int64_t axis = data.axis(given);  // a negative one counts from the end of the first input, for both
      result[axis] = like.has_rank() ? like[axis] : Dim();
      if (surely_less(data[axis], result[axis])) {
        ctx.fail("cannot take {} elements of axis {}, whose size is {}", result[axis].str(), axis, data[axis].str());
      }
    }
    ctx.unify(Out(), result);
  }
  void lower(Emitter& out) const override {
    const Shape result = out.shape(Out());
    out.set_output(crop(Expr::input(out), Dims(result.rank(), 0), result));
  }
  std::string detail() const override { return axes_text(axes_); }

 private:
  Ints axes_;
};

class Crop : public MxnetOperator {
 public:
  explicit Crop(AttrReader& attrs)
      : count_(attrs.num_args()),
        offset_(read_tuple(attrs, "offset", 2, Ints{0, 0})),
        size_(read_tuple(attrs, "h_w", 2, Ints{0, 0})),
        is_centred_(attrs.value_or<bool>("center_crop", false)) {
    if (count_ > 2) attrs.reject("num_args", fmt::format("Crop takes one or two inputs, not {}", count_));
  }
  Ports ports() const override { return {.inputs = numbered_inputs(count_)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.ranked(In(0), 4);
    if (count_ == 1 && std::ranges::min(size_) < 1) {
      ctx.fail("with one input, 'h_w' must give the size to crop to, but is {}", tuple_text(size_));
    }
    const Shape result = data.until(2) + (count_ == 1 ? Shape(size_) : ctx.ranked(In(1), 4).from(2));
    const Dims start = corner(data, result);
    for (const int64_t axis : {2, 3}) {
      if (surely_less(start[axis], 0) || surely_less(data[axis], start[axis] + result[axis])) {
        ctx.fail("cannot crop {} out of {} at {}", result.from(2).str(), data.from(2).str(), place_text());
      }
    }
    ctx.unify(Out(), result);
  }
  void infer_types(ShapeContext& ctx) const override {
    unify_all_types(ctx, DType::float32);  // MXNet has it for no other
  }
  void lower(Emitter& out) const override {
    const Shape result = out.shape(Out());
    out.set_output(crop(Expr::input(out), corner(out.shape(In(0)), result), result));
  }
  std::string detail() const override { return (count_ == 1 ? Shape(size_).str() + " at " : "at ") + place_text(); }

 private:
  Dims corner(const Shape& data, const Shape& result) const {
    if (is_centred_) return {0, 0, (data[2] - result[2]) / 2, (data[3] - result[3]) / 2};
    return {0, 0, offset_[0], offset_[1]};
  }
  std::string place_text() const { return is_centred_ ? "the centre" : tuple_text(offset_); }

  size_t count_;
  Ints offset_, size_;
  bool is_centred_;
};

class SliceAssign : public MxnetOperator {
 public:
  SliceAssign(AttrReader& attrs, bool takes_scalar) : region_(attrs) {
    if (takes_scalar) scalar_ = attrs.value_or<double>("scalar", 0);
  }
  Ports ports() const override { return {.inputs = data_inputs(scalar_ ? "data" : "lhs rhs")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.unify(In(1), region_.within(ctx.same_shape({In(0), Out()})));
  }
  void lower(Emitter& out) const override {
    const Expr data = Expr::input(out);
    const Shape shape = data.shape();
    const Shape part = region_.within(shape);
    if (is_empty(part)) return out.set_output(data);
    const Expr updates = scalar_ ? data.filled(part, *scalar_) : Expr::input(out, 1);
    const Expr places = slice_spans(positions(out, shape.elements()).reshape(shape), region_.spans()).flat();
    out.set_output(overwrite(data, places, updates.flat()));
  }
  std::string detail() const override { return region_.str() + (scalar_ ? " = " + shortest_text(*scalar_) : ""); }

 private:
  Region region_;
  std::optional<double> scalar_;
};

}  // namespace

void add_slices(Catalogue& catalogue) {
  catalogue.add<Slice>("slice crop _npi_slice _npx_slice _sparse_slice", Family::indexing);
  catalogue.add<SliceAxis>("slice_axis", Family::indexing);
  catalogue.add<SliceLike>("slice_like _npx_slice_like", Family::indexing);
  catalogue.add<Crop>("Crop", Family::indexing);
  catalogue.add<SliceAssign>("_slice_assign _crop_assign _npi_slice_assign", Family::indexing, false);
  catalogue.add<SliceAssign>("_slice_assign_scalar _crop_assign_scalar _npi_slice_assign_scalar", Family::indexing,
                             true);
}

}  // namespace mxviz::mxnet_ops::arrays

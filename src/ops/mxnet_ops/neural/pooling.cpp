#include "ops/mxnet_ops/neural/pooling.h"

#include "ops/mxnet_ops/neural/families.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/functions.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::neural {

Pooling::Pooling(AttrReader& attrs, Generation generation)
    : type_(attrs.choice("pool_type", {"max", "avg", "sum", "lp"}, "max")),
      is_v1_(generation == Generation::v1),
      global_(attrs.value_or<bool>("global_pool", false)),
      convention_(attrs.choice("pooling_convention", {"valid", "full", "same"}, "valid")),
      window_(Window::of_pooling(attrs, !global_)) {
  if (is_v1_) return;
  layout_ = Layout(attrs, window_.rank());
  counts_padding_ = attrs.optional<bool>("count_include_pad").value_or(true);
  const auto power = attrs.optional<int64_t>("p_value");
  attrs.value_or<bool>("cudnn_off", false);
  attrs.optional<Ints>("output_size");  // MXNet 2 shares its parameters with adaptive pooling

  if (type_ == "lp") {
    power_ = power.value_or(0);
    if (power_ < 1 || power_ > 3) attrs.reject("p_value", "lp pooling needs a 'p_value' of 1, 2 or 3");
  }
  if (convention_ == "same" && !global_ && window_.pad != Ints{0}) {
    attrs.reject("pooling_convention", "the convention 'same' takes a kernel of one axis, and no 'pad'");
  }
}

std::string Pooling::detail() const {
  const std::string type = type_ == "lp" ? fmt::format("L{}", power_) : type_;
  if (global_) return "global " + type;
  return fmt::format("{} {}{}", type, window_.str(), convention_ == "valid" ? "" : ", " + convention_);
}

// The further padding at the end of each axis with which rounding down gives the convention's size.
Ints Pooling::overhang() const {
  Ints extra(window_.rank());
  for (int64_t axis = 0; axis < window_.rank(); ++axis) {
    if (convention_ == "full") extra[axis] = window_.stride[axis] - 1;
    if (convention_ == "same") extra[axis] = window_.kernel[axis] - 1;
  }
  return extra;
}

Dim Pooling::output_size(int64_t axis, const Dim& size) const {
  if (global_) return 1;
  return window_.fitted(axis, size).positions(size + overhang()[axis]);
}

void Pooling::infer_shapes(ShapeContext& ctx) const {
  Shape data = global_ ? with_rank_at_least(ctx, In(0), 3) : ctx.ranked(In(0), window_.rank() + 2);
  if (!data.has_rank()) return;
  if (data.rank() > 5) ctx.fail("pooling takes at most 5 axes, but the input is {}", data.str());
  data = layout_.to_channels_first(data);
  Shape output = data;
  for (int64_t axis = 2; axis < data.rank(); ++axis) output[axis] = output_size(axis - 2, data[axis]);
  output = layout_.to_channels_first(ctx.unify(Out(), layout_.from_channels_first(output)));
  ctx.unify(In(0), layout_.from_channels_first(output.until(2) + data.from(2)));
}

bool Pooling::reaches_past_padding(const Shape& sizes) const {
  if (global_ || convention_ == "valid") return false;
  const Shape inside = window_.slide_over(sizes);
  for (int64_t axis = 0; axis < window_.rank(); ++axis) {
    if (!surely_equal(inside[axis], output_size(axis, sizes[axis]))) return true;
  }
  return false;
}

// ONNX's poolings refuse, or drop, a window that holds only padding.
bool Pooling::every_window_has_data(const Shape& sizes) const {
  for (int64_t axis = 0; axis < window_.rank(); ++axis) {
    const Dim kernel = window_.kernel[axis];
    const Dim pad = window_.pad[axis];
    if (surely_at_most(kernel, pad)) return false;
    const Dim last_start = window_.along(axis).start(output_size(axis, sizes[axis]) - 1);
    if (!surely_less(pad + overhang()[axis], kernel) && !surely_less(last_start, sizes[axis])) return false;
  }
  return true;
}

Expr Pooling::pool(const Expr& input) const {
  const Expr data = layout_.to_channels_first(input);
  if (global_) return layout_.from_channels_first(pool_globally(data));
  const Shape sizes = data.shape().from(2);
  const bool sums = type_ == "sum" || type_ == "lp";
  const bool native = !is_v1_ && every_window_has_data(sizes) && !(sums && reaches_past_padding(sizes));
  return layout_.from_channels_first(native ? pool_natively(data) : pool_padded(data));
}

Expr Pooling::pool_globally(const Expr& data) const {
  Emitter& out = data.out();
  if (type_ == "max") return emit_layer(out, "GlobalMaxPool", {data});
  if (type_ == "avg") return emit_layer(out, "GlobalAveragePool", {data});
  if (power_ == 2) return emit_layer(out, "GlobalLpPool", {data}, {{"p", 2}});
  return rooted(raised(data).reduce("ReduceSum", axes_between(2, data.rank()), true));
}

Expr Pooling::pool_natively(Expr data) const {
  const bool overhangs = reaches_past_padding(data.shape().from(2));
  Ints pad = window_.pad;
  // Runtimes disagree on whether what lies past the padding is counted, so the padding becomes data, and nothing is.
  if (type_ == "avg" && counts_padding_ && overhangs) {
    data = padded(data, pad, pad);
    pad.assign(pad.size(), 0);
  }
  Attributes attributes = {{"kernel_shape", window_.kernel},
                           {"strides", window_.stride},
                           {"pads", joined(pad, convention_ == "same" && overhangs ? overhang() : pad)}};
  if (overhangs && convention_ == "full") attributes.emplace_back("ceil_mode", 1);
  if (type_ == "max") return data.apply("MaxPool", {}, attributes);
  if (power_ == 2) {  // LpPool takes absolute values, and MXNet does not: only squares agree
    attributes.emplace_back("p", 2);
    return emit_layer(data.out(), "LpPool", {data}, attributes);
  }
  attributes.emplace_back("count_include_pad", type_ != "avg" || (counts_padding_ && !overhangs));
  const Expr average = emit_layer(data.out(), "AveragePool", {raised(data)}, attributes);
  return type_ == "avg" ? average : rooted(sum_from(average));
}

Expr Pooling::pool_padded(Expr data) const {
  const Shape sizes = data.shape().from(2);
  const double fill = type_ == "max" ? -largest_of(data.dtype()) : 0;
  Ints before = window_.pad;
  if (is_v1_) {
    data = padded(data, before, before);
    before.assign(before.size(), 0);
  }
  Ints after = reaches_past_padding(sizes) ? overhang() : Ints(before.size());
  for (size_t axis = 0; axis < after.size(); ++axis) after[axis] = (Dim(after[axis]) + before[axis]).number();
  data = padded(raised(data), before, after, fill);

  const Expr pooled = emit_layer(data.out(), type_ == "max" ? "MaxPool" : "AveragePool", {data},
                                 {{"kernel_shape", window_.kernel}, {"strides", window_.stride}});
  if (type_ == "max") return pooled;
  if (type_ == "avg") return is_v1_ ? pooled : average_of_counted(pooled, sizes);
  return rooted(sum_from(pooled));
}

// Turns an average over the whole kernel into one over the elements that MXNet counts.
Expr Pooling::average_of_counted(Expr average, const Shape& sizes) const {
  for (int64_t axis = 0; axis < window_.rank(); ++axis) {
    const Dim counted_pad = counts_padding_ ? window_.pad[axis] : 0;
    const Expr steps = positions(average.out(), output_size(axis, sizes[axis])).cast(DType::float32);
    const Expr kernel = steps.size(window_.kernel[axis]);
    const Expr starts = steps * static_cast<double>(window_.stride[axis]) - static_cast<double>(window_.pad[axis]);
    const Expr end = steps.size(sizes[axis] + counted_pad);
    const Expr ends = smaller(starts + kernel, end);
    Expr counts = ends - larger(starts, steps.size(-counted_pad));
    // An empty window gives 0, except in three dimensions, where MXNet too makes NaN of a count of 0.
    if (window_.rank() < 3) counts = larger(counts, 1);
    average = average / (counts / kernel).cast(average.dtype()).along(axis, window_.rank());
  }
  return average;
}

Expr Pooling::raised(const Expr& data) const { return power_ == 1 ? data : power(data, static_cast<double>(power_)); }

Expr Pooling::rooted(const Expr& sum) const {
  if (power_ == 1) return sum;
  return power_ == 2 ? root(sum) : cube_root(sum);
}

Expr Pooling::sum_from(const Expr& average) const { return average * average.size(window_.volume()); }

namespace {

class AdaptiveAveragePooling final : public MxnetOperator {
 public:
  explicit AdaptiveAveragePooling(AttrReader& attrs)
      : size_(attrs.optional<Ints>("output_size", at_least(1)).value_or(Ints{})) {
    if (size_.size() == 1) size_.push_back(size_.front());
    if (size_.size() != 2) size_ = {1, 1};
    // MXNet 2 accepts all that Pooling does.
    attrs.ignore({"kernel", "stride", "pad", "pool_type", "global_pool", "cudnn_off", "pooling_convention", "p_value",
                  "count_include_pad", "layout"});
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape output = ctx.unify(Out(), ctx.ranked(In(0), 4).until(2) + Shape(size_));
    ctx.unify(In(0), output.until(2) + Shape::of_rank(2));
  }

  void lower(Emitter& out) const override {
    const Expr data = Expr::input(out);
    if (size_ == Ints{1, 1}) return out.set_output(emit_layer(out, "GlobalAveragePool", {data}));
    const Shape shape = out.shape(In(0));
    const auto rows = regular_bins(shape[2], size_[0]);
    const auto columns = regular_bins(shape[3], size_[1]);
    if (rows && columns) {
      return out.set_output(emit_layer(
          out, "AveragePool", {data},
          {{"kernel_shape", Ints{rows->size, columns->size}}, {"strides", Ints{rows->stride, columns->stride}}}));
    }
    const Expr across = matmul(data, averaging_matrix(out, shape[3], size_[1]).cast(data.dtype()).transposed());
    out.set_output(matmul(averaging_matrix(out, shape[2], size_[0]).cast(data.dtype()), across));
  }

  std::string title() const override { return "AdaptiveAvgPooling"; }
  std::string detail() const override { return "to " + Shape(size_).str(); }

 private:
  struct Bins {
    int64_t size, stride;
  };

  // Bin i covers floor(i * size / count) up to ceil((i + 1) * size / count). They are alike when the division leaves
  // nothing or 1.
  static std::optional<Bins> regular_bins(const Dim& size, int64_t count) {
    if (!size.is_number() || size.number() < count || size.number() % count > 1) return std::nullopt;
    return Bins{.size = ceil_divide(size, count).number(), .stride = size.number() / count};
  }

  // Of shape (count, size): row i averages bin i.
  static Expr averaging_matrix(Emitter& out, const Dim& size, int64_t count) {
    const Expr bin_length = Expr::integer(out, size);
    const Expr cell_length = Expr::integer(out, count);
    const Expr bin_starts = (positions(out, count) * bin_length).unsqueeze(1);
    const Expr cell_starts = positions(out, size) * cell_length;
    const Expr starts_in_time = cell_starts < bin_starts + bin_length;
    const Expr members = both(starts_in_time, bin_starts < cell_starts + cell_length).cast(DType::float32);
    return members / members.reduce("ReduceSum", {1}, true);
  }

  Ints size_;
};

}  // namespace

void add_poolings(Catalogue& catalogue) {
  catalogue.add<Pooling>("Pooling _npx_pooling", Family::pooling);
  catalogue.add<Pooling>("Pooling_v1", Family::pooling, Pooling::Generation::v1);
  catalogue.add<AdaptiveAveragePooling>("_contrib_AdaptiveAvgPooling2D", Family::pooling);
}

}  // namespace mxviz::mxnet_ops::neural

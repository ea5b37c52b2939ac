#include "ops/mxnet_ops/neural/convolution.h"

#include <algorithm>

#include "ops/mxnet_ops/neural/families.h"
#include "ops/mxnet_ops/neural/support.h"
#include "ops/mxnet_ops/shared/axes.h"
#include "ops/mxnet_ops/shared/idioms.h"

namespace mxviz::mxnet_ops::neural {

FilterBank::FilterBank(AttrReader& attrs, Kind kind)
    : window_(Window::of_convolution(attrs, /*lists_may_be_longer=*/kind == Kind::v1)),
      filters_(attrs.required<int64_t>("num_filter", at_least(1))),
      groups_(attrs.value_or<int64_t>("num_group", 1, at_least(1))),
      has_bias_(!attrs.value_or<bool>("no_bias", kind == Kind::transposed)),
      layout_(attrs, window_.rank()) {
  attrs.optional<int64_t>("workspace", at_least(0));
  if (kind == Kind::deformable) return;
  attrs.choice("cudnn_tune", {"None", "off", "limited_workspace", "fastest"}, "None");
  attrs.value_or<bool>("cudnn_off", false);
}

Ports FilterBank::ports() const { return {.inputs = data_and_weights(has_bias_ ? "weight bias" : "weight")}; }

std::string FilterBank::detail() const {
  std::string text = fmt::format("{}, {}", window_.str(), filters_);
  if (groups_ > 1) text += groups_ == filters_ ? ", depthwise" : fmt::format(", {} groups", groups_);
  return text;
}

Shape FilterBank::channels_first(ShapeContext& ctx, Port port) const {
  return layout_.to_channels_first(ctx.ranked(port, window_.rank() + 2));
}

Expr FilterBank::apply(Emitter& out, const std::string& op, Values inputs, Attributes attributes) const {
  for (const size_t i : {0, 1}) inputs[i] = layout_.to_channels_first(Expr(out, inputs[i]));
  attributes.emplace_back("group", groups_);
  return layout_.from_channels_first(emit_layer(out, op, std::move(inputs), std::move(attributes)));
}

void Convolution::infer_with_weight_at(ShapeContext& ctx, size_t weight) const {
  Shape data = channels_first(ctx, In(0));
  ctx.divide_evenly(filters_, groups_, "num_filter");
  const Dim per_group = ctx.divide_evenly(data[1], groups_, "the input's channels");
  const Shape kernels = layout_.to_channels_first(
      ctx.unify(In(weight), layout_.from_channels_first(Shape{filters_, per_group} + Shape(window_.kernel))));
  if (has_bias_) ctx.unify(In(weight + 1), Shape{filters_});
  Shape sizes = data.from(2);
  const Ints zeros = overhang(sizes);
  for (int64_t axis = 0; axis < sizes.rank(); ++axis) sizes[axis] = sizes[axis] + zeros[axis];
  const Shape output = layout_.to_channels_first(
      ctx.unify(Out(), layout_.from_channels_first(Shape{data[0], filters_} + window_.slide_over(sizes))));
  if (data.is_known()) return;

  data[0] = output[0];
  if (data[1].is_unknown()) data[1] = kernels[1] * groups_;
  for (int64_t axis = 0; axis < window_.rank(); ++axis) {
    if (window_.stride[axis] != 1 || !data[axis + 2].is_unknown()) continue;
    data[axis + 2] = window_.along(axis).shortest_input(output[axis + 2]);
  }
  ctx.unify(In(0), layout_.from_channels_first(data));
}

Dim Convolution::macs(const NodeFacts& facts) const {
  const Shape data = facts.shape(In(0));
  if (!data.has_rank() || data.rank() != window_.rank() + 2) return {};
  return facts.shape(Out()).elements() * (layout_.to_channels_first(data)[1] / groups_) * window_.volume();
}

void Convolution::lower(Emitter& out) const {
  const Ints zeros = overhang(layout_.to_channels_first(out.shape(In(0))).from(2));
  Ints end_pads = window_.pad;
  for (int64_t axis = 0; axis < window_.rank(); ++axis) end_pads[axis] += zeros[axis];
  Attributes attributes = window_.onnx_attributes();
  set(attributes, {"pads", joined(window_.pad, end_pads)});
  out.set_output(apply(out, "Conv", out.inputs(), attributes));
}

namespace {

// It checks only that the kernel fits without its dilation, and then divides toward zero. So a window that is too long
// by less than the stride still has one place: kernel 3 with dilation 2 and stride 2 spans 5, and runs on 4 rows.
class ConvolutionV1 final : public Convolution {
 public:
  explicit ConvolutionV1(AttrReader& attrs) : Convolution(attrs, Kind::v1) {}

 private:
  Ints overhang(const Shape& sizes) const override {
    Ints zeros(window_.rank());
    for (int64_t axis = 0; axis < window_.rank(); ++axis) {
      const SlidingWindow window = window_.along(axis);
      const Dim padded = window.padded(sizes[axis]);
      if (!padded.is_number() || padded.number() < window_.kernel[axis]) continue;
      const int64_t excess = -window.travel(sizes[axis]).number();
      if (excess > 0 && excess < window_.stride[axis]) zeros[axis] = excess;
    }
    return zeros;
  }
};

class Deconvolution final : public FilterBank {
 public:
  explicit Deconvolution(AttrReader& attrs)
      : FilterBank(attrs, Kind::transposed), adjust_(window_.per_axis(attrs, "adj", 0)) {
    const auto target = attrs.value_or<Ints>("target_shape", {});
    if (std::ranges::count(target, 0) != std::ssize(target)) {
      target_ = window_.per_axis(attrs, "target_shape", 0, /*may_be_longer=*/true);
    }
  }

  void infer_shapes(ShapeContext& ctx) const override {
    Shape data = channels_first(ctx, In(0));
    ctx.divide_evenly(data[1], groups_, "the input's channels");
    const Dim per_group = ctx.divide_evenly(filters_, groups_, "num_filter");
    const Shape kernels =
        ctx.unify(In(1), layout_.from_channels_first(Shape{data[1], per_group} + Shape(window_.kernel)));
    if (has_bias_) ctx.unify(In(2), Shape{filters_});

    Dims sizes = {data[0], filters_};
    for (int64_t axis = 0; axis < window_.rank(); ++axis) sizes.push_back(output_size(ctx, axis, data[axis + 2]));
    data[0] = ctx.unify(Out(), layout_.from_channels_first(sizes))[0];
    data[1] = kernels[0];
    ctx.unify(In(0), layout_.from_channels_first(data));
  }

  Dim macs(const NodeFacts& facts) const override {
    return facts.shape(In(0)).elements() * filters_per_group() * window_.volume();
  }

  void lower(Emitter& out) const override {
    const Shape data = layout_.to_channels_first(out.shape(In(0)));
    Window window = window_;
    Ints adjust;
    for (int64_t axis = 0; axis < window.rank(); ++axis) {
      const Trim edges = trim(axis, data[axis + 2]);
      window.pad[axis] = out.fixed(edges.pad, "the padding that target_shape asks for");
      adjust.push_back(out.fixed(edges.adjust, "the padding that target_shape asks for"));
    }
    Attributes attributes = window.onnx_attributes();
    attributes.emplace_back("output_padding", adjust);
    out.set_output(apply(out, "ConvTranspose", out.inputs(), attributes));
    note_differing_builds(out);
  }

 private:
  // What is cut from both ends of the full result, and added back at its end.
  struct Trim {
    Dim pad, adjust;
  };

  Trim trim(int64_t axis, const Dim& size) const {
    if (target_.empty()) return {.pad = window_.pad[axis], .adjust = adjust_[axis]};
    const Dim surplus = window_.along(axis).span(size) - target_[axis];
    return {.pad = (surplus + 1) / 2, .adjust = surplus % 2};
  }

  Dim output_size(ShapeContext& ctx, int64_t axis, const Dim& size) const {
    const Dim full = window_.along(axis).span(size);
    if (!target_.empty() && surely_less(full, target_[axis])) {
      ctx.fail("target_shape asks for {} on spatial axis {}, but the input gives at most {}", target_[axis], axis,
               full.str());
    }
    const Trim edges = trim(axis, size);
    if (surely_at_most(window_.stride[axis], edges.adjust)) {
      ctx.fail("{} adds {} on spatial axis {}, which must be less than the stride of {}",
               target_.empty() ? "adj" : "target_shape", edges.adjust.str(), axis, window_.stride[axis]);
    }
    Dim result = target_.empty() ? full - edges.pad * 2 + edges.adjust : Dim(target_[axis]);
    if (surely_less(result, 1)) ctx.fail("the output would have the size {} on spatial axis {}", result.str(), axis);
    return result;
  }

  void note_differing_builds(Emitter& out) const {
    if (!target_.empty()) {
      out.caveat(Severity::note, "target_shape is exported as MXNet's plain kernel reads it; MKL-DNN builds differ");
    }
    if (std::ranges::max(window_.stride) > 1 && std::ranges::max(window_.dilate) > 1) {
      out.caveat(Severity::note,
                 "with both stride and dilation, the export follows the definition, as MKL-DNN builds do; MXNet's "
                 "plain kernel differs");
    }
  }

  Ints adjust_;
  Ints target_;  // when not empty, it replaces pad and adj
};

}  // namespace

void add_convolutions(Catalogue& catalogue) {
  catalogue.add<Convolution>("Convolution _npx_convolution", Family::layer);
  catalogue.add<ConvolutionV1>("Convolution_v1", Family::layer);
  catalogue.add<Deconvolution>("Deconvolution _npx_deconvolution", Family::layer);
}

}  // namespace mxviz::mxnet_ops::neural

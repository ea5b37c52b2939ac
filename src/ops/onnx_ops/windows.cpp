// Convolution and pooling: the operators that slide a window over the spatial axes.
#include "ops/onnx_ops/windows.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "ops/arithmetic/sliding_window.h"
#include "ops/onnx_ops/definition.h"
#include "ops/onnx_ops/kernels/kernels.h"
#include "ops/onnx_ops/kernels/operands.h"

namespace mxviz::onnx_ops {
namespace {

bool is_convolution(const Node& node) { return node.op.find("Conv") != std::string::npos; }
Port kernel_port(const Node& node) { return In(node.op == "QLinearConv" ? 3 : 1); }

class Window {
 public:
  Window(const Node& node, Dims kernel)
      : kernel_(std::move(kernel)),
        strides_(per_axis(node, "strides", 1)),
        dilations_(per_axis(node, "dilations", 1)),
        pads_(per_axis(node, "pads", 0, 2)),
        may_overhang_(!is_convolution(node)) {
    const auto* mode = find_value<std::string>(node.attributes, "auto_pad");
    pads_to_same_ = mode && mode->starts_with("SAME");
    larger_side_ = mode && *mode == "SAME_UPPER" ? Padding::Side::after : Padding::Side::before;
    if (mode && *mode == "VALID") std::ranges::fill(pads_, 0);
    const auto* ceil_mode = find_value<int64_t>(node.attributes, "ceil_mode");
    rounds_up_ = ceil_mode && *ceil_mode != 0;
  }

  Ints per_axis(const Node& node, std::string_view name, int64_t fallback, size_t each = 1) const {
    Ints values = ints_of(node, name, Ints(each * kernel_.size(), fallback));
    if (values.size() == each * kernel_.size()) return values;
    throw Fault("attribute", fmt::format("{} has {} values, but a {}-D window needs {}", name, values.size(),
                                         kernel_.size(), each * kernel_.size()));
  }

  Dim positions(size_t axis, const Dim& length) const {
    const SlidingWindow window = along(axis);
    if (pads_to_same_) return ceil_divide(length, window.stride);

    Dim count = window.positions(length);
    if (rounds_up_) {
      // Runtimes drop a last window that would start in the end padding.
      const Dim starting_in_time = ceil_divide(length + window.padding.before, window.stride);
      count = min(window.positions_rounded_up(length), starting_in_time);
    }
    if (!surely_less(count, 1) || length == Dim(0)) return count;

    // A pooling is not checked, and its runtimes divide toward zero: it may even give no position.
    const Dim travel = window.travel(length);
    if (may_overhang_ && travel.is_number()) {
      const int64_t unchecked = travel.number() / window.stride + 1;
      if (unchecked >= 0) return unchecked;
    }
    throw Fault("shape", fmt::format("a window of {} does not fit axis {}, which is {} with its padding",
                                     window.extent().str(), axis + 2, window.padded(length).str()));
  }

  Dim spread(size_t axis, const Dim& length, int64_t extra) const {
    if (pads_to_same_) return length * strides_[axis];
    return along(axis).shortest_input(length) + extra;
  }

  // `extra` is ConvTranspose's output_padding.
  WindowAxis placed(const Node& node, size_t axis, int64_t length, int64_t positions, int64_t extra) const {
    const SlidingWindow window = along(axis);
    Padding padding = window.padding;
    kernels::decline_if(std::max({window.stride, window.dilation, padding.before, padding.after}) > INT32_MAX);

    if (pads_to_same_ || find(node.attributes, "output_shape")) {
      const int64_t total = (window.span(positions) + extra - length).number();
      // Some runtimes take less than no padding for none, and some leave the dilation out of it.
      const bool is_transposed = node.op == "ConvTranspose";
      const bool is_dilated = window.extent() != window.kernel;
      kernels::decline_if(is_transposed ? total < 0 : total < -1 || is_dilated);
      padding = Padding::split(std::max<int64_t>(total, 0), larger_side_);
    }
    return {length, positions, window.kernel.number(), window.stride, window.dilation, padding.before, padding.after};
  }

 private:
  SlidingWindow along(size_t axis) const {
    return {.kernel = kernel_[axis],
            .stride = strides_[axis],
            .dilation = dilations_[axis],
            .padding = {.before = pads_[axis], .after = pads_[axis + kernel_.size()]}};
  }

  Dims kernel_;
  Ints strides_;
  Ints dilations_;
  Ints pads_;
  bool may_overhang_;
  bool pads_to_same_;
  Padding::Side larger_side_;
  bool rounds_up_;
};

Shape stated_kernel(const Node& node) {
  const auto* kernel = find_value<Ints>(node.attributes, "kernel_shape");
  return kernel ? Shape(*kernel) : Shape();
}

void complete_window(Node& node) {
  for (const char* name : {"kernel_shape", "strides", "dilations", "group"}) require_at_least(node, name, 1);
  for (const char* name : {"pads", "output_padding", "output_shape"}) require_at_least(node, name, 0);
  const bool pads_itself = find(node.attributes, "auto_pad") && text_of(node, "auto_pad") != "NOTSET";
  if (is_convolution(node) && pads_itself && find(node.attributes, "pads")) {
    throw Fault("attribute", "it has both auto_pad and pads, and may have only one of them");
  }

  const size_t rank = ints_of(node, "kernel_shape").size();
  const auto by_default = [&](const char* name, Ints values) {
    if (rank > 0 && !find(node.attributes, name)) node.attributes.emplace_back(name, std::move(values), true);
  };
  by_default("strides", Ints(rank, 1));
  if (node.op != "MaxUnpool") by_default("dilations", Ints(rank, 1));
  if (!pads_itself) by_default("pads", Ints(2 * rank, 0));
  if (node.op == "ConvTranspose") by_default("output_padding", Ints(rank, 0));
}

std::string window_detail(const Node& node) {
  std::string text = fmt::format("{}", fmt::join(ints_of(node, "kernel_shape"), "×"));
  const auto add = [&](std::string_view label, const Ints& values) {
    if (std::ranges::all_of(values, [](int64_t value) { return value == 1; })) return;
    const bool alike = std::ranges::count(values, values.front()) == std::ssize(values);
    text += fmt::format("{}{}", label, fmt::join(alike ? Ints{values.front()} : values, "×"));
  };
  add(" /", ints_of(node, "strides"));
  add(", dilation ", ints_of(node, "dilations"));
  if (is_convolution(node)) add(", groups ", {int_of(node, "group")});
  return text.substr(std::min(text.find_first_not_of(", "), text.size()));
}

Shape slid(const Node& node, const Shape& data, const Dim& channels, const Shape& kernel) {
  const Window window(node, kernel.dims());
  Shape result = data.with(1, channels);
  for (int64_t axis = 0; axis < kernel.rank(); ++axis) result[axis + 2] = window.positions(axis, data[axis + 2]);
  return result;
}

// The shapes of the data and the weights, once either tells the rank.
std::optional<std::pair<Shape, Shape>> convolution_operands(ShapeContext& ctx) {
  const Port port = kernel_port(ctx.node());
  Shape weights = ctx.unify(port, Shape::of_rank(2) + stated_kernel(ctx.node()));
  if (!weights.has_rank() && ctx.shape(In(0)).has_rank()) weights = ctx.ranked(port, ctx.shape(In(0)).rank());
  if (!weights.has_rank()) return std::nullopt;
  if (weights.rank() < 3) ctx.fail("the weights have rank {}, but need at least 3", weights.rank());
  return std::pair(ctx.ranked(In(0), weights.rank()), weights);
}

void infer_convolution(ShapeContext& ctx) {
  const auto operands = convolution_operands(ctx);
  if (!operands) return;
  const auto& [data, weights] = *operands;
  const Node& node = ctx.node();
  ctx.same(data[1], weights[1] * int_of(node, "group"), "the number of input channels");
  ctx.divide_evenly(weights[0], int_of(node, "group"), "the number of filters");
  if (node.op == "Conv") ctx.unify(In(2), Shape{weights[0]});
  if (node.op == "DeformConv") ctx.unify(In(3), Shape{weights[0]});
  ctx.unify(Out(), slid(node, data, weights[0], weights.from(2)));
}

Shape spread_out(ShapeContext& ctx, const Shape& data, const Dim& channels, const Shape& kernel) {
  const Window window(ctx.node(), kernel.dims());
  const Ints extra = window.per_axis(ctx.node(), "output_padding", 0);
  Shape result = data.with(1, channels);
  for (int64_t axis = 0; axis < kernel.rank(); ++axis) {
    result[axis + 2] = window.spread(axis, data[axis + 2], extra[axis]);
    if (surely_less(result[axis + 2], 0)) ctx.fail("axis {} would have the size {}", axis + 2, result[axis + 2].str());
  }
  return result;
}

void infer_transposed_convolution(ShapeContext& ctx) {
  const auto operands = convolution_operands(ctx);
  if (!operands) return;
  const auto& [data, weights] = *operands;
  const Dim channels = weights[1] * int_of(ctx.node(), "group");
  ctx.same(data[1], weights[0], "the number of input channels");
  ctx.divide_evenly(weights[0], int_of(ctx.node(), "group"), "the number of input channels");
  ctx.unify(In(2), Shape{channels});
  ctx.ranked(Out(), data.rank());
  if (const auto* stated = find_value<Ints>(ctx.node().attributes, "output_shape")) {
    ctx.unify(Out(), Shape{data[0], channels} + Shape(*stated).from(2 - data.rank()));
  } else {
    ctx.unify(Out(), spread_out(ctx, data, channels, weights.from(2)));
  }
}

Dim convolution_macs(const NodeFacts& node) {
  const Port slides_over = node.node().op == "ConvTranspose" ? In(0) : Out();
  return node.shape(slides_over).elements() * node.shape(kernel_port(node.node())).from(1).elements();
}

void infer_pooling(ShapeContext& ctx) {
  const Shape kernel = stated_kernel(ctx.node());
  const Shape data = ctx.ranked(In(0), kernel.rank() + 2);
  ctx.unify(Out(1), ctx.unify(Out(), slid(ctx.node(), data, data[1], kernel)));
}

void infer_unpooling(ShapeContext& ctx) {
  const Shape kernel = stated_kernel(ctx.node());
  const Shape data = ctx.ranked(In(0), kernel.rank() + 2);
  ctx.unify(In(1), data);
  ctx.unify(Out(), ctx.has(In(2)) ? Shape(elements_of(ctx.facts(In(2))).value_or(Dims(data.rank())))
                                  : spread_out(ctx, data, data[1], kernel));
}

void infer_global_pooling(ShapeContext& ctx) {
  require_rank_at_least(ctx, 2);
  const Shape data = ctx.shape(In(0));
  if (!data.has_rank()) return;
  ctx.unify(Out(), data.until(2) + Shape::of_rank(data.rank() - 2, 1));
}

constexpr std::string_view kConvolutionAttributes =
    "auto_pad:string=NOTSET|SAME_UPPER|SAME_LOWER|VALID "
    "dilations:ints group:int=1 kernel_shape:ints pads:ints strides:ints";

constexpr Definition convolution(std::string_view name, Arrays (*evaluate)(const NodeFacts&), std::string_view ports,
                                 std::string_view attributes = kConvolutionAttributes,
                                 void (*infer)(ShapeContext&) = infer_convolution,
                                 double (*steps)(const NodeFacts&) = kernels::window_steps) {
  return {.name = name,
          .family = Family::layer,
          .ports = ports,
          .attributes = attributes,
          .infer = infer,
          .evaluate = evaluate,
          .complete = complete_window,
          .macs = convolution_macs,
          .detail = window_detail,
          .steps = steps};
}

constexpr Definition pooling(std::string_view name, std::string_view ports, std::string_view attributes,
                             void (*infer)(ShapeContext&) = infer_pooling,
                             Arrays (*evaluate)(const NodeFacts&) = kernels::pooling) {
  return {.name = name,
          .family = Family::pooling,
          .ports = ports,
          .attributes = attributes,
          .infer = infer,
          .evaluate = evaluate,
          .complete = complete_window,
          .detail = window_detail,
          .steps = kernels::window_steps};
}

// clang-format off
constexpr Definition kWindows[] = {
    convolution("Conv", kernels::convolution, "X:T W:T:weight B?:T:weight -> Y:T"),
    convolution("ConvInteger", kernels::integer_convolution, "x:T w:U:weight x_zero_point?:T w_zero_point?:U -> y:int32"),
    convolution("QLinearConv", kernels::quantised_convolution,
                "x:T x_scale:float32 x_zero_point:T w:U:weight w_scale:float32 w_zero_point:U "
                "y_scale:float32 y_zero_point:V B?:int32:weight -> y:V"),
    convolution("DeformConv", kernels::deformable_convolution, "X:T W:T:weight offset:T B?:T:weight mask?:T -> Y:T",
                "dilations:ints group:int=1 kernel_shape:ints offset_group:int=1 pads:ints strides:ints", infer_convolution,
                kernels::deformable_steps),
    convolution("ConvTranspose", kernels::transposed_convolution, "X:T W:T:weight B?:T:weight -> Y:T",
                "auto_pad:string=NOTSET|SAME_UPPER|SAME_LOWER|VALID "
                "dilations:ints group:int=1 kernel_shape:ints output_padding:ints "
                "output_shape:ints pads:ints strides:ints", infer_transposed_convolution),
    pooling("MaxPool", "X:T -> Y:T Indices?:int64",
            "auto_pad:string=NOTSET|SAME_UPPER|SAME_LOWER|VALID "
            "ceil_mode:int=0 dilations:ints kernel_shape:ints! pads:ints storage_order:int=0|1 "
            "strides:ints"),
    pooling("AveragePool", "X:T -> Y:T",
            "auto_pad:string=NOTSET|SAME_UPPER|SAME_LOWER|VALID "
            "ceil_mode:int=0 count_include_pad:int=0 dilations:ints kernel_shape:ints! pads:ints "
            "strides:ints"),
    pooling("LpPool", "X:T -> Y:T",
            "auto_pad:string=NOTSET|SAME_UPPER|SAME_LOWER|VALID "
            "ceil_mode:int=0 dilations:ints kernel_shape:ints! p:int=2 pads:ints strides:ints"),
    pooling("MaxUnpool", "X:T I:int64 output_shape?:int64 -> output:T", "kernel_shape:ints! pads:ints strides:ints",
            infer_unpooling, kernels::max_unpool),
    {"GlobalAveragePool", Family::pooling, "X:T -> Y:T", "", infer_global_pooling, kernels::global_pooling},
    {"GlobalMaxPool", Family::pooling, "X:T -> Y:T", "", infer_global_pooling, kernels::global_pooling},
    {"GlobalLpPool", Family::pooling, "X:T -> Y:T", "p:int=2", infer_global_pooling, kernels::global_pooling},
};
// clang-format on

}  // namespace

Shape window_shape(const NodeFacts& node) {
  return is_convolution(node.node()) ? node.shape(kernel_port(node.node())).from(2) : stated_kernel(node.node());
}

std::vector<WindowAxis> window_axes(const NodeFacts& node) {
  const Shape kernel = window_shape(node);
  const Window window(node.node(), kernel.dims());
  const Ints extra = window.per_axis(node.node(), "output_padding", 0);
  Ints lengths = *node.shape(In(0)).from(2).numbers();
  Ints positions = *node.shape(Out()).from(2).numbers();
  if (node.node().op == "ConvTranspose") std::swap(lengths, positions);
  std::vector<WindowAxis> axes(lengths.size());
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    axes[axis] = window.placed(node.node(), axis, lengths[axis], positions[axis], extra[axis]);
  }
  return axes;
}

Definitions window_operators() { return kWindows; }

}  // namespace mxviz::onnx_ops

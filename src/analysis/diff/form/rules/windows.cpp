// Convolutions and pools.
//
// A term has only the padding before each axis. Where the windows end, it tells by the size of the result. So
// `ceil_mode`, `auto_pad` and padding that no window reaches make no difference: for a kernel of 3 and a stride of 2 on
// 4 elements, pads [1, 1] and [1, 0] are one term.
#include <algorithm>
#include <limits>
#include <utility>

#include "analysis/diff/form/rules/layer.h"
#include "analysis/diff/form/rules/rule.h"
#include "analysis/diff/form/view.h"
#include "ops/arithmetic/sliding_window.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

constexpr int64_t kFirstSpatialAxis = 2;  // after the batch and the channels

struct WindowAxis {
  Dim input;
  Dim output;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;
  bool rounds_up = false;  // ceil_mode

  // How far the last window reaches past the end of the input.
  Dim overhang() const {
    const SlidingWindow window{kernel, stride, dilation, {pad_before, pad_after}};
    return window.overhang(input, output);
  }
  // The axis might as well not be there: a 1×3 kernel on 1×W data is a kernel of 3 on W.
  bool is_idle() const { return input == 1 && output == 1 && kernel == 1 && pad_before == 0; }
  // One window takes in the whole axis.
  bool is_global() const { return output == 1 && input == kernel && dilation == 1 && pad_before == 0; }
  bool reads_padding() const { return pad_before > 0 || (pad_after > 0 && overhang() != 0); }
  // With `ceil_mode`, the last window may start after the data even if the padding is smaller than the kernel.
  bool always_reads_data() const {
    const bool last_starts_in_data = !rounds_up || surely_less(overhang(), kernel);
    return dilation == 1 && pad_before < kernel && pad_after < kernel && last_starts_in_data;
  }
};
using Window = std::vector<WindowAxis>;

// SAME_UPPER puts the odd element of the padding after the data, and SAME_LOWER before it.
void set_same_padding(WindowAxis& axis, const std::string& auto_pad) {
  // Where the windows leave two or more elements over, ONNX Runtime moves them towards the middle, and others do not.
  const SlidingWindow unpadded{axis.kernel, axis.stride, axis.dilation, {}};
  const bool has_small_stride = surely_at_most(axis.stride, unpadded.span(1) + 1);
  require(has_small_stride || surely_at_most(axis.input, unpadded.span(axis.output) + 1));

  const Padding::Side larger = auto_pad == "SAME_UPPER" ? Padding::Side::after : Padding::Side::before;
  const Padding padding = Padding::split(axis.overhang().number(), larger);
  axis.pad_before = padding.before;
  axis.pad_after = padding.after;
}

Window window_of(const RuleContext& context, const Ints& kernel) {
  const size_t rank = kernel.size();
  const Ints strides = onnx_ops::ints_of(context.node, "strides", Ints(rank, 1));
  const Ints dilations = onnx_ops::ints_of(context.node, "dilations", Ints(rank, 1));
  const Ints pads = onnx_ops::ints_of(context.node, "pads", Ints(2 * rank));
  const std::string& auto_pad = onnx_ops::text_of(context.node, "auto_pad");
  const auto* ceil_mode = find_value<int64_t>(context.node.attributes, "ceil_mode");
  require(strides.size() == rank && dilations.size() == rank && pads.size() == 2 * rank);

  const Shape& input = context.input(0).shape;
  require(input.rank() == std::ssize(kernel) + kFirstSpatialAxis);
  require(is_printable(context.result) && context.result.rank() == input.rank());

  Window window;
  for (int64_t i = 0; i < std::ssize(kernel); ++i) {
    WindowAxis axis{.input = input[kFirstSpatialAxis + i],
                    .output = context.result[kFirstSpatialAxis + i],
                    .kernel = kernel[i],
                    .stride = strides[i],
                    .dilation = kernel[i] == 1 ? 1 : dilations[i],
                    .rounds_up = ceil_mode && *ceil_mode != 0};
    if (auto_pad == "NOTSET") {
      axis.pad_before = pads[i];
      axis.pad_after = pads[i + rank];
    } else if (auto_pad != "VALID") {
      set_same_padding(axis, auto_pad);
    }
    window.push_back(axis);
  }
  return window;
}

// It adds a constant around the spatial axes, and cuts nothing off.
bool only_pads_spatial_axes(const Term& pad) {
  const Ints& pads = pad.attribute<Ints>("pads");
  const size_t rank = pads.size() / 2;
  if (pad.attribute<std::string>("mode") != "constant" || std::ranges::min(pads) < 0) return false;

  const bool pads_batch = pads[0] != 0 || pads[rank] != 0;
  const bool pads_channels = pads[1] != 0 || pads[rank + 1] != 0;
  return !pads_batch && !pads_channels;
}

// Whether `reader` treats a Pad with `value` as it does its own padding. For a convolution or an average, that is 0.
// A MaxPool ignores its padding, so the value must never win: 0 will do after a Relu, if each window has some data.
bool acts_as_own_padding(const Term& reader, double value, const Range& data, const Window& window) {
  if (reader.op != "MaxPool") return value == 0;

  const bool never_wins = value <= std::max<double>(data.low, std::numeric_limits<float>::lowest());
  return never_wins && std::ranges::all_of(window, &WindowAxis::always_reads_data);
}

// Conv(Pad(x, 1)) is Conv(x, pads=1). Tells whether there was such a Pad.
bool absorb_pad(const RuleContext& context, Term& term, Window& window) {
  const Builder& terms = context.terms;
  const Operand& padded = context.input(0);
  if (!terms.is(padded, "Pad")) return false;

  const Term& pad = terms[padded];
  const bool is_reshaped = pad.shape != padded.shape;
  if (is_reshaped || !only_pads_spatial_axes(pad)) return false;

  const Operand& data = pad.operands[0];
  const Ints& pads = pad.attribute<Ints>("pads");
  Window wider = window;
  for (int64_t i = 0; i < std::ssize(window); ++i) {
    const int64_t axis = kFirstSpatialAxis + i;
    wider[i].input = data.shape[axis];
    // As Dims, the sums are checked for overflow.
    wider[i].pad_before = (Dim(window[i].pad_before) + pads[axis]).number();
    wider[i].pad_after = (Dim(window[i].pad_after) + pads[axis + data.shape.rank()]).number();
  }
  if (!acts_as_own_padding(term, pad.attribute<double>("value"), terms[data].range, wider)) return false;

  window = std::move(wider);
  term.operands[0] = data;
  term.steps = {terms.step, pad.steps[0]};
  return true;
}

// Writes the window into the term's attributes and sizes, and into the views of its operands.
void describe_window(Term& term, Window window) {
  const bool is_transposed = term.op == "ConvTranspose";
  const bool is_pool = term.operands.size() == 1;
  if (!is_transposed) std::erase_if(window, [](const WindowAxis& axis) { return axis.is_idle(); });

  // A pool treats all images and channels alike: it sees 2×3×H×W as 1×6×H×W.
  Dims view = term.operands[0].shape.until(kFirstSpatialAxis).dims();
  if (is_pool) view = {1, product(view)};

  Ints kernel;
  Ints strides;
  Ints dilations;
  Ints pads;
  for (const WindowAxis& axis : window) {
    const Dim& window_count = is_transposed ? axis.input : axis.output;
    kernel.push_back(axis.kernel);
    strides.push_back(window_count == 1 ? 1 : axis.stride);
    dilations.push_back(axis.dilation);
    pads.push_back(axis.pad_before);
    view.push_back(axis.input);
    term.sizes.push_back(axis.output);
  }

  term.operands[0].shape = view;
  if (!is_pool) term.operands[1].shape = term.operands[1].shape.until(2) + Shape(kernel);
  term.attributes.insert(term.attributes.end(),
                         {{"kernel_shape", kernel}, {"strides", strides}, {"dilations", dilations}, {"pads", pads}});
}

// As it is broadcast to the result: C×1×1.
Operand convolution_bias(const RuleContext& context, const Dim& channels, int64_t spatial_rank) {
  if (!context.has(2)) return {};

  const Operand& bias = context.input(2);
  require(bias.shape == Shape{channels});
  return bias.seen_as(Shape{channels} + Shape::of_rank(spatial_rank, 1));
}

Operands convolution_rule(const RuleContext& context) {
  const Operand& weights = context.input(1);
  const std::optional<Ints> kernel = weights.shape.from(2).numbers();
  require(kernel && can_be_weights(context.terms, weights));

  const int64_t groups = onnx_ops::int_of(context.node, "group");
  Term term{.op = context.node.op, .attributes = {{"group", groups}}, .operands = {context.input(0), weights}};
  Window window = window_of(context, *kernel);

  Dim channels = weights.shape[0];
  if (term.op == "Conv") {
    absorb_pad(context, term, window);
  } else {
    // The weights of a ConvTranspose are input channels × output channels of one group × kernel.
    require(onnx_ops::text_of(context.node, "auto_pad") == "NOTSET");
    require(weights.shape[0] % groups == 0);
    channels = weights.shape[1] * groups;
  }
  describe_window(term, window);

  const Operand bias = convolution_bias(context, channels, std::ssize(window));
  return {add_layer(context, std::move(term), context.result.with(1, channels), 1, bias)};
}

// A reduction over the spatial axes.
Operands global_pool_rule(const RuleContext& context) {
  const Operand& x = context.input(0);
  const std::string op = context.node.op.ends_with("AveragePool") ? "ReduceMean" : "ReduceMax";
  return {context.terms.reduce(op, x, axes_from(kFirstSpatialAxis, x.shape.rank()))};
}

Term max_pool_term(const RuleContext& context, Window window) {
  Term term{.op = "MaxPool", .operands = {context.input(0)}};
  absorb_pad(context, term, window);
  describe_window(term, std::move(window));
  return term;
}

bool reads_padding(const Window& window) { return std::ranges::any_of(window, &WindowAxis::reads_padding); }

Term average_pool_term(const RuleContext& context, Window window) {
  Term term{.op = "AveragePool", .operands = {context.input(0)}};

  // The zeros of a Pad count in the average. So it cannot join padding that does not count.
  bool counts_padding = onnx_ops::int_of(context.node, "count_include_pad") != 0;
  if (counts_padding || !reads_padding(window)) {
    const bool has_absorbed = absorb_pad(context, term, window);
    counts_padding = counts_padding || has_absorbed;
  }
  counts_padding = counts_padding && reads_padding(window);
  term.attributes = {{"count_include_pad", counts_padding}};
  describe_window(term, window);
  if (!counts_padding) return term;

  // With `ceil_mode`, the last window may reach past the padding. That part does not count, so here the padding after
  // the data does matter.
  for (const WindowAxis& axis : window) {
    if (!axis.is_idle()) term.sizes.push_back(min(axis.overhang(), axis.pad_after));
  }
  return term;
}

Operands pool_rule(const RuleContext& context) {
  const Window window = window_of(context, onnx_ops::ints_of(context.node, "kernel_shape"));

  // ONNX Runtime works out SAME padding as if the pool had no dilation.
  const auto is_dilated = [](const WindowAxis& axis) { return axis.dilation > 1; };
  const bool pads_to_same = onnx_ops::text_of(context.node, "auto_pad").starts_with("SAME");
  require(!pads_to_same || std::ranges::none_of(window, is_dilated));

  if (std::ranges::all_of(window, &WindowAxis::is_global)) return global_pool_rule(context);

  Term term = context.node.op == "MaxPool" ? max_pool_term(context, window) : average_pool_term(context, window);
  return {context.terms.add(std::move(term), context.result, context.dtype)};
}

constexpr Rule kWindowRules[] = {
    {"Conv ConvTranspose", "auto_pad dilations group kernel_shape output_padding pads strides", convolution_rule,
     Rule::Needs::input_shapes},
    {"MaxPool AveragePool", "auto_pad ceil_mode count_include_pad dilations kernel_shape pads storage_order strides",
     pool_rule},
    {"GlobalMaxPool GlobalAveragePool", "", global_pool_rule},
};

}  // namespace

std::span<const Rule> window_rules() { return kWindowRules; }

}  // namespace mxviz::diff

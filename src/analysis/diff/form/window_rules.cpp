// Convolutions and pools. Where the windows end is said by the size of the result, so that `ceil_mode`,
// `auto_pad` and padding that no window reaches make no difference.
#include <algorithm>
#include <utility>

#include "analysis/diff/form/site.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

using onnx_ops::int_of;
using onnx_ops::ints_of;
using onnx_ops::text_of;

struct WindowAxis {
  Dim input, output;
  int64_t kernel, stride, dilation, before, after;

  Dim overhang() const { return max((output - 1) * stride + Dim(kernel - 1) * dilation + 1 - before - input, 0); }
  bool is_idle() const { return input == 1 && output == 1 && kernel == 1 && before == 0; }
  bool is_whole() const { return output == 1 && input == kernel && dilation == 1 && before == 0; }
};
using WindowAxes = std::vector<WindowAxis>;

WindowAxes window_of(const Site& site, const Ints& kernel) {
  const size_t rank = kernel.size();
  const Ints strides = ints_of(site.node, "strides", Ints(rank, 1));
  const Ints dilations = ints_of(site.node, "dilations", Ints(rank, 1));
  const Ints pads = ints_of(site.node, "pads", Ints(2 * rank));
  require(std::cmp_equal(site[0].shape.rank(), rank + 2) && is_printable(site.result) &&
          site.result.rank() == site[0].shape.rank() && strides.size() == rank && dilations.size() == rank &&
          pads.size() == 2 * rank);
  const std::string& auto_pad = text_of(site.node, "auto_pad");
  WindowAxes axes;
  for (size_t i = 0; i < rank; ++i) {
    const auto at = static_cast<int64_t>(i) + 2;
    WindowAxis axis{site[0].shape[at], site.result[at], kernel[i], strides[i], kernel[i] == 1 ? 1 : dilations[i], 0, 0};
    if (auto_pad == "NOTSET") {
      axis.before = pads[i];
      axis.after = pads[i + rank];
    } else if (auto_pad != "VALID") {
      const int64_t both = axis.overhang().number();
      axis.before = auto_pad == "SAME_UPPER" ? both / 2 : both - both / 2;
      axis.after = both - axis.before;
    }
    axes.push_back(axis);
  }
  return axes;
}

// Whether a window over `value`s around `data` gives what it does over its own padding.
bool pads_alike(const Term& reader, double value, const Range& data, const WindowAxes& axes) {
  if (reader.op != "MaxPool") return value == 0;
  const auto always_sees_data = [](const WindowAxis& axis) {
    return axis.dilation == 1 && axis.before < axis.kernel && axis.after < axis.kernel;
  };
  return value <= std::max<double>(data.low, std::numeric_limits<float>::lowest()) &&
         std::ranges::all_of(axes, always_sees_data);
}

// Takes a Pad of the spatial axes into the window, where that changes nothing.
bool absorb_padding(const Site& site, Term& term, WindowAxes& axes) {
  const Term& pad = site.terms[site[0]];
  if (!site.terms.is(site[0], "Pad") || pad.shape != site[0].shape) return false;
  const Ints& pads = *find_value<Ints>(pad.attributes, "pads");
  const size_t rank = axes.size() + 2;
  if (*find_value<std::string>(pad.attributes, "mode") != "constant" || std::ranges::min(pads) < 0 ||
      std::max({pads[0], pads[1], pads[rank], pads[rank + 1]}) != 0) {
    return false;
  }
  WindowAxes wider = axes;
  for (size_t i = 0; i < axes.size(); ++i) {
    wider[i].input = pad.operands[0].shape[static_cast<int64_t>(i) + 2];
    wider[i].before = (Dim(axes[i].before) + pads[i + 2]).number();
    wider[i].after = (Dim(axes[i].after) + pads[i + 2 + rank]).number();
  }
  if (!pads_alike(term, *find_value<double>(pad.attributes, "value"), site.terms[pad.operands[0]].range, wider))
    return false;
  axes = std::move(wider);
  term.operands[0] = pad.operands[0];
  term.steps = {site.terms.step, pad.steps[0]};
  return true;
}

void state_window(Term& term, WindowAxes axes) {
  if (term.op != "ConvTranspose") std::erase_if(axes, [](const WindowAxis& axis) { return axis.is_idle(); });
  Ints kernel, strides, dilations, pads;
  Dims seen = term.operands[0].shape.until(2).dims();
  if (term.operands.size() == 1) seen = {1, product(seen)};  // to a pool, images and channels are all one
  for (const WindowAxis& axis : axes) {
    kernel.push_back(axis.kernel);
    strides.push_back((term.op == "ConvTranspose" ? axis.input : axis.output) == 1 ? 1 : axis.stride);
    dilations.push_back(axis.dilation);
    pads.push_back(axis.before);
    seen.push_back(axis.input);
    term.sizes.push_back(axis.output);
  }
  term.operands[0].shape = seen;
  if (term.operands.size() > 1) term.operands[1].shape = term.operands[1].shape.until(2) + Shape(kernel);
  term.attributes.insert(term.attributes.end(),
                         {{"kernel_shape", kernel}, {"strides", strides}, {"dilations", dilations}, {"pads", pads}});
}

Operands convolved(const Site& site) {
  const std::optional<Ints> kernel = site[1].shape.from(2).numbers();
  require(kernel && is_weights(site, site[1]));
  const int64_t groups = int_of(site.node, "group");
  Term term{.op = site.node.op, .attributes = {{"group", groups}}, .operands = {site[0], site[1]}};
  WindowAxes axes = window_of(site, *kernel);
  Dim channels = site[1].shape[0];
  if (term.op == "Conv") {
    absorb_padding(site, term, axes);
  } else {
    require(text_of(site.node, "auto_pad") == "NOTSET");
    require(site[1].shape[0] % groups == 0);
    channels = site[1].shape[1] * groups;
  }
  state_window(term, axes);
  require(!site.has(2) || site[2].shape == Shape{channels});
  const Operand bias = site.has(2) ? site[2].seen_as(Shape{channels} + Shape::of_rank(std::ssize(axes), 1)) : Operand{};
  return {add_layer(site, std::move(term), site.result.with(1, channels), 1, bias)};
}

Operands pooled_whole(const Site& site) {
  const bool averages = site.node.op.ends_with("AveragePool");
  return {site.terms.reduce(averages ? "ReduceMean" : "ReduceMax", site[0], axes_from(2, site[0].shape.rank()))};
}

Operands pooled(const Site& site) {
  WindowAxes axes = window_of(site, ints_of(site.node, "kernel_shape"));
  if (std::ranges::all_of(axes, &WindowAxis::is_whole)) return pooled_whole(site);
  Term term{.op = site.node.op, .operands = {site[0]}};
  Dims counted_after;
  if (term.op == "MaxPool") {
    absorb_padding(site, term, axes);
  } else {
    const auto is_padded = [&] {
      return std::ranges::any_of(
          axes, [](const WindowAxis& axis) { return axis.before > 0 || (axis.after > 0 && axis.overhang() != 0); });
    };
    bool counts = int_of(site.node, "count_include_pad") != 0;
    if (counts || !is_padded()) counts = absorb_padding(site, term, axes) || counts;
    counts = counts && is_padded();
    term.attributes = {{"count_include_pad", counts}};
    for (const WindowAxis& axis : axes) {
      if (counts && !axis.is_idle()) counted_after.push_back(min(axis.overhang(), axis.after));
    }
  }
  state_window(term, axes);
  term.sizes.insert(term.sizes.end(), counted_after.begin(), counted_after.end());
  return {site.terms.add(std::move(term), site.result, site.dtype)};
}

constexpr Rule kWindowRules[] = {
    {"Conv ConvTranspose", "auto_pad dilations group kernel_shape output_padding pads strides", convolved,
     Rule::Needs::input_shapes},
    {"MaxPool AveragePool", "auto_pad ceil_mode count_include_pad dilations kernel_shape pads storage_order strides",
     pooled},
    {"GlobalMaxPool GlobalAveragePool", "", pooled_whole},
};

}  // namespace

std::span<const Rule> window_rules() { return kWindowRules; }

}  // namespace mxviz::diff

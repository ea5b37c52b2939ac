#include "ops/mxnet_ops/neural/window.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "ops/mxnet_ops/shared/axes.h"
#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops::neural {
namespace {

constexpr int64_t kMostSpatialAxes = 3;

void check_kernel_rank(AttrReader& attrs, const Window& window) {
  if (window.rank() >= 1 && window.rank() <= kMostSpatialAxes) return;
  attrs.reject("kernel", fmt::format("'kernel' has {} sizes, but needs 1, 2 or 3", window.rank()),
               "give one size for each spatial axis, as in (3, 3)");
}

bool all_are(const Ints& values, int64_t value) { return std::ranges::count(values, value) == std::ssize(values); }

std::string one_or_each(const Ints& values) {
  return all_are(values, values.front()) ? std::to_string(values.front()) : Shape(values).str();
}

}  // namespace

Window Window::of_convolution(AttrReader& attrs, bool lists_may_be_longer) {
  Window window{.kernel = attrs.required<Ints>("kernel", at_least(1))};
  check_kernel_rank(attrs, window);
  window.stride = window.per_axis(attrs, "stride", 1, lists_may_be_longer);
  window.dilate = window.per_axis(attrs, "dilate", 1, lists_may_be_longer);
  window.pad = window.per_axis(attrs, "pad", 0, lists_may_be_longer);
  return window;
}

Window Window::of_pooling(AttrReader& attrs, bool slides) {
  if (!slides) {
    for (const char* key : {"kernel", "stride", "pad"}) attrs.value_or<Ints>(key, {});
    return {};
  }
  Window window{.kernel = attrs.value_or<Ints>("kernel", {}, at_least(1))};
  check_kernel_rank(attrs, window);
  window.stride = window.per_axis(attrs, "stride", 1, /*may_be_longer=*/true);
  window.dilate.assign(window.rank(), 1);
  window.pad = window.per_axis(attrs, "pad", 0, /*may_be_longer=*/true);
  return window;
}

Ints Window::per_axis(AttrReader& attrs, std::string_view key, int64_t least, bool may_be_longer) const {
  Ints values = attrs.value_or<Ints>(key, {}, at_least(static_cast<double>(least)));
  const bool fits = may_be_longer ? values.size() >= kernel.size() : values.size() == kernel.size();
  if (!fits && !values.empty() && !kernel.empty()) {
    attrs.reject(key, fmt::format("'{}' has {} entries, but 'kernel' has {}", key, values.size(), kernel.size()),
                 "give one entry for each axis of the kernel");
  }
  values.resize(kernel.size(), least);
  return values;
}

SlidingWindow Window::along(int64_t axis) const {
  return {.kernel = kernel[axis],
          .stride = stride[axis],
          .dilation = dilate[axis],
          .padding = {.before = pad[axis], .after = pad[axis]}};
}

SlidingWindow Window::fitted(int64_t axis, const Dim& size) const {
  SlidingWindow window = along(axis);
  const Dim padded = window.padded(size);
  if (surely_less(padded, window.extent())) {
    throw Fault("shape",
                fmt::format("the kernel spans {} on spatial axis {}, but the input has only {} there, padding included",
                            window.extent().str(), axis, padded.str()),
                "use a larger input");
  }
  return window;
}

Shape Window::slide_over(const Shape& sizes) const {
  Dims result;
  for (int64_t axis = 0; axis < rank(); ++axis) result.push_back(fitted(axis, sizes[axis]).positions(sizes[axis]));
  return result;
}

Expr Window::taps(Emitter& out, int64_t axis, const Dim& stops) const {
  const Expr within_window = positions(out, kernel[axis], 0, dilate[axis]).unsqueeze(1);
  return within_window + positions(out, stops, 0, stride[axis]);
}

Attributes Window::onnx_attributes() const {
  return {{"kernel_shape", kernel}, {"strides", stride}, {"pads", joined(pad, pad)}, {"dilations", dilate}};
}

std::string Window::str() const {
  std::string text = Shape(kernel).str();
  if (!all_are(stride, 1)) text += " /" + one_or_each(stride);
  if (!all_are(dilate, 1)) text += " dilated " + one_or_each(dilate);
  return text;
}

Layout::Layout(AttrReader& attrs, int64_t spatial_rank) {
  const std::string name = attrs.choice("layout", {"None", "NCW", "NCHW", "NCDHW", "NWC", "NHWC", "NDHWC"}, "None");
  if (name == "None") return;
  channels_last_ = name.ends_with('C');
  if (spatial_rank != 0 && std::ssize(name) != spatial_rank + 2) {
    attrs.reject("layout", fmt::format("the layout {} has {} spatial axes, but 'kernel' has {}", name, name.size() - 2,
                                       spatial_rank));
  }
}

Ints Layout::channels_to_front(int64_t rank) const {
  return channels_last_ ? joined({0, rank - 1}, axes_between(1, rank - 1)) : all_axes(rank);
}

Ints Layout::channels_to_back(int64_t rank) const { return channels_last_ ? moved_last({1}, rank) : all_axes(rank); }

Shape Layout::to_channels_first(const Shape& shape) const {
  return channels_last_ ? shape.permuted(channels_to_front(shape.rank())) : shape;
}

Shape Layout::from_channels_first(const Shape& shape) const {
  return channels_last_ ? shape.permuted(channels_to_back(shape.rank())) : shape;
}

Expr Layout::to_channels_first(const Expr& data) const { return data.transpose(channels_to_front(data.rank())); }

Expr Layout::from_channels_first(const Expr& data) const { return data.transpose(channels_to_back(data.rank())); }

}  // namespace mxviz::mxnet_ops::neural

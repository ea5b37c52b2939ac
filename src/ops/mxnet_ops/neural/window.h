// The geometry that convolutions and poolings share.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "ops/arithmetic/sliding_window.h"
#include "ops/mxnet_ops/definition.h"
#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops::neural {

// A kernel that slides over the spatial axes. Each list has one entry for each of them.
struct Window {
  Ints kernel, stride, dilate, pad;

  static Window of_convolution(AttrReader& attrs, bool lists_may_be_longer = false);
  // Without dilation. Unless it `slides`, the attributes are read and mean nothing.
  static Window of_pooling(AttrReader& attrs, bool slides);
  // A tuple attribute with an entry for each axis of the kernel; all are `least` by default.
  Ints per_axis(AttrReader& attrs, std::string_view key, int64_t least, bool may_be_longer = false) const;

  int64_t rank() const { return std::ssize(kernel); }
  Dim volume() const { return Shape(kernel).elements(); }
  SlidingWindow along(int64_t axis) const;
  // The same, but throws Fault when the window does not fit an input of this size.
  SlidingWindow fitted(int64_t axis, const Dim& size) const;
  Shape slide_over(const Shape& sizes) const;

  // Where each tap of the kernel lies in the padded input at each of `stops` places, as int64 (taps, stops).
  Expr taps(Emitter& out, int64_t axis, const Dim& stops) const;
  Attributes onnx_attributes() const;  // as Conv takes them
  std::string str() const;             // "3×3 /2"
};

// Where the channels are. The rules are written for channels on axis 1, and convert on the way in and out.
class Layout {
 public:
  Layout() = default;
  // `spatial_rank` is 0 where any will do.
  Layout(AttrReader& attrs, int64_t spatial_rank);

  bool has_channels_last() const { return channels_last_; }
  Shape to_channels_first(const Shape& shape) const;
  Shape from_channels_first(const Shape& shape) const;
  Expr to_channels_first(const Expr& data) const;
  Expr from_channels_first(const Expr& data) const;

 private:
  Ints channels_to_front(int64_t rank) const;
  Ints channels_to_back(int64_t rank) const;

  bool channels_last_ = false;
};

}  // namespace mxviz::mxnet_ops::neural

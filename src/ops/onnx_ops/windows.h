// Where the window of a convolution or pooling lies, for the kernels.
#pragma once

#include <cstdint>
#include <vector>

#include "base/graph/context.h"

namespace mxviz::onnx_ops {

// ConvTranspose slides its window over its output, and has a position for each element of its input.
struct WindowAxis {
  // What a place of the window lies on, at one of its positions. Outside [0, length) that is padding.
  int64_t element(int64_t position, int64_t place) const { return position * stride + place * dilation - pad_before; }

  int64_t length;  // of what the window slides over, without the padding
  int64_t positions;
  int64_t kernel;
  int64_t stride;
  int64_t dilation;
  int64_t pad_before;
  int64_t pad_after;
};

// Of a node whose shapes are numbers. Throws Fault where runtimes disagree about the padding.
std::vector<WindowAxis> window_axes(const NodeFacts& node);
Shape window_shape(const NodeFacts& node);

}  // namespace mxviz::onnx_ops

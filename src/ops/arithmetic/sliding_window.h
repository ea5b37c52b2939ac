// The sizes around the window of a convolution or pooling, along one axis. These hold for MXNet and ONNX alike.
// Nothing is checked here: what happens to a window that does not fit is each operator's own rule.
#pragma once

#include <cstdint>

#include "base/graph/dim.h"

namespace mxviz {

struct Padding {
  enum class Side : uint8_t { before, after };

  // Half of `total` on each side, as "same" padding has it. `larger` gets the odd element.
  static Padding split(int64_t total, Side larger);

  Dim total() const { return Dim(before) + after; }

  int64_t before = 0;
  int64_t after = 0;
};

// The examples are for kernel 3, stride 2, dilation 2 and padding 1 on each side, on an input of length 6:
//
//   input        . 0 1 2 3 4 5 .
//   position 0   x   x   x
//   position 1       x   x   x
struct SlidingWindow {
  // From the first element of the window to its last: 5.
  Dim extent() const;
  // The length with its padding: 8.
  Dim padded(const Dim& length) const;
  // How far the window can move: 3. Negative if it does not fit.
  Dim travel(const Dim& length) const;

  // At how many positions the whole window fits, which is the length of the output: 2.
  Dim positions(const Dim& length) const;
  // The same, with a last position that may reach beyond the padding: 3.
  Dim positions_rounded_up(const Dim& length) const;
  // The element of the input at which the window starts: -1 at position 0.
  Dim start(const Dim& position) const;

  // From the start of the first position to the end of the last: 7 for 2 positions.
  Dim span(const Dim& count) const;
  // The shortest input that gives this many positions, which is the output of a transposed convolution: 5 for 2.
  Dim shortest_input(const Dim& count) const;
  // How far the last of these positions reaches beyond the end of the input: 0 for 2 positions, and 2 for 3.
  Dim overhang(const Dim& length, const Dim& count) const;

  Dim kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  Padding padding;
};

}  // namespace mxviz

#include "ops/arithmetic/sliding_window.h"

namespace mxviz {

Padding Padding::split(int64_t total, Side larger) {
  const int64_t half = total / 2;
  const int64_t rest = total - half;
  if (larger == Side::before) return {.before = rest, .after = half};
  return {.before = half, .after = rest};
}

Dim SlidingWindow::extent() const { return (kernel - 1) * dilation + 1; }

Dim SlidingWindow::padded(const Dim& length) const { return length + padding.total(); }

Dim SlidingWindow::travel(const Dim& length) const { return padded(length) - extent(); }

Dim SlidingWindow::positions(const Dim& length) const { return travel(length) / stride + 1; }

Dim SlidingWindow::positions_rounded_up(const Dim& length) const { return ceil_divide(travel(length), stride) + 1; }

Dim SlidingWindow::start(const Dim& position) const { return position * stride - padding.before; }

Dim SlidingWindow::span(const Dim& count) const { return (count - 1) * stride + extent(); }

Dim SlidingWindow::shortest_input(const Dim& count) const { return span(count) - padding.total(); }

Dim SlidingWindow::overhang(const Dim& length, const Dim& count) const {
  return max(span(count) - padding.before - length, 0);
}

}  // namespace mxviz

// Reading between the elements of one axis.
#pragma once

#include <cstdint>
#include <vector>

namespace mxviz::onnx_ops::kernels {

inline constexpr double kStepsPerCoordinate = 200;  // of finding its shares

// How much one element counts.
struct Share {
  int64_t index;
  double weight;
};
using Shares = std::vector<Share>;

// Their indices may lie outside the axis. Each declines for a coordinate that is no number or is huge.
// A `width` above 1 stretches the filter, and the weights then add up to about that.
Shares linear_shares(double coordinate, double width = 1);
Shares cubic_shares(double coordinate, double coefficient, double width = 1);

Shares clamped(Shares shares, int64_t length);
Shares without_outside(Shares shares, int64_t length);

}  // namespace mxviz::onnx_ops::kernels

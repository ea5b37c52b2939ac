#include "ops/onnx_ops/kernels/interpolation.h"

#include <algorithm>
#include <cmath>

#include "ops/onnx_ops/kernels/operands.h"

namespace mxviz::onnx_ops::kernels {
namespace {

// `weigh` is given distances of up to `reach`, in units of `width`.
template <typename Weigh>
Shares shares_around(double coordinate, double reach, double width, Weigh weigh) {
  decline_if(std::isnan(coordinate) || std::abs(coordinate) > INT32_MAX);
  const auto first = static_cast<int64_t>(std::floor(coordinate - reach * width)) + 1;
  const auto last = static_cast<int64_t>(std::floor(coordinate + reach * width));
  Shares shares;
  shares.reserve(last - first + 1);
  for (int64_t index = first; index <= last; ++index) {
    shares.push_back({index, weigh(std::abs(static_cast<double>(index) - coordinate) / width)});
  }
  return shares;
}

}  // namespace

Shares linear_shares(double coordinate, double width) {
  return shares_around(coordinate, 1, width, [](double distance) { return 1 - distance; });
}

Shares cubic_shares(double coordinate, double coefficient, double width) {
  return shares_around(coordinate, 2, width, [=](double distance) {
    if (distance <= 1) return ((coefficient + 2) * distance - (coefficient + 3)) * distance * distance + 1;
    return coefficient * (((distance - 5) * distance + 8) * distance - 4);
  });
}

Shares clamped(Shares shares, int64_t length) {
  for (Share& share : shares) share.index = std::clamp<int64_t>(share.index, 0, length - 1);
  return shares;
}

Shares without_outside(Shares shares, int64_t length) {
  std::erase_if(shares, [=](const Share& share) { return share.index < 0 || share.index >= length; });
  return shares;
}

}  // namespace mxviz::onnx_ops::kernels

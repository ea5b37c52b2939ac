#include "picture/viewer/histogram.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace mxviz::viewer {
namespace {

constexpr size_t kBins = 16;
constexpr size_t kMostSamples = 2048;

// It shares no factor with the size, or it might meet only one corner of each 3×3 kernel.
size_t sample_step(size_t size) {
  size_t step = (size + kMostSamples - 1) / kMostSamples;
  while (std::gcd(step, size) != 1) ++step;
  return step;
}

}  // namespace

std::vector<size_t> histogram_of(const Array& array, double low, double high) {
  const double range = high - low;
  if (array.size() <= kBins || range <= 0 || !std::isfinite(range)) return {};

  std::vector<size_t> counts(kBins);
  const size_t step = sample_step(array.size());
  size_t next = 0;  // counted from the start of the piece at hand
  array.for_each_piece([&](const Array& piece) {
    for (; next < piece.size(); next += step) {
      double value = 0;
      piece.read(next, std::span(&value, 1));
      if (std::isnan(value)) continue;
      const auto bin = static_cast<size_t>((value - low) / range * kBins);
      ++counts[std::min(bin, kBins - 1)];
    }
    next -= piece.size();
  });
  return counts;
}

}  // namespace mxviz::viewer

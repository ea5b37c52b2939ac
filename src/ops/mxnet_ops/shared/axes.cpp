#include "ops/mxnet_ops/shared/axes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "base/diag/finding.h"
#include "base/diag/limits.h"

namespace mxviz::mxnet_ops {
namespace {

std::string list_text(std::span<const int64_t> values) {
  const size_t shown = std::min(values.size(), limits::kRank);
  return fmt::format("{}{}", fmt::join(values.first(shown), ", "), shown < values.size() ? ", …" : "");
}

}  // namespace

Ints axes_between(int64_t begin, int64_t end) {
  Ints axes(std::max<int64_t>(end - begin, 0));
  std::iota(axes.begin(), axes.end(), begin);
  return axes;
}

Ints distinct_axes(const Ints& axes, int64_t rank) {
  Ints result;
  for (const int64_t axis : axes) {
    const int64_t from_zero = normal_axis(axis, rank);
    if (std::ranges::find(result, from_zero) != result.end()) {
      throw Fault("shape", fmt::format("the axes {} name axis {} twice", tuple_text(axes), from_zero));
    }
    result.push_back(from_zero);
  }
  return result;
}

Ints other_axes(const Ints& axes, int64_t rank) {
  Ints others = all_axes(rank);
  for (const int64_t axis : distinct_axes(axes, rank)) std::erase(others, axis);
  return others;
}

Ints swapped_axes(int64_t rank, int64_t a, int64_t b) {
  Ints axes = all_axes(rank);
  std::swap(axes[normal_axis(a, rank)], axes[normal_axis(b, rank)]);
  return axes;
}

Ints moved_last(const Ints& axes, int64_t rank) { return joined(other_axes(axes, rank), distinct_axes(axes, rank)); }

std::string tuple_text(const Ints& values) { return fmt::format("({})", list_text(values)); }

std::string axes_text(const Ints& axes) {
  if (axes.empty()) return {};
  return fmt::format("{} {}", axes.size() == 1 ? "axis" : "axes", list_text(axes));
}

std::string axis_text(const MaybeInt& axis) { return axis ? axes_text({*axis}) : "flattened"; }

}  // namespace mxviz::mxnet_ops

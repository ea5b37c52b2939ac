#include "mxnet_ops/shared/inference.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace mxviz::mxnet_ops {

Ints axes_between(int64_t begin, int64_t end) {
  Ints axes(std::max<int64_t>(end - begin, 0));
  std::iota(axes.begin(), axes.end(), begin);
  return axes;
}

Ints other_axes(const Ints& axes, int64_t rank) {
  Ints others;
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (std::ranges::find(axes, axis) == axes.end()) others.push_back(axis);
  }
  return others;
}

Ints swapped_axes(int64_t rank, int64_t a, int64_t b) {
  Ints axes = all_axes(rank);
  std::swap(axes[normal_axis(a, rank)], axes[normal_axis(b, rank)]);
  return axes;
}

Ints distinct_axes(const Ints& axes, int64_t rank) {
  Ints result;
  for (const int64_t axis : axes) {
    const int64_t from_zero = normal_axis(axis, rank);
    if (std::ranges::find(result, from_zero) != result.end()) {
      throw Fault("shape", fmt::format("the axes ({}) name axis {} twice", fmt::join(axes, ", "), from_zero));
    }
    result.push_back(from_zero);
  }
  return result;
}

std::string axes_text(const Ints& axes) {
  if (axes.empty()) return {};
  return fmt::format("{} {}", axes.size() == 1 ? "axis" : "axes", fmt::join(axes, ", "));
}

Shape with_rank_at_least(const ShapeContext& ctx, Port input, int64_t least) {
  Shape shape = ctx.shape(input);
  if (shape.has_rank() && shape.rank() < least) {
    ctx.fail("its input '{}' needs at least {} axes, and is {}", ctx.node().ports.at(input.index).name, least,
             shape.str());
  }
  return shape;
}

}  // namespace mxviz::mxnet_ops

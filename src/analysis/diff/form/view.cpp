#include "analysis/diff/form/view.h"

#include <algorithm>
#include <numeric>

namespace mxviz::diff {
namespace {

// `axis` is negative: broadcasting counts from the end.
bool is_repeated_along(const Operand& x, int64_t axis) { return -axis > x.shape.rank() || x.shape[axis] == 1; }

AxisRole broadcast_role(const Operand& a, const Operand& b, int64_t axis) {
  if (is_repeated_along(a, axis)) return AxisRole::first_repeats;
  if (is_repeated_along(b, axis)) return AxisRole::second_repeats;
  return AxisRole::plain;
}

}  // namespace

MergedAxes merge_axes(const Shape& shape, const std::vector<AxisRole>& roles) {
  MergedAxes merged;
  for (int64_t axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;

    const bool continues_last = !merged.roles.empty() && merged.roles.back() == roles[axis];
    if (continues_last) {
      merged.sizes.back() = merged.sizes.back() * shape[axis];
    } else {
      merged.sizes.push_back(shape[axis]);
      merged.roles.push_back(roles[axis]);
    }
  }
  return merged;
}

Operand flat(const Operand& x) { return is_printable(x.shape) ? x.seen_as({x.shape.elements()}) : x; }

Operands broadcast_views(const Operand& a, const Operand& b) {
  const Shape result = broadcast_shape(a.shape, b.shape);
  std::vector<AxisRole> roles;
  for (int64_t axis = -result.rank(); axis < 0; ++axis) roles.push_back(broadcast_role(a, b, axis));
  const MergedAxes merged = merge_axes(result, roles);

  Operands views = {a.seen_as(merged.sizes), b.seen_as(merged.sizes)};
  for (int64_t axis = 0; axis < std::ssize(merged.roles); ++axis) {
    if (merged.roles[axis] == AxisRole::first_repeats) views[0].shape[axis] = 1;
    if (merged.roles[axis] == AxisRole::second_repeats) views[1].shape[axis] = 1;
  }
  return views;
}

Shape broadcast_shape(const Shape& a, const Shape& b) {
  if (a.rank() < b.rank()) return broadcast_shape(b, a);

  Shape result = a;
  for (int64_t axis = -b.rank(); axis < 0; ++axis) {
    if (a[axis] == 1) result[axis] = b[axis];
    if (b[axis] != 1 && b[axis] != result[axis]) throw Fault("shape", "sizes that may not broadcast");
  }
  return result;
}

Shape around(const Shape& shape, int64_t axis) {
  return {shape.until(axis).elements(), shape[axis], shape.from(axis + 1).elements()};
}

Shape with_ones_at(Shape shape, const Ints& axes) {
  for (const int64_t axis : axes) shape[axis] = 1;
  return shape;
}

Shape with_leading_ones(const Shape& shape, int64_t rank) { return Shape::of_rank(rank - shape.rank(), 1) + shape; }

Ints axes_from(int64_t first, int64_t rank) {
  Ints axes(std::max<int64_t>(rank - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

}  // namespace mxviz::diff

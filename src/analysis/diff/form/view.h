// The shapes in which a term sees its operands. A view has as few axes as the work needs, so that two spellings of
// one operation get the same view.
#pragma once

#include <vector>

#include "analysis/diff/form/form.h"

namespace mxviz::diff {

// What an operation does along an axis.
enum class AxisRole : uint8_t {
  plain,
  reduced,
  first_repeats,  // the first operand has size 1 here, and is broadcast
  second_repeats,
};

struct MergedAxes {
  Dims sizes;
  std::vector<AxisRole> roles;
};

// Drops the axes of size 1, and merges neighbours that have one role.
// 2×3×1×4×5, reduced over the last two axes, becomes 6×20, reduced over the last.
MergedAxes merge_axes(const Shape& shape, const std::vector<AxisRole>& roles);

// With one axis, if its shape is printable.
Operand flat(const Operand& x);

// The two operands of a broadcasting operator: 2×3×4×5 and 3×1×1 are seen as 2×3×20 and 1×3×1.
Operands broadcast_views(const Operand& a, const Operand& b);
// Throws Fault unless the two surely fit.
Shape broadcast_shape(const Shape& a, const Shape& b);

// Outer×axis×inner: 2×3×4×5 around axis 2 is 6×4×5.
Shape around(const Shape& shape, int64_t axis);
Shape with_ones_at(Shape shape, const Ints& axes);
Shape with_leading_ones(const Shape& shape, int64_t rank);

// first, first + 1, ..., rank - 1
Ints axes_from(int64_t first, int64_t rank);

}  // namespace mxviz::diff

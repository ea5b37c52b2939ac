// The arithmetic of transposes, which may have reshapes between them.
#pragma once

#include <optional>

#include "base/graph/shape.h"

namespace mxviz::diff {

struct Permutation {
  Dims sizes;  // of the input
  Ints axes;   // by axis of the output: its axis in the input

  bool moves_nothing() const { return axes.size() < 2; }  // of one that is simplified
};

// A permutation whose axes are cut into pieces, so that each axis of some view of its output is made of whole pieces.
struct CutPermutation {
  Permutation pieces;
  Ints view_axes;  // by piece of the output: the axis of the view that it is part of
};

// The indices of `axes`, from that of the smallest to that of the largest. For a permutation, that is its inverse.
Ints sorting_order(const Ints& axes);

// Drops the axes of size 1, and merges axes that stay neighbours.
// 1×3×4×5 by [0, 2, 3, 1] becomes 3×20 by [1, 0].
Permutation simplified(const Permutation& whole);

// 3×20 by [1, 0], seen as 4×5×3, is cut to 3×4×5 by [1, 2, 0].
// None if the sizes do not divide each other, as when that output is seen as 6×10.
std::optional<CutPermutation> cut_for_view(const Permutation& whole, Dims view);

// `first`, a reshape, and `second` as one permutation, if there is one.
std::optional<Permutation> composed(const Permutation& first, const Permutation& second);

}  // namespace mxviz::diff

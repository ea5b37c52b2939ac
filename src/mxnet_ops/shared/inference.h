// What every folder of operators needs in order to work with axes and shapes.
#pragma once

#include <string>
#include <vector>

#include "mxnet_ops/definition.h"

namespace mxviz::mxnet_ops {

inline bool is_from_mxnet2(const AttrReader& attrs) { return attrs.version() >= 20000; }

template <typename T = int64_t>
std::vector<T> joined(std::vector<T> front, const std::vector<T>& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

Ints axes_between(int64_t begin, int64_t end);
inline Ints all_axes(int64_t rank) { return axes_between(0, rank); }
Ints other_axes(const Ints& axes, int64_t rank);        // ascending
Ints swapped_axes(int64_t rank, int64_t a, int64_t b);  // a permutation that is its own inverse
// Each counted from 0, in their order. Throws Fault for one that is out of range or repeated.
Ints distinct_axes(const Ints& axes, int64_t rank);
std::string axes_text(const Ints& axes);  // "axis 1", "axes 1, 2", or nothing

// The shape of an input, which must have `least` axes or more once its rank is known.
Shape with_rank_at_least(const ShapeContext& ctx, Port input, int64_t least);

}  // namespace mxviz::mxnet_ops

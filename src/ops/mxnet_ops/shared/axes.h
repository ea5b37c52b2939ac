// Lists of axes, and how they read in labels and messages.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/graph/shape.h"

namespace mxviz::mxnet_ops {

using MaybeInt = std::optional<int64_t>;

template <typename T = int64_t>
std::vector<T> joined(std::vector<T> front, const std::vector<T>& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

Ints axes_between(int64_t begin, int64_t end);
inline Ints all_axes(int64_t rank) { return axes_between(0, rank); }
// Each counted from 0, in their order. Throws Fault for one that is out of range or repeated.
Ints distinct_axes(const Ints& axes, int64_t rank);
Ints other_axes(const Ints& axes, int64_t rank);  // ascending

// Permutations.
Ints swapped_axes(int64_t rank, int64_t a, int64_t b);  // its own inverse
Ints moved_last(const Ints& axes, int64_t rank);

std::string tuple_text(const Ints& values);   // "(0, -1)"; a very long one is cut short
std::string axes_text(const Ints& axes);      // "axis 1", "axes 1, 2", or nothing
std::string axis_text(const MaybeInt& axis);  // "axis 1", or "flattened"

}  // namespace mxviz::mxnet_ops

// Spaces things along a line, each as near as possible to where it wants to be.
#pragma once

#include <span>
#include <vector>

namespace mxviz::layout {

struct Wish {
  double centre = 0;
  double width = 0;
  double strength = 1;  // of two wishes that collide, the weaker gives way more
};

// The centres nearest to the wishes, in least squares, that keep the order and do not overlap.
// Two wishes for the centre 0, each of width 10, give -5 and 5.
std::vector<double> spaced_out(std::span<const Wish> wishes);

}  // namespace mxviz::layout

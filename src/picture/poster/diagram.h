// A chart with its positions. It is cut into strips, which are rows or columns, to fit the form of a page.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "picture/poster/chart.h"
#include "picture/render/figures.h"

namespace mxviz::poster {

// In points, from its upper left corner, before the poster is enlarged.
struct Diagram {
  struct Heading {
    uint8_t panel = 0;
    Rect below;  // the panel's part of one strip
  };

  Size size;
  Direction direction = Direction::down;  // of the first strip
  size_t strips = 1;
  size_t passed_strips = 0;  // how often a wire must pass a whole strip

  // These are in the order of the scene's.
  std::vector<Rect> boxes;
  std::vector<Point> ways;  // the direction of the data at each box, as a step of length 1
  std::vector<Rect> groups;
  std::vector<Curve> wires;  // empty for an edge between two strips, until route_between_strips()

  std::vector<render::Stripe> stripes;
  std::vector<Heading> headings;

  size_t loose_wires() const;  // those that are still empty
};

// The chart in one column, in two, and so on up to `most_strips`, and then the same in rows.
std::vector<Diagram> diagrams_of(const Chart& chart, const Style& style, size_t most_strips);

}  // namespace mxviz::poster

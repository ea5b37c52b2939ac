// Measures and places every area, from the innermost out. Each is upright, and has its own coordinates.
#pragma once

#include <vector>

#include "picture/layout/areas.h"
#include "picture/layout/frames.h"
#include "picture/layout/geometry.h"
#include "picture/layout/placement.h"

namespace mxviz::layout {

inline constexpr double kLabelMargin = 4;

struct PlacedArea {
  Placement placement;  // has a footprint for each piece and a route for each wire, in their order
  Frame frame;          // unless the area is the outermost
  // Where the area's labels and stubs begin in the geometry's lists. They are in the order of their pieces.
  size_t first_label = 0;
  size_t first_stub = 0;
};

// The size of a rectangle while its area is upright. An area that will run to the right has the two sides swapped.
inline Size upright_size(const Rect& rect, Direction direction) {
  if (direction == Direction::right) return {.width = rect.height, .height = rect.width};
  return {.width = rect.width, .height = rect.height};
}

// `geometry` must have its boxes measured. All other text and sizes are added to it, but no positions.
std::vector<PlacedArea> arrange(const Scene& scene, const Style& style, const std::vector<Area>& areas,
                                Geometry& geometry);

}  // namespace mxviz::layout

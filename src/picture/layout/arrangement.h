// Every level measured and placed, each in its own coordinates: y runs with the flow and x across it.
#pragma once

#include <vector>

#include "picture/layout/flow.h"
#include "picture/layout/levels.h"

namespace mxviz::layout {

inline constexpr double kFramePadding = 10;
inline constexpr double kCaptionMargin = 6;
inline constexpr double kLabelMargin = 4;

struct PlacedLevel {
  Flow flow;                               // its pieces and wires are in the order of the level's
  double lead = 0;                         // from the start of the frame to the first row
  Flow::Piece frame;                       // the level as a piece of the one around it
  size_t first_label = 0, first_stub = 0;  // in the geometry; the rest follow in the order of their pieces
};

// A size as the flow sees it: `width` across and `height` along.
inline Size along_flow(const Rect& rect, Direction direction) {
  return direction == Direction::right ? Size{rect.height, rect.width} : Size{rect.width, rect.height};
}

// Adds all other text and sizes to a `geometry` that has its boxes measured. It sets no positions.
std::vector<PlacedLevel> arrange(const Scene& scene, const Style& style, const Levels& levels, Geometry& geometry);

}  // namespace mxviz::layout

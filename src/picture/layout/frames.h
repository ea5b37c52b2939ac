// The frame of a group: the room that it needs around the placed area inside it.
#pragma once

#include "picture/layout/areas.h"
#include "picture/layout/placement.h"

namespace mxviz::layout {

inline constexpr double kFramePadding = 10;
inline constexpr double kCaptionMargin = 6;

struct Frame {
  Footprint footprint;  // the group as a piece of the area around it. It shares its axis with the main path inside
  double lead = 0;      // from the top of the footprint to the first row inside
};

// The caption takes the top left corner of the frame as the reader sees it, clear of the wires that cross that side.
Frame frame_around(const Area& area, const Placement& placement, const Group& group, const Rect& caption,
                   Direction direction);

}  // namespace mxviz::layout

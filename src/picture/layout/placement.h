// Places the pieces of one area, which have their rows and sizes, and routes the wires between them.
// Everything here is upright, whatever the scene's direction: the rows follow each other down, and x runs along a row.
//
// A wire moves sideways only in the gap between two rows, and has a lane in each row that it passes. That is why none
// can touch a box or a label.
#pragma once

#include <cstdint>
#include <vector>

#include "picture/layout/geometry.h"

namespace mxviz::layout {

inline constexpr double kArrowLength = 6;
inline constexpr double kShortestTail = 6;
inline constexpr uint32_t kBoxImportance = 2;

// The room that a piece takes. Its axis is the vertical line on which its wires leave.
struct Footprint {
  uint32_t spot = 0;
  double left = 0;  // how far it reaches from its axis, label included
  double right = 0;
  double length = 0;
  double tail = 0;          // the straight start of the wires that leave it, beside their label
  double landing = 0;       // how far from the axis a wire may arrive
  uint32_t importance = 0;  // what it counts for in choosing the main path
  bool hangs = false;       // stands at the bottom of its row, not at the top

  Point at;  // result: the top of its axis
};

// The way of a wire.
struct Route {
  uint32_t from = 0;  // a footprint, like `to`
  uint32_t to = 0;
  uint32_t outlet = 0;     // the routes from one outlet of a spot share their lanes
  double from_offset = 0;  // from the axis to the gate, where the piece is a group; otherwise 0
  double to_offset = 0;

  std::vector<Point> points;  // result: each step is straight, or an S-curve where x changes
};

struct Placement {
  uint32_t start_spot(const Route& route) const { return footprints[route.from].spot; }
  uint32_t end_spot(const Route& route) const { return footprints[route.to].spot; }
  // One for each row between its ends.
  uint32_t lane_count(const Route& route) const { return rows[end_spot(route)] - rows[start_spot(route)] - 1; }

  std::vector<uint32_t> rows;  // of each spot. No row is empty, and each route leads to a later one
  std::vector<Footprint> footprints;
  std::vector<Route> routes;
  bool mirrored = false;

  // Results: how far it all reaches from the top of the main path, which runs along x = 0.
  double left = 0;
  double right = 0;
  double length = 0;
};

// Fills in the results. It may be called again after a change.
void place(Placement& placement);

}  // namespace mxviz::layout

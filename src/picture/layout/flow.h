// Places pieces that have their rows, and routes the wires between them. Here y runs with the flow and x across it.
//
// A wire moves sideways only in the gap between two rows, and has a lane of its own in each row that it passes. That
// is why none can touch a box or a label.
#pragma once

#include <optional>
#include <vector>

#include "picture/layout/geometry.h"

namespace mxviz::layout {

inline constexpr double kArrowLength = 6;

struct Flow {
  struct Piece {
    uint32_t spot = 0;           // pieces of two panels may share one
    double left = 0, right = 0;  // how far it reaches from its axis, label included
    double length = 0;
    double tail = 0;      // the straight start of the wires that leave it, beside their label
    double landing = 0;   // how far from the axis a wire may arrive
    uint32_t weight = 0;  // what it counts for in choosing the main path
    bool hangs = false;   // stands at the end of its row, not at the start
    Point at;             // result: where its axis begins
  };
  struct Wire {
    uint32_t from = 0, to = 0;
    uint32_t outlet = 0;  // the wires from one outlet of a spot share their lanes
    double from_offset = 0;
    std::optional<double> to_offset;  // when empty, spread over the landing
    std::vector<Point> route;         // result: each step is straight, or an S-curve where x changes
  };

  std::vector<uint32_t> rows;  // of each spot. No row is empty, and each wire leads to a later one
  std::vector<Piece> pieces;
  std::vector<Wire> wires;
  bool mirrored = false;

  // Results. The main path runs along x = 0.
  double left = 0, right = 0, length = 0;
};

void place(Flow& flow);

}  // namespace mxviz::layout

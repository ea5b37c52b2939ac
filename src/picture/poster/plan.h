// Chooses the outline, its strips and the insets that tell most in the room that there is, and puts them together.
#pragma once

#include <optional>
#include <vector>

#include "picture/poster/sketch.h"

namespace mxviz::poster {

inline constexpr size_t kMostInsets = 4;
inline constexpr double kInsetPadding = 11;

// The room for the outline and the insets, in the points of a diagram.
struct Room {
  Size size;
  double largest_scale = 1;  // how far they may be enlarged to fill it
};

struct PlacedSketch {
  const Sketch* sketch = nullptr;
  Diagram diagram;  // with all its wires
  Point corner;
};

struct PlacedInset : PlacedSketch {
  BlockKind kind = 0;
  PlacedText caption;
  Rect frame;
};

struct Plan {
  PlacedSketch outline;
  std::vector<PlacedInset> insets;
  Size size;
  double scale = 1;  // at least 1, and with it `size` fits the room
};

// None if nothing fits. The plan points into `sketches`.
std::optional<Plan> best_plan(const Sketches& sketches, const Room& room, const Style& style);

}  // namespace mxviz::poster

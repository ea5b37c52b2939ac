// The text of boxes, labels and captions, and the room that it takes.
#pragma once

#include <vector>

#include "picture/layout/geometry.h"

namespace mxviz::layout {

inline constexpr double kStackDepth = 6;  // how far the cards of a repeated box or group show below it
inline constexpr double kTextPadding = 3;

double header_height(const Style& style);

// Each with its lines and its size, at the origin.
std::vector<PlacedBox> measure_boxes(const Scene& scene, const Style& style);
PlacedText measure_caption(const Group& group, const Style& style);
PlacedText measure_label(const Edge& edge, const Style& style);
PlacedText measure_stub(const std::vector<std::string>& lines, const Style& style);

}  // namespace mxviz::layout

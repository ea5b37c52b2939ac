// How boxes, edges and groups look.
#pragma once

#include "picture/render/canvas.h"

namespace mxviz::render {

void paint_graph(Canvas& canvas, const Scene& scene, const Style& style, const Geometry& geometry);

void paint_badge(Canvas& canvas, Point centre, std::string_view text, Mark mark, const Style& style);

// The part of a curve that is drawn as a line: all but its arrow, which ends at the curve's last point.
Curve shaft_of(Curve curve, Direction direction);

Paint paint_of(const Edge& edge, const Style& style);

}  // namespace mxviz::render

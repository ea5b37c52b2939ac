// Lets Graphviz draw the boxes that node attributes shape onto a surface of ours.
#pragma once

#include <cairo.h>

#include "picture/render/sheet.h"

namespace mxviz::render {

// `scale` is in units of the surface to a point. Throws std::runtime_error when Graphviz fails.
void draw_shaped_boxes(cairo_surface_t* surface, const Sheet& sheet, double scale);

}  // namespace mxviz::render

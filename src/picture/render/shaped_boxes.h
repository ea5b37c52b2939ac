// With node attributes, boxes are Graphviz's own nodes: it decides their size, and draws them over the rest.
#pragma once

#include <span>
#include <vector>

#include "picture/layout/graphviz.h"
#include "picture/render/page.h"

namespace mxviz::render {

// Sets the size of each box that the scene gives none.
void size_shaped_boxes(const Scene& scene, const Style& style, std::vector<PlacedBox>& boxes);

// A graph of these boxes in their places, which renders as `window` of the page on a clear ground. Its
// `_background` must be drawn `magnification` times too large, which only a graph without boxes allows.
layout::GraphvizGraph shaped_boxes_in(const Page& page, std::span<const BoxId> boxes, const Rect& window,
                                      double magnification = 1);

}  // namespace mxviz::render

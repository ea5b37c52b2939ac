// With node attributes, boxes are Graphviz's own nodes: it decides their size, and draws them over the rest.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "picture/render/page.h"

namespace mxviz::render {

// Sets the size of each box that the scene gives none.
void size_shaped_boxes(const Scene& scene, const Style& style, std::vector<PlacedBox>& boxes);

// A graph of these boxes in their places. Graphviz draws it as `window` of the page, with no background.
std::string shaped_boxes_dot(const Page& page, std::span<const BoxId> boxes, const Rect& window);

// The SVG file that Graphviz draws for a graph whose nodes have positions.
std::string graphviz_svg(const std::string& dot);

}  // namespace mxviz::render

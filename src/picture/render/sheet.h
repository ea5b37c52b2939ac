// What one PNG, or one page of a PDF, shows.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "picture/render/canvas.h"

namespace mxviz::render {

// One shape or one line of text, which paints itself.
using Stroke = std::function<void(Canvas&)>;

struct Sheet {
  Rect window;                                         // the part of the page that it shows
  std::vector<std::shared_ptr<const Stroke>> strokes;  // shared with the other sheets that they reach into
  std::string shaped_boxes;                            // in DOT, for Graphviz to draw on top; empty for none

  bool is_blank() const { return strokes.empty() && shaped_boxes.empty(); }
};

}  // namespace mxviz::render

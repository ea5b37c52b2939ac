// Cuts a page into sheets, so that each is painted with its own strokes only.
#pragma once

#include <vector>

#include "picture/render/page.h"
#include "picture/render/sheet.h"

namespace mxviz::render {

// Where a page is cut. Both lists ascend, and include the page's two borders.
struct Cuts {
  std::vector<double> xs;
  std::vector<double> ys;
};

// The sheets, row by row. Throws Failure for more sheets or strokes than can be drawn.
std::vector<Sheet> cut_into_sheets(const Page& page, const Cuts& cuts);

}  // namespace mxviz::render

#include "picture/layout/canvas.h"

#include <fmt/format.h>

#include <cmath>

namespace mxviz::layout {

Curve outline_of(const Rect& rect, Corners corners) {
  Curve outline{{rect.x + corners.top, rect.y}};
  // Straight to where the corner's arc begins, and then round it: `in` and `out` are the headings before and after.
  const auto turn = [&](Point corner, Point in, Point out, double radius) {
    const auto back = [&](double by) { return Point{corner.x - in.x * by, corner.y - in.y * by}; };
    const auto on = [&](double by) { return Point{corner.x + out.x * by, corner.y + out.y * by}; };
    const double handle = radius * 0.448;
    outline.insert(outline.end(), {outline.back(), back(radius), back(radius), back(handle), on(handle), on(radius)});
  };
  turn({rect.right(), rect.y}, {1, 0}, {0, 1}, corners.top);
  turn({rect.right(), rect.bottom()}, {0, 1}, {-1, 0}, corners.bottom);
  turn({rect.x, rect.bottom()}, {-1, 0}, {0, -1}, corners.bottom);
  turn({rect.x, rect.y}, {0, -1}, {1, 0}, corners.top);
  return outline;
}

void append_number(std::string& out, double value) {
  const int64_t tenths = std::llround(std::abs(value) * 10);
  if (value < 0 && tenths != 0) out += '-';
  const fmt::format_int whole(tenths / 10);
  out.append(whole.data(), whole.size());
  if (tenths % 10 == 0) return;
  out += '.';
  out += static_cast<char>('0' + tenths % 10);
}

}  // namespace mxviz::layout

#include "picture/render/canvas.h"

#include <fmt/format.h>

#include <cmath>

namespace mxviz::render {
namespace {

// In radii from the corner. Control points there make a Bézier segment a quarter of a circle.
constexpr double kArcHandle = 0.448;

// Goes straight to where the corner's arc begins, and then round it. `in` and `out` are the headings before and after.
void append_corner(Curve& outline, Point corner, Point in, Point out, double radius) {
  const auto before = [&](double by) { return Point{corner.x - in.x * by, corner.y - in.y * by}; };
  const auto after = [&](double by) { return Point{corner.x + out.x * by, corner.y + out.y * by}; };
  const double handle = radius * kArcHandle;
  outline.insert(outline.end(), {outline.back(), before(radius), before(radius)});
  outline.insert(outline.end(), {before(handle), after(handle), after(radius)});
}

}  // namespace

Curve outline_of(const Rect& rect, Corners corners) {
  constexpr Point kRight{1, 0};
  constexpr Point kDown{0, 1};
  constexpr Point kLeft{-1, 0};
  constexpr Point kUp{0, -1};

  Curve outline{{rect.x + corners.top, rect.y}};
  append_corner(outline, {rect.right(), rect.y}, kRight, kDown, corners.top);
  append_corner(outline, {rect.right(), rect.bottom()}, kDown, kLeft, corners.bottom);
  append_corner(outline, {rect.x, rect.bottom()}, kLeft, kUp, corners.bottom);
  append_corner(outline, {rect.x, rect.y}, kUp, kRight, corners.top);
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

}  // namespace mxviz::render

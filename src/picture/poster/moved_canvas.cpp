#include "picture/poster/moved_canvas.h"

#include <algorithm>

namespace mxviz::poster {

void MovedCanvas::rectangle(const Rect& rect, render::Corners corners, const render::Paint& paint) {
  const Point corner = moved(Point{rect.x, rect.y});
  target_.rectangle({corner.x, corner.y, scale_ * rect.width, scale_ * rect.height},
                    {scale_ * corners.top, scale_ * corners.bottom}, scaled(paint));
}

void MovedCanvas::curve(std::span<const Point> points, const render::Paint& paint) {
  target_.curve(moved(points), scaled(paint));
}

void MovedCanvas::polygon(std::span<const Point> points, std::string_view fill) {
  target_.polygon(moved(points), fill);
}

void MovedCanvas::text(Point baseline, render::Align align, std::string_view text, const render::Font& font,
                       std::string_view colour) {
  render::Font larger = font;
  larger.size *= scale_;
  target_.text(moved(baseline), align, text, larger, colour);
}

Curve MovedCanvas::moved(std::span<const Point> points) const {
  Curve curve(points.size());
  std::ranges::transform(points, curve.begin(), [&](Point point) { return moved(point); });
  return curve;
}

render::Paint MovedCanvas::scaled(render::Paint paint) const {
  paint.width *= scale_;
  return paint;
}

}  // namespace mxviz::poster

// Enlarges and moves each stroke on its way to another canvas. A file so has the true size of all its text, and needs
// no transform.
#pragma once

#include "picture/render/canvas.h"

namespace mxviz::poster {

class MovedCanvas : public render::Canvas {
 public:
  MovedCanvas(render::Canvas& target, Point origin, double scale) : target_(target), origin_(origin), scale_(scale) {}

  void begin_figure(std::string_view kind, std::string_view tooltip) override { target_.begin_figure(kind, tooltip); }
  void end_figure() override { target_.end_figure(); }

  void rectangle(const Rect& rect, render::Corners corners, const render::Paint& paint) override;
  void curve(std::span<const Point> points, const render::Paint& paint) override;
  void polygon(std::span<const Point> points, std::string_view fill) override;
  void text(Point baseline, render::Align align, std::string_view text, const render::Font& font,
            std::string_view colour) override;

 private:
  Point moved(Point point) const { return {origin_.x + scale_ * point.x, origin_.y + scale_ * point.y}; }
  Curve moved(std::span<const Point> points) const;
  render::Paint scaled(render::Paint paint) const;

  render::Canvas& target_;
  Point origin_;
  double scale_;
};

}  // namespace mxviz::poster

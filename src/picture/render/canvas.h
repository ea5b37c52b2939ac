// What a picture is painted on. Every format gets the same strokes, so they all look alike.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "picture/layout/geometry.h"
#include "picture/layout/text.h"

namespace mxviz::render {

using layout::Font;

inline constexpr double kDashLength = 4;
inline constexpr double kDashGap = 3;

struct Paint {
  std::string_view fill;    // empty for none
  std::string_view stroke;  // empty for none
  double width = 1;
  bool dashed = false;
};

// The radii of a rectangle's upper and lower corners.
struct Corners {
  double top = 0;
  double bottom = 0;
};

enum class Align : uint8_t { left, centre };

class Canvas {
 public:
  Canvas() = default;
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;
  virtual ~Canvas() = default;

  // Every stroke belongs to a figure, whose `kind` is its class in SVG. Figures do not nest.
  virtual void begin_figure(std::string_view kind, std::string_view tooltip) = 0;
  virtual void end_figure() = 0;

  virtual void rectangle(const Rect& rect, Corners corners, const Paint& paint) = 0;
  virtual void curve(std::span<const Point> points, const Paint& paint) = 0;
  virtual void polygon(std::span<const Point> points, std::string_view fill) = 0;
  // `text` is printable.
  virtual void text(Point baseline, Align align, std::string_view text, const Font& font, std::string_view colour) = 0;
};

// Of a segment of a curve. Only those that run along an axis are straight.
inline bool is_straight(Point from, Point to) { return from.x == to.x || from.y == to.y; }

// A closed curve, clockwise from the upper left corner.
Curve outline_of(const Rect& rect, Corners corners);

// To a tenth of a point, whatever the locale.
void append_number(std::string& out, double value);

}  // namespace mxviz::render

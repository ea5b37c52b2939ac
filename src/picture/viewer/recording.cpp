#include "picture/viewer/recording.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <functional>
#include <utility>

namespace mxviz::viewer {
namespace {

Stroke stroke_of(Stroke::Shape shape, std::span<const Point> points, const render::Paint& paint) {
  Stroke stroke{.shape = shape,
                .fill = std::string(paint.fill),
                .outline = std::string(paint.stroke),
                .outline_width = paint.width,
                .dashed = paint.dashed};
  stroke.coordinates.reserve(2 * points.size());
  for (const Point& point : points) {
    stroke.coordinates.push_back(point.x);
    stroke.coordinates.push_back(point.y);
  }
  return stroke;
}

double to_tenths(double value) { return std::round(value * 10) / 10; }

// As SVG names them.
Json attributes_json(const Stroke& stroke) {
  Json::Members attributes{{"fill", stroke.fill.empty() ? "none" : stroke.fill}};
  if (stroke.radius > 0) attributes.emplace_back("rx", to_tenths(stroke.radius));

  if (!stroke.outline.empty()) {
    attributes.emplace_back("stroke", stroke.outline);
    attributes.emplace_back("stroke-width", to_tenths(stroke.outline_width));
  }
  if (stroke.dashed) {
    attributes.emplace_back("stroke-dasharray", fmt::format("{} {}", render::kDashLength, render::kDashGap));
  }

  if (stroke.font_size > 0) attributes.emplace_back("font-size", to_tenths(stroke.font_size));
  if (stroke.bold) attributes.emplace_back("font-weight", "bold");
  if (stroke.centred) attributes.emplace_back("text-anchor", "middle");
  return Json::object(attributes);
}

Json stroke_json(const Stroke& stroke) {
  constexpr std::array<std::string_view, 4> kShapeNames{"rectangle", "curve", "polygon", "text"};
  std::vector<double> coordinates = stroke.coordinates;
  for (double& coordinate : coordinates) coordinate = to_tenths(coordinate);

  Json::Members members{{"shape", kShapeNames.at(static_cast<size_t>(stroke.shape))},
                        {"points", coordinates},
                        {"attributes", attributes_json(stroke)}};
  if (stroke.line) members.emplace_back("line", *stroke.line);
  if (!stroke.text.empty()) members.emplace_back("text", stroke.text);
  return Json::object(members);
}

}  // namespace

// Of the few members in which strokes mostly differ.
size_t StrokeTable::Hash::operator()(const Stroke& stroke) const {
  const std::hash<std::string> of_text;
  const size_t place = std::hash<double>()(stroke.coordinates.back());
  return place + of_text(stroke.fill) + of_text(stroke.text);
}

size_t StrokeTable::add(Stroke stroke) {
  const size_t next_index = indices_.size();
  return indices_.try_emplace(std::move(stroke), next_index).first->second;
}

Json StrokeTable::json() const {
  std::vector<Json> strokes(indices_.size());
  for (const auto& [stroke, index] : indices_) strokes[index] = stroke_json(stroke);
  return Json::array(strokes);
}

void Recorder::add(Stroke stroke) { recording_.push_back(table_.add(std::move(stroke))); }

void Recorder::rectangle(const Rect& rect, render::Corners corners, const render::Paint& paint) {
  const bool fits_svg_rect = corners.top == corners.bottom;
  if (!fits_svg_rect) {
    curve(render::outline_of(rect, corners), paint);
    return;
  }

  const std::array<Point, 2> ends{Point{rect.x, rect.y}, Point{rect.right(), rect.bottom()}};
  Stroke stroke = stroke_of(Stroke::Shape::rectangle, ends, paint);
  stroke.radius = corners.top;
  add(std::move(stroke));
}

void Recorder::curve(std::span<const Point> points, const render::Paint& paint) {
  add(stroke_of(Stroke::Shape::curve, points, paint));
}

void Recorder::polygon(std::span<const Point> points, std::string_view fill) {
  add(stroke_of(Stroke::Shape::polygon, points, {.fill = fill}));
}

void Recorder::text(Point baseline, render::Align align, std::string_view text, const layout::Font& font,
                    std::string_view colour) {
  Stroke stroke = stroke_of(Stroke::Shape::text, {&baseline, 1}, {.fill = colour});
  stroke.font_size = font.size;
  stroke.bold = font.bold;
  stroke.centred = align == render::Align::centre;

  const bool is_next_line = next_line_ < lines_.size() && lines_[next_line_].text == text;
  if (is_next_line) {
    stroke.line = next_line_;
    ++next_line_;
  } else {
    stroke.text = text;
  }
  add(std::move(stroke));
}

}  // namespace mxviz::viewer

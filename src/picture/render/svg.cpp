// A page as SVG. It is written here, not by Graphviz, whose renderer takes longer to load its fonts than a model takes
// to lay out.
#include <fmt/format.h>

#include <numeric>

#include "picture/render/formats.h"
#include "picture/render/shaped_boxes.h"
#include "picture/render/xml.h"

namespace mxviz::render {
namespace {

constexpr size_t kSvgBytesPerBox = 1400;

class SvgCanvas : public Canvas {
 public:
  explicit SvgCanvas(std::string& out) : out_(out) {}

  void begin_figure(std::string_view kind, std::string_view tooltip) override {
    out_.append("<g class=\"").append(kind).append("\">");
    if (tooltip.empty()) return;
    out_ += "<title>";
    append_xml(out_, printable(tooltip, true));
    out_ += "</title>";
  }

  void end_figure() override { out_ += "</g>\n"; }

  void rectangle(const Rect& rect, Corners corners, const Paint& paint) override {
    if (corners.top != corners.bottom) {
      curve(outline_of(rect, corners), paint);
      return;
    }
    out_ += "<rect";
    attribute("x", rect.x);
    attribute("y", rect.y);
    attribute("width", rect.width);
    attribute("height", rect.height);
    if (corners.top > 0) attribute("rx", corners.top);
    finish_shape(paint);
  }

  void curve(std::span<const Point> points, const Paint& paint) override {
    out_ += "<path d=\"";
    point('M', points[0]);
    for (size_t end = 3; end < points.size(); end += 3) {
      const Point& from = points[end - 3];
      const Point& to = points[end];
      if (!is_straight(from, to)) {
        point('C', points[end - 2]);
        point(' ', points[end - 1]);
        point(' ', to);
      } else if (from != to) {
        point('L', to);
      }
    }
    out_ += '"';
    finish_shape(paint);
  }

  void polygon(std::span<const Point> points, std::string_view fill) override {
    out_ += "<path d=\"";
    point('M', points.front());
    for (const Point& corner : points.subspan(1)) point('L', corner);
    out_ += '"';
    finish_shape({.fill = fill});
  }

  void text(Point baseline, Align align, std::string_view text, const Font& font, std::string_view colour) override {
    out_ += "<text";
    attribute("x", baseline.x);
    attribute("y", baseline.y);
    attribute("font-size", font.size);
    if (font.bold) attribute("font-weight", "bold");
    if (align == Align::left) attribute("text-anchor", "start");
    attribute("fill", colour);
    out_ += '>';
    append_xml(out_, text);
    out_ += "</text>";
  }

 private:
  void point(char before, Point at) {
    out_ += before;
    append_number(out_, at.x);
    out_ += ',';
    append_number(out_, at.y);
  }

  void attribute(std::string_view name, std::string_view value) {
    out_.append(" ").append(name).append("=\"").append(value).append("\"");
  }

  void attribute(std::string_view name, double value) {
    out_.append(" ").append(name).append("=\"");
    append_number(out_, value);
    out_ += '"';
  }

  void finish_shape(const Paint& paint) {
    if (!paint.fill.empty()) attribute("fill", paint.fill);
    if (!paint.stroke.empty()) {
      attribute("stroke", paint.stroke);
      if (paint.width != 1) attribute("stroke-width", paint.width);
      if (paint.dashed) attribute("stroke-dasharray", fmt::format("{} {}", kDashLength, kDashGap));
    }
    out_ += "/>";
  }

  std::string& out_;
};

// The boxes as Graphviz draws them, without the document around them.
std::string shaped_boxes_svg(const Page& page) {
  std::vector<BoxId> boxes(page.scene.boxes.size());
  std::iota(boxes.begin(), boxes.end(), 0);
  const std::string document = graphviz_svg(shaped_boxes_dot(page, boxes, page.bounds));

  const size_t begin = document.find("<g ");
  const size_t end = document.rfind("</svg>");
  return fmt::format("<g transform=\"translate({} {})\" fill=\"black\">\n{}</g>\n", page.bounds.x, page.bounds.y,
                     std::string_view(document).substr(begin, end - begin));
}

constexpr std::string_view kSvgEnd = "</g>\n</svg>\n";

std::string svg_start(const Rect& bounds, const Style& style) {
  return fmt::format(
      R"svg(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{0}pt" height="{1}pt" viewBox="0 0 {0} {1}">
<rect width="{0}" height="{1}" fill="{2}"/>
<g class="graph" transform="translate({3} {4})" font-family="{5}" text-anchor="middle" fill="none">
)svg",
      bounds.width, bounds.height, style.background, 0 - bounds.x, 0 - bounds.y, printable(style.font));
}

}  // namespace

std::string svg_of(const Painting& painting, const Style& style) {
  std::string out = svg_start({0, 0, painting.size.width, painting.size.height}, style);
  SvgCanvas canvas(out);
  painting.paint(canvas);
  out += kSvgEnd;
  return out;
}

std::string svg_of(const Page& page) {
  std::string out = svg_start(page.bounds, page.style);
  out.reserve(kSvgBytesPerBox * page.scene.boxes.size());
  SvgCanvas canvas(out);
  page.paint(canvas);
  const bool has_shaped_boxes = !page.scene.node_attributes.empty() && !page.scene.boxes.empty();
  if (has_shaped_boxes) out += shaped_boxes_svg(page);
  out += kSvgEnd;
  return out;
}

}  // namespace mxviz::render

#include "picture/render/sheets.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/diag/mention.h"
#include "picture/render/shaped_boxes.h"

namespace mxviz::render {
namespace {

// A line is painted again on each sheet that it crosses, and dash by dash, so these grow faster than the scene does.
constexpr size_t kMostSheets = 10'000, kMostStrokes = 1'000'000;
constexpr double kStrokeOverhang = 3;
constexpr double kGraphvizTextLift = 0.2;  // in ems: it draws this far above the baseline that it is given

[[noreturn]] void refuse_sheets(std::string_view what, size_t limit) {
  throw Failure(Failure::Kind::unusable,
                Finding{.code = "picture-size",
                        .message = fmt::format("the picture would take over {} {}", limit, what),
                        .help = fmt::format("write SVG, or draw less: fold the model, or use {} or {}",
                                            mention(option::around), mention(option::heads))});
}

std::string xdot_string(char operation, std::string_view text) {
  return fmt::format("{} {} -{} ", operation, text.size(), text);
}

// Text is spaced in whole pixels of the size that it is set in, so it is set large and shrunk with the rest.
double magnification_of(const Page& page) { return page.scene.node_attributes.empty() ? 8 : 1; }

// Graphviz's own dashes have one length, whatever the magnification.
std::vector<std::vector<Point>> dashes_of(std::span<const Point> curve) {
  constexpr double kStep = 0.5;
  std::vector<std::vector<Point>> dashes(1);
  double travelled = 0;
  Point last = curve.front();
  for (size_t end = 3; end < curve.size(); end += 3) {
    const auto [a, b, c, d] = std::array{curve[end - 3], curve[end - 2], curve[end - 1], curve[end]};
    const auto steps = static_cast<size_t>(std::ceil(2 * std::hypot(d.x - a.x, d.y - a.y) / kStep));
    for (size_t step = 1; step <= steps; ++step) {
      const double t = static_cast<double>(step) / static_cast<double>(steps);
      const double u = 1 - t;
      const auto along = [&](double Point::* axis) {
        return u * u * (u * a.*axis + 3 * t * b.*axis) + t * t * (3 * u * c.*axis + t * d.*axis);
      };
      const Point point{along(&Point::x), along(&Point::y)};
      travelled += std::hypot(point.x - last.x, point.y - last.y);
      last = point;
      if (std::fmod(travelled, kDashLength + kDashGap) < kDashLength) {
        dashes.back().push_back(point);
      } else if (!dashes.back().empty()) {
        dashes.emplace_back();
      }
    }
  }
  std::erase_if(dashes, [](const auto& dash) { return dash.size() < 2; });
  for (auto& dash : dashes) dash = {dash.front(), dash[dash.size() / 2], dash.back()};
  return dashes;
}

Rect bounds_of(std::span<const Point> points) {
  const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(points, {}, &Point::y);
  return {left.x, top.y, right.x - left.x, bottom.y - top.y};
}

// The cells between `cuts` that the stretch from `begin` to `end` touches.
std::pair<size_t, size_t> cells_under(const std::vector<double>& cuts, double begin, double end) {
  const auto cell_of = [&](double at) {
    return static_cast<size_t>(std::upper_bound(cuts.begin() + 1, cuts.end() - 1, at) - cuts.begin() - 1);
  };
  return {cell_of(begin - kStrokeOverhang), cell_of(end + kStrokeOverhang)};
}

}  // namespace

template <class Visit>
void Sheets::for_each_sheet_under(const Rect& rect, Visit visit) {
  const auto [left, right] = cells_under(xs_, rect.x, rect.right());
  const auto [top, bottom] = cells_under(ys_, rect.y, rect.bottom());
  for (size_t row = top; row <= bottom; ++row) {
    for (size_t column = left; column <= right; ++column) {
      const size_t sheet = row * (xs_.size() - 1) + column;
      if (++stroke_count_ > kMostStrokes) refuse_sheets("strokes", kMostStrokes);
      visit(sheets_[sheet], window(sheet));
    }
  }
}

class Sheets::Recorder : public Canvas {
 public:
  explicit Recorder(Sheets& sheets)
      : sheets_(sheets), font_(printable(sheets.page_.style.font)), scale_(magnification_of(sheets.page_)) {}

  void begin_figure(std::string_view /*kind*/, std::string_view /*tooltip*/) override {}
  void end_figure() override {}

  void rectangle(const Rect& rect, Corners corners, const Paint& paint) override {
    curve(outline_of(rect, corners), paint);
  }
  void curve(std::span<const Point> points, const Paint& paint) override {
    if (!paint.dashed) {
      shape(paint.fill.empty() ? 'B' : 'b', points, paint);
      return;
    }
    if (!paint.fill.empty()) shape('b', points, {.fill = paint.fill});
    for (const auto& dash : dashes_of(points)) shape('L', dash, paint);
  }
  void polygon(std::span<const Point> points, std::string_view fill) override { shape('P', points, {.fill = fill}); }

  void text(Point baseline, Align align, std::string_view text, const Font& font, std::string_view colour) override {
    if (text.empty()) return;
    const double width = font.width_of(text);
    const Rect bounds{baseline.x - (align == Align::centre ? width / 2 : 0), baseline.y - font.ascent(), width,
                      font.line_height()};
    baseline.y += kGraphvizTextLift * font.size;
    sheets_.for_each_sheet_under(bounds, [&](Sheet& sheet, const Rect& window) {
      sheet.strokes += fmt::format("{}F {:.2f} {} -{} t {} T ", xdot_string('c', colour), font.size * scale_,
                                   font_.size(), font_, font.bold ? 1 : 0);
      append_xdot_point(sheet.strokes, baseline, window);
      sheet.strokes +=
          fmt::format("{} {:.0f} {} -{} ", align == Align::left ? -1 : 0, width * scale_, text.size(), text);
      // Newer versions do not count a backslash towards the length, and read on. Let them find spaces.
      sheet.strokes.append(static_cast<size_t>(std::ranges::count(text, '\\')), ' ');
    });
  }

 private:
  void append_xdot_point(std::string& out, Point point, const Rect& window) const {
    append_number(out, (point.x - window.x) * scale_);
    out += ' ';
    append_number(out, (window.bottom() - point.y) * scale_);
    out += ' ';
  }

  void shape(char operation, std::span<const Point> points, const Paint& paint) {
    std::string setup = xdot_string('c', paint.stroke.empty() ? "#ffffff00" : paint.stroke) +
                        xdot_string('S', fmt::format("setlinewidth({:.2f})", paint.width * scale_));
    if (!paint.fill.empty()) setup += xdot_string('C', paint.fill);
    sheets_.for_each_sheet_under(bounds_of(points), [&](Sheet& sheet, const Rect& window) {
      sheet.strokes += fmt::format("{}{} {} ", setup, operation, points.size());
      for (const Point& point : points) append_xdot_point(sheet.strokes, point, window);
    });
  }

  Sheets& sheets_;
  std::string font_;
  double scale_;
};

Sheets::Sheets(const Page& page, std::vector<double> xs, std::vector<double> ys)
    : page_(page), xs_(std::move(xs)), ys_(std::move(ys)) {
  const size_t count = (xs_.size() - 1) * (ys_.size() - 1);
  if (count > kMostSheets) refuse_sheets("pages", kMostSheets);
  sheets_.resize(count);
  Recorder recorder(*this);
  page.paint(recorder);
  if (page.scene.node_attributes.empty()) return;
  for (BoxId box = 0; box < page.geometry.boxes.size(); ++box) {
    for_each_sheet_under(page.geometry.boxes[box].rect, [&](Sheet& sheet, const Rect&) { sheet.boxes.push_back(box); });
  }
}

Rect Sheets::window(size_t sheet) const {
  const size_t column = sheet % (xs_.size() - 1);
  const size_t row = sheet / (xs_.size() - 1);
  return {xs_[column], ys_[row], xs_[column + 1] - xs_[column], ys_[row + 1] - ys_[row]};
}

layout::GraphvizGraph Sheets::graph(size_t sheet) const {
  layout::GraphvizGraph graph = shaped_boxes_in(page_, sheets_[sheet].boxes, window(sheet), magnification_of(page_));
  layout::set_graph_attribute(graph.get(), "bgcolor", page_.style.background);
  // Nodes are drawn with the pen that the background leaves.
  layout::set_graph_attribute(graph.get(), "_background", sheets_[sheet].strokes + xdot_string('S', "setlinewidth(1)"));
  return graph;
}

}  // namespace mxviz::render

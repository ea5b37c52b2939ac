#include "picture/render/sheets.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/diag/finding.h"
#include "base/diag/mention.h"
#include "picture/render/shaped_boxes.h"

namespace mxviz::render {
namespace {

// A line is painted again on each sheet that it crosses, and dash by dash, so these grow faster than the scene does.
constexpr size_t kMostSheets = 10'000;
constexpr size_t kMostStrokes = 1'000'000;

constexpr double kStrokeOverhang = 3;  // how far a thick line reaches beyond its points

[[noreturn]] void refuse_sheets(std::string_view what, size_t limit) {
  throw Failure(Failure::Kind::unusable,
                Finding{.code = "picture-size",
                        .message = fmt::format("the picture would take over {} {}", limit, what),
                        .help = fmt::format("write SVG, or draw less: fold the model, or use {} or {}",
                                            mention(option::around), mention(option::heads))});
}

Rect bounds_of(std::span<const Point> points) {
  const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(points, {}, &Point::y);
  return {left.x, top.y, right.x - left.x, bottom.y - top.y};
}

// An estimate: it takes each segment of the curve to be straight.
size_t count_dashes(std::span<const Point> curve) {
  double length = 0;
  for (size_t end = 3; end < curve.size(); end += 3) {
    const Point from = curve[end - 3];
    const Point to = curve[end];
    length += std::hypot(to.x - from.x, to.y - from.y);
  }
  return static_cast<size_t>(length / (kDashLength + kDashGap));
}

// The row or column that holds `position`. The first and the last also take what lies beyond the borders.
size_t cell_at(const std::vector<double>& cuts, double position) {
  const std::span inner_cuts(cuts.begin() + 1, cuts.end() - 1);
  return static_cast<size_t>(std::ranges::upper_bound(inner_cuts, position) - inner_cuts.begin());
}

// A Paint that owns its colours.
class StoredPaint {
 public:
  explicit StoredPaint(const Paint& paint)
      : fill_(paint.fill), stroke_(paint.stroke), width_(paint.width), dashed_(paint.dashed) {}

  Paint view() const { return {.fill = fill_, .stroke = stroke_, .width = width_, .dashed = dashed_}; }

 private:
  Colour fill_;
  Colour stroke_;
  double width_;
  bool dashed_;
};

// Hands each stroke to the sheets that it touches.
class SheetCutter : public Canvas {
 public:
  explicit SheetCutter(const Cuts& cuts) : cuts_(cuts), columns_(cuts.xs.size() - 1) {
    const size_t rows = cuts.ys.size() - 1;
    if (rows * columns_ > kMostSheets) refuse_sheets("pages", kMostSheets);

    for (size_t row = 0; row < rows; ++row) {
      for (size_t column = 0; column < columns_; ++column) {
        const double left = cuts.xs[column];
        const double top = cuts.ys[row];
        sheets_.push_back({.window = {left, top, cuts.xs[column + 1] - left, cuts.ys[row + 1] - top}});
      }
    }
  }

  std::vector<Sheet> cut(const Page& page) {
    page.paint(*this);
    if (!page.scene.node_attributes.empty()) add_shaped_boxes(page);
    return std::move(sheets_);
  }

  void begin_figure(std::string_view /*kind*/, std::string_view /*tooltip*/) override {}
  void end_figure() override {}

  void rectangle(const Rect& rect, Corners corners, const Paint& paint) override {
    if (paint.dashed) count_strokes(count_dashes(outline_of(rect, corners)));
    add(rect, [rect, corners, stored = StoredPaint(paint)](Canvas& canvas) {
      canvas.rectangle(rect, corners, stored.view());
    });
  }

  void curve(std::span<const Point> points, const Paint& paint) override {
    if (paint.dashed) count_strokes(count_dashes(points));
    add(bounds_of(points), [copy = Curve(points.begin(), points.end()), stored = StoredPaint(paint)](Canvas& canvas) {
      canvas.curve(copy, stored.view());
    });
  }

  void polygon(std::span<const Point> points, std::string_view fill) override {
    add(bounds_of(points), [copy = std::vector(points.begin(), points.end()), colour = Colour(fill)](Canvas& canvas) {
      canvas.polygon(copy, colour);
    });
  }

  void text(Point baseline, Align align, std::string_view text, const Font& font, std::string_view colour) override {
    if (text.empty()) return;
    const double width = font.width_of(text);
    const double left = align == Align::centre ? baseline.x - width / 2 : baseline.x;
    const Rect bounds{left, baseline.y - font.ascent(), width, font.line_height()};
    add(bounds, [baseline, align, copy = std::string(text), font, ink = Colour(colour)](Canvas& canvas) {
      canvas.text(baseline, align, copy, font, ink);
    });
  }

 private:
  void count_strokes(size_t count) {
    stroke_count_ += count;
    if (stroke_count_ > kMostStrokes) refuse_sheets("strokes", kMostStrokes);
  }

  std::vector<size_t> sheets_under(const Rect& rect) const {
    const size_t first_column = cell_at(cuts_.xs, rect.x - kStrokeOverhang);
    const size_t last_column = cell_at(cuts_.xs, rect.right() + kStrokeOverhang);
    const size_t first_row = cell_at(cuts_.ys, rect.y - kStrokeOverhang);
    const size_t last_row = cell_at(cuts_.ys, rect.bottom() + kStrokeOverhang);

    std::vector<size_t> indices;
    for (size_t row = first_row; row <= last_row; ++row) {
      for (size_t column = first_column; column <= last_column; ++column) indices.push_back(row * columns_ + column);
    }
    return indices;
  }

  void add(const Rect& bounds, Stroke stroke) {
    const std::vector<size_t> touched = sheets_under(bounds);
    count_strokes(touched.size());
    const auto shared = std::make_shared<const Stroke>(std::move(stroke));
    for (const size_t sheet : touched) sheets_[sheet].strokes.push_back(shared);
  }

  void add_shaped_boxes(const Page& page) {
    std::vector<std::vector<BoxId>> boxes_on(sheets_.size());
    for (BoxId box = 0; box < page.geometry.boxes.size(); ++box) {
      const std::vector<size_t> touched = sheets_under(page.geometry.boxes[box].rect);
      count_strokes(touched.size());
      for (const size_t sheet : touched) boxes_on[sheet].push_back(box);
    }

    for (size_t index = 0; index < sheets_.size(); ++index) {
      Sheet& sheet = sheets_[index];
      if (!boxes_on[index].empty()) sheet.shaped_boxes = shaped_boxes_dot(page, boxes_on[index], sheet.window);
    }
  }

  const Cuts& cuts_;
  size_t columns_;
  std::vector<Sheet> sheets_;
  size_t stroke_count_ = 0;
};

}  // namespace

std::vector<Sheet> cut_into_sheets(const Page& page, const Cuts& cuts) { return SheetCutter(cuts).cut(page); }

}  // namespace mxviz::render

#include "picture/layout/geometry.h"

#include <algorithm>
#include <cmath>

#include "picture/layout/arrangement.h"
#include "picture/layout/measure.h"

namespace mxviz {
namespace layout {
namespace {

constexpr double kNarrowestPanel = 16;  // in ems, for its heading
constexpr double kPanelGutter = 5;      // in ems

// Puts the levels inside one another, and turns them to the scene's direction.
class Composer {
  using Kind = Level::Piece::Kind;

 public:
  Composer(const Scene& scene, const Style& style, std::vector<PlacedBox> boxes)
      : scene_(scene), style_(style), levels_(split_into_levels(scene)), origins_(levels_.levels.size()) {
    geometry_.boxes = std::move(boxes);
    assign_rows(levels_);
    placed_ = arrange(scene, style, levels_, geometry_);
  }

  Geometry run() {
    place_panels();
    for (uint32_t level = 0; level < placed_.size(); ++level) place_pieces(level);
    geometry_.edges.reserve(scene_.edges.size());
    for (size_t edge = 0; edge < scene_.edges.size(); ++edge) geometry_.edges.push_back(join_wires(edge));
    return std::move(geometry_);
  }

 private:
  Point turned(Point point) const {
    if (scene_.direction == Direction::right) return {point.y, point.x};
    return {point.x, scene_.direction == Direction::up ? placed_[0].flow.length - point.y : point.y};
  }

  // What reaches from `left` of `at` to `right` of it, and `length` on.
  Rect turned(Point at, double left, double right, double length) const {
    const Point one = turned({at.x - left, at.y});
    const Point other = turned({at.x + right, at.y + length});
    return {std::min(one.x, other.x), std::min(one.y, other.y), std::abs(one.x - other.x), std::abs(one.y - other.y)};
  }

  void centre_on(Point at, Rect& rect) const {
    const Size size = along_flow(rect, scene_.direction);
    rect = turned(at, size.width / 2, size.width / 2, size.height);
  }

  void place_panels() {
    const Flow& flow = placed_[0].flow;
    const size_t count = scene_.panels.size();
    const double width = std::max(flow.left + flow.right, count == 0 ? 0 : kNarrowestPanel * style_.font_size);
    origins_[0] = {flow.left + (width - flow.left - flow.right) / 2, 0};
    panel_pitch_ = count == 0 ? 0 : width + kPanelGutter * style_.font_size;
    double start = 0;
    for (size_t panel = 0; panel < count; ++panel) {
      start = static_cast<double>(panel) * panel_pitch_;
      geometry_.panels.push_back(turned({start, 0}, 0, width, flow.length));
    }
    const Rect whole = turned({}, 0, start + width, flow.length);
    geometry_.size = {whole.width, whole.height};
  }

  // A point of a level that belongs to one of its pieces, in the coordinates of the outermost.
  Point outermost(uint32_t level, uint32_t piece, Point point) const {
    const double shift = level == 0 ? levels_.levels[0].pieces[piece].panel * panel_pitch_ : 0;
    return {point.x + origins_[level].x + shift, point.y + origins_[level].y};
  }

  void place_pieces(uint32_t index) {
    const Level& level = levels_.levels[index];
    size_t label = placed_[index].first_label;
    size_t stub = placed_[index].first_stub;
    for (uint32_t id = 0; id < level.pieces.size(); ++id) {
      const Level::Piece& piece = level.pieces[id];
      const Flow::Piece& shape = placed_[index].flow.pieces[id];
      const Point at = outermost(index, id, shape.at);
      if (piece.kind == Kind::box) {
        centre_on(at, geometry_.boxes[piece.index].rect);
        geometry_.boxes[piece.index].row = level.rows[piece.spot];
      }
      if (piece.kind == Kind::group) place_group(piece.index, at, shape);
      if (piece.kind == Kind::departure || piece.kind == Kind::arrival) centre_on(at, geometry_.stubs[stub++].rect);
      if (piece.labelled != kNone) place_label({at.x, at.y + shape.length}, geometry_.labels[label++].rect);
    }
  }

  void place_group(GroupId id, Point at, const Flow::Piece& shape) {
    origins_[Levels::inside(id)] = {at.x, at.y + placed_[Levels::inside(id)].lead};
    PlacedGroup& group = geometry_.groups[id];
    group.rect = turned(at, shape.left, shape.right, shape.length);
    group.caption.rect.x = group.rect.x + kFramePadding;
    group.caption.rect.y = group.rect.y + kCaptionMargin;
  }

  // To the right of a wire that runs down or up, and above one that runs right.
  void place_label(Point wire, Rect& rect) const {
    const Size size = along_flow(rect, scene_.direction);
    const Point corner = scene_.direction == Direction::right
                             ? Point{wire.x - kLabelMargin / 2 - size.width, wire.y + kLabelMargin}
                             : Point{wire.x + kLabelMargin, wire.y + kLabelMargin / 2};
    rect = turned(corner, 0, size.width, size.height);
  }

  void append_route(uint32_t level, uint32_t index, std::vector<Point>& route) const {
    const Flow::Wire& wire = placed_[level].flow.wires[index];
    for (const Point& local : wire.route) {
      const Point point = outermost(level, wire.from, local);
      const auto in_line = [&](size_t back) { return std::abs(route[route.size() - back].x - point.x) < 0.01; };
      if (route.size() >= 2 && in_line(1) && in_line(2)) route.pop_back();
      route.push_back(point);
    }
  }

  Curve curve_through(const std::vector<Point>& route) const {
    Curve curve{turned(route.front())};
    curve.reserve(3 * route.size());
    for (size_t step = 1; step < route.size(); ++step) {
      const Point from = route[step - 1];
      const Point to = route[step];
      const double pull = (to.y - from.y) * 0.62;
      if (from != to)
        curve.insert(curve.end(), {turned({from.x, from.y + pull}), turned({to.x, to.y - pull}), turned(to)});
    }
    return curve;
  }

  PlacedEdge join_wires(size_t edge) const {
    PlacedEdge placed;
    std::vector<Point> route;
    for (const auto [level, wire] : levels_.wires_of(edge)) {
      append_route(level, wire, route);
      const uint32_t resumes = levels_.levels[level].wires[wire].resumes;
      if (resumes == kNone) continue;
      placed.curves.push_back(curve_through(route));
      route.clear();
      append_route(level, resumes, route);
    }
    placed.curves.push_back(curve_through(route));
    return placed;
  }

  const Scene& scene_;
  const Style& style_;
  Levels levels_;
  Geometry geometry_;
  std::vector<PlacedLevel> placed_;
  std::vector<Point> origins_;  // of each level
  double panel_pitch_ = 0;
};

}  // namespace
}  // namespace layout

Geometry lay_out(const Scene& scene, const Style& style) {
  return lay_out(scene, style, layout::measure_boxes(scene, style));
}

Geometry lay_out(const Scene& scene, const Style& style, std::vector<PlacedBox> boxes) {
  return layout::Composer(scene, style, std::move(boxes)).run();
}

}  // namespace mxviz

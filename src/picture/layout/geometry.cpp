// The last step of a layout: puts the placed areas inside one another, and turns them to the scene's direction.
#include "picture/layout/geometry.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "picture/layout/area_rows.h"
#include "picture/layout/areas.h"
#include "picture/layout/arrangement.h"
#include "picture/layout/measure.h"

namespace mxviz {
namespace layout {
namespace {

constexpr double kNarrowestPanel = 16;  // in ems, for its heading
constexpr double kPanelGap = 5;         // in ems

bool is_in_line(Point one, Point other) { return std::abs(one.x - other.x) < 0.01; }

// A point that only goes on in a straight line replaces the one before it.
void extend(std::vector<Point>& points, Point next) {
  const size_t count = points.size();
  const bool goes_straight_on =
      count >= 2 && is_in_line(points[count - 1], next) && is_in_line(points[count - 2], next);
  if (goes_straight_on) points.pop_back();
  points.push_back(next);
}

// A point goes through three systems: that of its own area, the upright picture, and the picture as it is turned.
class Composer {
 public:
  Composer(const Scene& scene, const Style& style, std::vector<PlacedBox> boxes)
      : scene_(scene), style_(style), split_(split_into_areas(scene)), origins_(split_.areas.size()) {
    geometry_.boxes = std::move(boxes);
    assign_rows(split_);
    placed_ = arrange(scene, style, split_.areas, geometry_);
  }

  Geometry run() {
    place_panels();
    // An area gets its origin from the one around it, which comes earlier.
    for (uint32_t area = 0; area < placed_.size(); ++area) place_pieces(area);

    geometry_.edges.reserve(scene_.edges.size());
    for (size_t edge = 0; edge < scene_.edges.size(); ++edge) geometry_.edges.push_back(join_wires(edge));
    return std::move(geometry_);
  }

 private:
  const Placement& outermost() const { return placed_[kOutermostArea].placement; }

  // From an area to the upright picture. `piece` is the one that the point belongs to, which tells the panel.
  Point in_picture(uint32_t area, uint32_t piece, Point point) const {
    const uint8_t panel = area == kOutermostArea ? split_.areas[area].pieces[piece].panel : 0;
    const Point origin = origins_[area];
    return {point.x + origin.x + panel * panel_distance_, point.y + origin.y};
  }

  Point turned(Point upright) const {
    if (scene_.direction == Direction::right) return {upright.y, upright.x};
    if (scene_.direction == Direction::up) return {upright.x, outermost().length - upright.y};
    return upright;
  }

  // The upright rectangle that reaches from `left` of `top` to `right` of it, and `length` down.
  Rect turned(Point top, double left, double right, double length) const {
    const Point one = turned({top.x - left, top.y});
    const Point other = turned({top.x + right, top.y + length});
    return {.x = std::min(one.x, other.x),
            .y = std::min(one.y, other.y),
            .width = std::abs(one.x - other.x),
            .height = std::abs(one.y - other.y)};
  }

  // Each panel is as wide as the outermost area, which holds the pieces of both on top of each other.
  void place_panels() {
    const Placement& all = outermost();
    double width = all.left + all.right;
    if (!scene_.panels.empty()) {
      width = std::max(width, kNarrowestPanel * style_.font_size);
      panel_distance_ = width + kPanelGap * style_.font_size;
    }
    const double margin = (width - all.left - all.right) / 2;
    origins_[kOutermostArea] = {all.left + margin, 0};

    double panel_start = 0;
    for (size_t panel = 0; panel < scene_.panels.size(); ++panel) {
      panel_start = static_cast<double>(panel) * panel_distance_;
      geometry_.panels.push_back(turned({panel_start, 0}, 0, width, all.length));
    }
    const Rect whole = turned({}, 0, panel_start + width, all.length);
    geometry_.size = {whole.width, whole.height};
  }

  void place_pieces(uint32_t area_index) {
    const Area& area = split_.areas[area_index];
    const PlacedArea& placed = placed_[area_index];
    size_t next_label = placed.first_label;
    size_t next_stub = placed.first_stub;
    for (uint32_t index = 0; index < area.pieces.size(); ++index) {
      const Piece& piece = area.pieces[index];
      const Footprint& footprint = placed.placement.footprints[index];
      const Point top = in_picture(area_index, index, footprint.at);

      if (piece.kind == Piece::Kind::box) {
        PlacedBox& box = geometry_.boxes[piece.index];
        hang_from(top, box.rect);
        box.row = area.rows[piece.spot];
      } else if (piece.kind == Piece::Kind::group) {
        place_group(piece.index, top, footprint);
      } else if (piece.kind == Piece::Kind::departure || piece.kind == Piece::Kind::arrival) {
        hang_from(top, geometry_.stubs[next_stub].rect);
        ++next_stub;
      }

      if (piece.labelled_edge != kNone) {
        const Point wire_start{top.x, top.y + footprint.length};
        place_label(wire_start, geometry_.labels[next_label].rect);
        ++next_label;
      }
    }
  }

  // Moves the rectangle so that, upright, the middle of its top side is at `top`.
  void hang_from(Point top, Rect& rect) const {
    const Size size = upright_size(rect, scene_.direction);
    rect = turned(top, size.width / 2, size.width / 2, size.height);
  }

  void place_group(GroupId id, Point top, const Footprint& footprint) {
    const uint32_t inside = area_inside(id);
    origins_[inside] = {top.x, top.y + placed_[inside].frame.lead};

    PlacedGroup& group = geometry_.groups[id];
    group.rect = turned(top, footprint.left, footprint.right, footprint.length);
    group.caption.rect.x = group.rect.x + kFramePadding;
    group.caption.rect.y = group.rect.y + kCaptionMargin;
  }

  // To the right of a wire that runs down or up, and above one that runs right.
  void place_label(Point wire_start, Rect& rect) const {
    const Size size = upright_size(rect, scene_.direction);
    Point corner{wire_start.x + kLabelMargin, wire_start.y + kLabelMargin / 2};
    if (scene_.direction == Direction::right) {
      corner = {wire_start.x - kLabelMargin / 2 - size.width, wire_start.y + kLabelMargin};
    }
    rect = turned(corner, 0, size.width, size.height);
  }

  void append_route(WireRef wire, std::vector<Point>& points) const {
    const Route& route = placed_[wire.area].placement.routes[wire.wire];
    for (const Point point : route.points) extend(points, in_picture(wire.area, route.from, point));
  }

  // Each step leaves and arrives in the direction of the picture.
  Curve curve_through(const std::vector<Point>& points) const {
    Curve curve;
    curve.reserve(3 * points.size());
    curve.push_back(turned(points.front()));
    for (size_t step = 1; step < points.size(); ++step) {
      const Point from = points[step - 1];
      const Point to = points[step];
      if (from == to) continue;

      const double pull = (to.y - from.y) * kCurvePull;
      curve.push_back(turned({from.x, from.y + pull}));
      curve.push_back(turned({to.x, to.y - pull}));
      curve.push_back(turned(to));
    }
    return curve;
  }

  // The wires of an edge make one curve, and one more for each cut.
  PlacedEdge join_wires(size_t edge) const {
    PlacedEdge placed;
    std::vector<Point> points;
    for (const WireRef step : split_.path_of(edge)) {
      append_route(step, points);
      const uint32_t rest = split_.areas[step.area].wires[step.wire].rest;
      if (rest == kNone) continue;

      placed.curves.push_back(curve_through(points));
      points.clear();
      append_route({.area = step.area, .wire = rest}, points);
    }
    placed.curves.push_back(curve_through(points));
    return placed;
  }

  const Scene& scene_;
  const Style& style_;
  SplitScene split_;
  Geometry geometry_;
  std::vector<PlacedArea> placed_;
  std::vector<Point> origins_;  // of each area, in the upright picture
  double panel_distance_ = 0;   // from the start of one panel to the start of the next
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

#include "picture/poster/strip.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

namespace mxviz::poster {
namespace {

// In ems.
constexpr double kHeadingRoom = 3.4;  // above a panel
constexpr double kPanelSpacing = 2;

// Calls `visit(panel, point, size)` with the corner of each box and frame, and with each point of a wire.
template <typename Visit>
void visit_places(Strip& strip, Visit visit) {
  const auto visit_rect = [&](uint8_t panel, Rect& rect) {
    Point corner{rect.x, rect.y};
    visit(panel, corner, Size{rect.width, rect.height});
    rect.x = corner.x;
    rect.y = corner.y;
  };

  const Scene& scene = strip.scene;
  for (BoxId id = 0; id < scene.boxes.size(); ++id)
    visit_rect(scene.boxes[id].seat.panel, strip.geometry.boxes[id].rect);
  for (GroupId id = 0; id < scene.groups.size(); ++id) {
    Rect& rect = strip.geometry.groups[id].rect;
    if (rect.width > 0) visit_rect(scene.groups[id].seat.panel, rect);
  }
  for (size_t edge = 0; edge < scene.edges.size(); ++edge) {
    const uint8_t panel = scene.boxes[scene.edges[edge].from].seat.panel;
    for (Point& point : strip.geometry.edges[edge].curves.front()) visit(panel, point, Size{});
  }
}

// Layout leaves more room around two panels than a page can spare. This moves them together, below their headings.
void tighten_panels(Strip& strip, const Style& style) {
  Geometry& geometry = strip.geometry;
  const bool is_row = strip.scene.direction == Direction::right;

  // Across the strip, from the start of a panel.
  double first = std::numeric_limits<double>::infinity();
  double last = 0;
  visit_places(strip, [&](uint8_t panel, const Point& point, Size size) {
    const double start = is_row ? point.y - geometry.panels[panel].y : point.x - geometry.panels[panel].x;
    first = std::min(first, start);
    last = std::max(last, start + (is_row ? size.height : size.width));
  });

  const double breadth = last - first;
  const double heading = kHeadingRoom * style.font_size;
  std::vector<Rect> tight;
  for (const double panel : {0, 1}) {
    const Rect row{0, heading + panel * (breadth + heading + style.font_size), geometry.size.width, breadth};
    const Rect column{panel * (breadth + kPanelSpacing * style.font_size), heading, breadth, geometry.size.height};
    tight.push_back(is_row ? row : column);
  }

  visit_places(strip, [&](uint8_t panel, Point& point, Size /*size*/) {
    point.x += tight[panel].x - geometry.panels[panel].x - (is_row ? 0 : first);
    point.y += tight[panel].y - geometry.panels[panel].y - (is_row ? first : 0);
  });
  geometry.size = {tight.back().right(), tight.back().bottom()};
  geometry.panels = std::move(tight);
}

}  // namespace

Strip strip_of(const Scene& whole, const std::vector<PlacedBox>& sized, std::vector<BoxId> box_ids, Direction direction,
               const Style& style) {
  Strip strip{.scene = {.groups = whole.groups, .panels = whole.panels, .direction = direction},
              .box_ids = std::move(box_ids)};

  std::map<BoxId, BoxId> own_ids;
  std::vector<PlacedBox> boxes;
  for (const BoxId id : strip.box_ids) {
    const Box& box = whole.boxes[id];
    own_ids[id] = static_cast<BoxId>(boxes.size());
    boxes.emplace_back().rect = sized[id].rect;
    strip.scene.boxes.push_back({.kind = box.kind, .mark = box.mark, .group = box.group, .seat = box.seat});
  }

  for (size_t index = 0; index < whole.edges.size(); ++index) {
    const Edge& edge = whole.edges[index];
    if (!own_ids.contains(edge.from) || !own_ids.contains(edge.to)) continue;
    strip.edge_ids.push_back(index);
    strip.scene.edges.push_back({.from = own_ids[edge.from], .to = own_ids[edge.to], .output = edge.output});
  }

  strip.geometry = lay_out(strip.scene, style, std::move(boxes));
  if (!whole.panels.empty()) tighten_panels(strip, style);
  return strip;
}

}  // namespace mxviz::poster

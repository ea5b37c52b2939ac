// A* on a grid, one wire after the other, the shortest first.
#include "picture/poster/router.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <queue>
#include <utility>

#include "picture/layout/measure.h"
#include "picture/layout/placement.h"

namespace mxviz::poster {
namespace {

// In points.
constexpr double kCellSide = 4;
constexpr double kClearance = 6.5;  // around a box. It is more than an arrow is long
constexpr double kBendRadius = 6;

// A step from one cell to the next costs 1.
constexpr float kBendCost = 8;
constexpr float kCrossingCost = 12;
constexpr float kCrowdingCost = 0.7F;   // for a step right beside a box or another wire
constexpr float kOffCentreCost = 0.4F;  // for each point between a port and the middle of its side
constexpr float kFlankCost = 2;         // for a port on a side that the data does not usually take
constexpr float kBackwardCost = 40;     // for leaving a box where data enters it, or the other way round

// Right, down, left, up. The axis of a step is its index modulo 2.
constexpr int kStepCount = 4;
constexpr std::array<Point, kStepCount> kSteps = {{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
int opposite(int step) { return (step + 2) % kStepCount; }

// The wires of one tensor are a net, and may share their way.
constexpr int kNoNet = -1;
constexpr int kLaidOutNet = -2;  // any wire inside a strip

struct GridCell {
  bool is_blocked = false;
  std::array<int, 2> nets = {kNoNet, kNoNet};  // by axis

  bool has_other_net(int axis, int net) const { return nets.at(axis) != kNoNet && nets.at(axis) != net; }
};

// Where a wire can leave or enter a box.
struct Port {
  Point border;  // on the box
  int cell = 0;  // the first free one outside
  int outward = 0;
  float cost = 0;
};

Point bezier_at(std::span<const Point> points, double share) {
  const double rest = 1 - share;
  const std::array weights = {rest * rest * rest, 3 * rest * rest * share, 3 * rest * share * share,
                              share * share * share};
  Point point;
  for (size_t index = 0; index < weights.size(); ++index) {
    point.x += weights.at(index) * points[index].x;
    point.y += weights.at(index) * points[index].y;
  }
  return point;
}

double taxi_distance(Point one, Point other) { return std::abs(one.x - other.x) + std::abs(one.y - other.y); }

Point towards(Point from, Point to, double distance) {
  const double share = distance / taxi_distance(from, to);
  return {from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

// Through the corners, with round bends. The end stays straight for the arrow.
Curve rounded(const std::vector<Point>& corners) {
  Curve curve{corners.front()};
  const auto line_to = [&](Point end) { curve.insert(curve.end(), {curve.back(), end, end}); };
  for (size_t index = 1; index + 1 < corners.size(); ++index) {
    const Point corner = corners[index];
    const double before = taxi_distance(corners[index - 1], corner);
    const double after = taxi_distance(corner, corners[index + 1]);
    const bool is_last = index + 2 == corners.size();
    const double radius = std::min({kBendRadius, before / 2, is_last ? after - layout::kArrowLength : after / 2});

    line_to(towards(corner, corners[index - 1], radius));
    curve.insert(curve.end(), {corner, corner, towards(corner, corners[index + 1], radius)});
  }
  line_to(corners.back());
  return curve;
}

// What is in the way. The outermost cells are blocked, so each free cell has four neighbours.
class Grid {
 public:
  explicit Grid(Size size)
      : columns_(cells_along(size.width)), cells_(static_cast<size_t>(columns_) * cells_along(size.height)) {
    const int rows = count() / columns_;
    for (int cell = 0; cell < count(); ++cell) {
      const int column = cell % columns_;
      const int row = cell / columns_;
      cells_[cell].is_blocked = column == 0 || column == columns_ - 1 || row == 0 || row == rows - 1;
    }
  }

  int count() const { return static_cast<int>(cells_.size()); }
  const GridCell& operator[](int cell) const { return cells_[cell]; }
  int next(int cell, int step) const {
    const int stride = step % 2 == 0 ? 1 : columns_;
    return step < 2 ? cell + stride : cell - stride;
  }

  Point centre(int cell) const {
    const int row = cell / columns_;
    return {kOrigin + kCellSide * (cell % columns_), kOrigin + kCellSide * row};
  }

  int cell_at(Point point) const {
    const int column = std::clamp(static_cast<int>(std::lround((point.x - kOrigin) / kCellSide)), 0, columns_ - 1);
    const int row =
        std::clamp(static_cast<int>(std::lround((point.y - kOrigin) / kCellSide)), 0, count() / columns_ - 1);
    return row * columns_ + column;
  }

  // The cells whose centres are in the rectangle, or nearer to it than `clearance`.
  void block(const Rect& rect, double clearance) {
    const double reach = clearance - kCellSide / 2;
    const int first = cell_at({rect.x - reach, rect.y - reach});
    const int last = cell_at({rect.right() + reach, rect.bottom() + reach});
    for (int row = first / columns_; row <= last / columns_; ++row) {
      for (int column = first % columns_; column <= last % columns_; ++column) {
        cells_[row * columns_ + column].is_blocked = true;
      }
    }
  }

  void occupy(Point from, Point to, int net) {
    const int axis = std::abs(to.x - from.x) > std::abs(to.y - from.y) ? 0 : 1;
    const double length = taxi_distance(from, to);
    if (length == 0) return;
    const int samples = static_cast<int>(2 * length / kCellSide) + 1;
    for (int sample = 0; sample <= samples; ++sample) {
      cells_[cell_at(towards(from, to, length * sample / samples))].nets.at(axis) = net;
    }
  }

  void occupy(const Curve& curve) {
    constexpr int kPieces = 8;
    for (size_t start = 0; start + 3 < curve.size(); start += 3) {
      const std::span<const Point> segment = std::span(curve).subspan(start, 4);
      for (int piece = 0; piece < kPieces; ++piece) {
        occupy(bezier_at(segment, 1.0 * piece / kPieces), bezier_at(segment, (piece + 1.0) / kPieces), kLaidOutNet);
      }
    }
  }

  // For a wire of `net` that passes the cell along `axis`. None if it cannot.
  std::optional<float> passing_cost(int cell, int axis, int net) const {
    const GridCell& here = cells_[cell];
    if (here.is_blocked || here.has_other_net(axis, net)) return std::nullopt;
    if (here.nets.at(axis) == net) return 0.6F;

    float cost = here.has_other_net(1 - axis, net) ? 1 + kCrossingCost : 1;
    for (const int sideways : {1 - axis, 3 - axis}) {
      const GridCell& beside = cells_[next(cell, sideways)];
      if (beside.is_blocked || beside.nets.at(axis) != kNoNet) cost += kCrowdingCost;
    }
    return cost;
  }

 private:
  static constexpr double kOrigin = -kWireOverhang - kCellSide;
  static int cells_along(double length) { return static_cast<int>((length - 2 * kOrigin) / kCellSide) + 1; }

  int columns_;
  std::vector<GridCell> cells_;
};

// The cheapest way of one wire. A state is a cell and the step that has led into it.
class WaySearch {
 public:
  WaySearch(const Grid& grid, int net, const Rect& goal)
      : grid_(grid), net_(net), goal_(goal), visits_(static_cast<size_t>(grid.count()) * kStepCount) {}

  // The corners of the way, with both ends. Empty if there is none.
  std::vector<Point> run(const std::vector<Port>& exits, const std::vector<Port>& entries) {
    for (const Port& port : exits) reach(state_of(port.cell, port.outward), port.cost, kNoState);
    std::map<int, const Port*> entry_at;
    for (const Port& port : entries) entry_at[state_of(port.cell, opposite(port.outward))] = &port;

    float best_cost = std::numeric_limits<float>::infinity();
    int best_state = kNoState;
    while (!queue_.empty() && queue_.top().first < best_cost) {
      const int state = queue_.top().second;
      queue_.pop();
      if (visits_[state].is_done) continue;
      visits_[state].is_done = true;

      const auto entry = entry_at.find(state);
      if (entry != entry_at.end() && visits_[state].cost + entry->second->cost < best_cost) {
        best_cost = visits_[state].cost + entry->second->cost;
        best_state = state;
      }
      go_on_from(state);
    }
    if (best_state == kNoState) return {};
    return corners_to(best_state, entry_at[best_state]->border, exits);
  }

 private:
  static constexpr int kNoState = -1;
  struct Visit {
    float cost = std::numeric_limits<float>::infinity();
    int before = kNoState;
    bool is_done = false;
  };
  using Estimate = std::pair<float, int>;  // of the whole cost by way of a state

  static int state_of(int cell, int step) { return cell * kStepCount + step; }

  void reach(int state, float cost, int before) {
    if (cost >= visits_[state].cost || visits_[state].is_done) return;
    visits_[state] = {.cost = cost, .before = before};

    const Point point = grid_.centre(state / kStepCount);
    const Point nearest{std::clamp(point.x, goal_.x, goal_.right()), std::clamp(point.y, goal_.y, goal_.bottom())};
    const double distance = std::max(0.0, taxi_distance(point, nearest) - kClearance - kCellSide);
    queue_.emplace(cost + static_cast<float>(distance / kCellSide), state);
  }

  void go_on_from(int state) {
    const int cell = state / kStepCount;
    const int last_step = state % kStepCount;
    const bool is_crossing = grid_[cell].has_other_net(1 - last_step % 2, net_);
    for (int step = 0; step < kStepCount; ++step) {
      const bool bends = step != last_step;
      if (step == opposite(last_step) || (bends && is_crossing)) continue;
      const int next = grid_.next(cell, step);
      const std::optional<float> cost = grid_.passing_cost(next, step % 2, net_);
      if (cost) reach(state_of(next, step), visits_[state].cost + *cost + (bends ? kBendCost : 0), state);
    }
  }

  std::vector<Point> corners_to(int state, Point end, const std::vector<Port>& exits) const {
    std::vector<Point> corners{end};
    while (visits_[state].before != kNoState) {
      const int before = visits_[state].before;
      if (before % kStepCount != state % kStepCount) corners.push_back(grid_.centre(before / kStepCount));
      state = before;
    }
    const auto is_start = [&](const Port& port) { return state_of(port.cell, port.outward) == state; };
    corners.push_back(std::ranges::find_if(exits, is_start)->border);
    std::ranges::reverse(corners);
    return corners;
  }

  const Grid& grid_;
  int net_;
  Rect goal_;
  std::vector<Visit> visits_;
  std::priority_queue<Estimate, std::vector<Estimate>, std::greater<>> queue_;
};

class Router {
 public:
  Router(const Scene& scene, const Style& style, Diagram& diagram)
      : scene_(scene), style_(style), diagram_(diagram), grid_(diagram.size) {
    for (const Rect& box : diagram.boxes) grid_.block(box, kClearance);
    for (const Curve& wire : diagram.wires) grid_.occupy(wire);

    const double em = style.font_size;
    for (const Diagram::Heading& heading : diagram.headings) {
      const Rect& panel = heading.below;
      grid_.block({panel.x, panel.y - 3 * em, 4.5 * em, 1.3 * em}, kCellSide / 2);

      // A wire may cross the line under a heading, but must not run beside it.
      for (const double shift : {-kCellSide, 0.0, kCellSide}) {
        const double y = panel.y - 1.4 * em + shift;
        grid_.occupy({panel.x, y}, {panel.right(), y}, kLaidOutNet);
      }
    }
  }

  bool run() {
    std::vector<size_t> loose;
    for (size_t edge = 0; edge < scene_.edges.size(); ++edge) {
      if (diagram_.wires[edge].empty()) loose.push_back(edge);
    }
    std::ranges::sort(loose, {}, [&](size_t index) {
      const Edge& edge = scene_.edges[index];
      return std::pair(taxi_distance(diagram_.boxes[edge.from].centre(), diagram_.boxes[edge.to].centre()), index);
    });
    return std::ranges::all_of(loose, [&](size_t index) { return route(index); });
  }

 private:
  bool route(size_t index) {
    const Edge& edge = scene_.edges[index];
    const int net = nets_.try_emplace({edge.from, edge.output}, static_cast<int>(nets_.size())).first->second;
    const Point way_in = diagram_.ways[edge.to];
    const std::vector<Port> exits = ports_of(edge.from, diagram_.ways[edge.from], net);
    const std::vector<Port> entries = ports_of(edge.to, {-way_in.x, -way_in.y}, kNoNet);

    const std::vector<Point> corners = WaySearch(grid_, net, diagram_.boxes[edge.to]).run(exits, entries);
    if (corners.empty()) return false;
    for (size_t end = 1; end < corners.size(); ++end) grid_.occupy(corners[end - 1], corners[end], net);
    diagram_.wires[index] = rounded(corners);
    return true;
  }

  // `usual` points out of the side that such a wire would take inside a strip.
  std::vector<Port> ports_of(BoxId id, Point usual, int net) const {
    std::vector<Port> ports;
    for (int outward = 0; outward < kStepCount; ++outward) {
      const Point step = kSteps.at(outward);
      const double agreement = step.x * usual.x + step.y * usual.y;
      float side_cost = agreement > 0 ? 0 : kFlankCost;
      if (agreement < 0) side_cost = kBackwardCost;
      add_ports(id, outward, side_cost, net, ports);
    }
    return ports;
  }

  void add_ports(BoxId id, int outward, float side_cost, int net, std::vector<Port>& ports) const {
    const Box& box = scene_.boxes[id];
    const bool is_upright_side = outward % 2 == 0;
    Rect rect = diagram_.boxes[id];
    if (is_upright_side && box.count > 1) rect.height -= layout::kStackDepth;

    // Ports keep away from round corners, and from a badge.
    const double corner = (box.has_header() ? 1.2 : 1.6) * style_.font_size;
    const double reach = std::max(kCellSide / 2, (is_upright_side ? rect.height : rect.width) / 2 - corner);
    const Point step = kSteps.at(outward);
    const Point middle{rect.centre().x + step.x * rect.width / 2, rect.centre().y + step.y * rect.height / 2};
    const Point on_grid = grid_.centre(grid_.cell_at(middle));

    const int most_cells = static_cast<int>(reach / kCellSide) + 1;
    for (int cells = -most_cells; cells <= most_cells; ++cells) {
      const double shift = kCellSide * cells;
      const Point border = is_upright_side ? Point{middle.x, on_grid.y + shift} : Point{on_grid.x + shift, middle.y};
      const double off_centre = taxi_distance(border, middle);
      if (off_centre > reach) continue;
      const float cost = side_cost + kOffCentreCost * static_cast<float>(off_centre);
      if (const std::optional<Port> port = port_at(border, outward, cost, net)) ports.push_back(*port);
    }
  }

  // None where the way out is taken by another wire, or leads into another box.
  std::optional<Port> port_at(Point border, int outward, float cost, int net) const {
    const int axis = outward % 2;
    for (int cell = grid_.cell_at(border);; cell = grid_.next(cell, outward)) {
      const double distance = taxi_distance(border, grid_.centre(cell));
      if (grid_[cell].has_other_net(axis, net)) return std::nullopt;
      if (distance < kClearance) continue;
      if (!grid_.passing_cost(cell, axis, net)) return std::nullopt;

      // An arrow is wider than a cell.
      for (const int sideways : {1 - axis, 3 - axis}) {
        if (grid_[grid_.next(cell, sideways)].has_other_net(axis, net)) cost += kBendCost;
      }
      return Port{.border = border, .cell = cell, .outward = outward, .cost = cost};
    }
  }

  const Scene& scene_;
  const Style& style_;
  Diagram& diagram_;
  Grid grid_;
  std::map<std::pair<BoxId, uint32_t>, int> nets_;  // by Edge::from and Edge::output
};

}  // namespace

bool route_between_strips(const Scene& scene, const Style& style, Diagram& diagram) {
  return diagram.loose_wires() == 0 || Router(scene, style, diagram).run();
}

}  // namespace mxviz::poster

#include "picture/layout/placement.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "picture/layout/bands.h"
#include "picture/layout/buckets.h"
#include "picture/layout/lanes.h"
#include "picture/layout/spacing.h"

namespace mxviz::layout {
namespace {

constexpr double kArrowGap = 12;  // between arrows that land on one box, where it is wide enough

// The room that an S-curve needs to move this far sideways.
double curve_length(double sideways) {
  constexpr double kShortest = 4;
  constexpr double kLongest = 240;
  return std::ceil(std::clamp(2.3 * std::sqrt(sideways), kShortest, kLongest));
}

double round_to_half(double value) { return std::round(value * 2) / 2; }

// Where an arrow wants to land, when it comes from `above`. Both are measured from the axis of the box.
Wish landing_wish(double above, double landing, double gap) {
  constexpr double kStraightStrength = 1e6;  // the others give way to a straight arrow
  constexpr double kSideShare = 0.6;         // one from the side lands this far out, as a share of the landing

  const bool can_land_straight = std::abs(above) <= landing;
  if (can_land_straight) return {.centre = above, .width = gap, .strength = kStraightStrength};
  return {.centre = std::copysign(landing * kSideShare, above), .width = gap};
}

class Placer {
 public:
  explicit Placer(Placement& placement)
      : placement_(placement), graph_(lane_graph_of(placement)), landings_(placement.routes.size()) {}

  void run() {
    place_across();
    choose_landings();
    stack_rows();
    for (Footprint& footprint : placement_.footprints) place_footprint(footprint);
    for (size_t route = 0; route < placement_.routes.size(); ++route) draw_route(route);
    measure();
  }

 private:
  struct Row {
    double top = 0;
    double bottom = 0;
  };

  uint32_t row_of(const Footprint& footprint) const { return placement_.rows[footprint.spot]; }
  uint32_t first_row_of(size_t route) const { return placement_.rows[placement_.start_spot(placement_.routes[route])]; }
  uint32_t lane_count(size_t route) const { return placement_.lane_count(placement_.routes[route]); }

  // Where a route is after this many gaps between rows: at its start, in one of its lanes, or at its end.
  double x_after(size_t index, uint32_t gaps) const {
    const Route& route = placement_.routes[index];
    if (gaps == 0) return centres_[placement_.start_spot(route)] + route.from_offset;
    if (gaps > placement_.lane_count(route)) return landings_[index];
    return centres_[graph_.first_lanes[index] + gaps - 1];
  }

  void place_across() {
    centres_ = place_in_bands(graph_.items, graph_.links);
    const double main_axis = centres_[graph_.main_spot];
    for (double& centre : centres_) centre = placement_.mirrored ? main_axis - centre : centre - main_axis;
  }

  void choose_landings() {
    for (size_t index = 0; index < placement_.routes.size(); ++index) {
      const Route& route = placement_.routes[index];
      landings_[index] = centres_[placement_.end_spot(route)] + route.to_offset;
    }

    const Buckets arriving = Buckets::by(&Route::to, placement_.routes, placement_.footprints.size());
    for (size_t index = 0; index < arriving.size(); ++index) {
      const Footprint& footprint = placement_.footprints[index];
      if (footprint.landing > 0 && arriving[index].size() > 1) spread_landings(footprint, arriving[index]);
    }
  }

  // Arrows land in the order that they come in, so they do not cross.
  void spread_landings(const Footprint& footprint, std::span<const uint32_t> arriving) {
    const double axis = centres_[footprint.spot];
    const auto offset_above = [&](uint32_t route) { return x_after(route, lane_count(route)) - axis; };
    std::vector<uint32_t> routes(arriving.begin(), arriving.end());
    std::ranges::sort(routes, {}, [&](uint32_t route) { return std::pair(offset_above(route), route); });

    const auto gap_count = static_cast<double>(routes.size() - 1);
    const double gap = std::min(kArrowGap, 2 * footprint.landing / gap_count);
    std::vector<Wish> wishes;
    wishes.reserve(routes.size());
    for (const uint32_t route : routes) wishes.push_back(landing_wish(offset_above(route), footprint.landing, gap));
    const std::vector<double> offsets = spaced_out(wishes);

    // Each arrow leaves room on the box for those to its left and right.
    for (size_t index = 0; index < routes.size(); ++index) {
      const auto gaps_to_left = static_cast<double>(index);
      const double leftmost = gaps_to_left * gap - footprint.landing;
      const double rightmost = footprint.landing - (gap_count - gaps_to_left) * gap;
      // Not std::clamp: on a full box, rounding may put the two bounds the wrong way round.
      const double offset = std::min(std::max(offsets[index], leftmost), rightmost);
      landings_[routes[index]] = axis + round_to_half(offset);
    }
  }

  // For each row, the farthest that a route moves sideways in the gap below it.
  std::vector<double> widest_moves(size_t row_count) const {
    std::vector<double> moves(row_count);
    for (size_t route = 0; route < placement_.routes.size(); ++route) {
      const uint32_t first_row = first_row_of(route);
      const uint32_t last_gap = lane_count(route);
      for (uint32_t gap = 0; gap <= last_gap; ++gap) {
        const double move = std::abs(x_after(route, gap + 1) - x_after(route, gap));
        moves[first_row + gap] = std::max(moves[first_row + gap], move);
      }
    }
    return moves;
  }

  void stack_rows() {
    const size_t row_count = std::ranges::max(placement_.rows) + 1;
    const std::vector<double> moves = widest_moves(row_count);
    std::vector<double> lengths(row_count);
    for (const Footprint& footprint : placement_.footprints) {
      double& length = lengths[row_of(footprint)];
      length = std::max(length, footprint.length + footprint.tail);
    }

    double top = 0;
    for (size_t row = 0; row < row_count; ++row) {
      const double bottom = top + lengths[row];
      rows_.push_back({top, bottom});
      top = bottom + curve_length(moves[row]) + kArrowLength;
    }
  }

  void place_footprint(Footprint& footprint) const {
    const Row& row = rows_[row_of(footprint)];
    footprint.at.x = centres_[footprint.spot];
    footprint.at.y = footprint.hangs ? row.bottom - footprint.length - footprint.tail : row.top;
  }

  void draw_route(size_t index) {
    Route& route = placement_.routes[index];
    const Footprint& from = placement_.footprints[route.from];
    const Footprint& to = placement_.footprints[route.to];
    route.points = {{x_after(index, 0), from.at.y + from.length}};

    const uint32_t last_gap = lane_count(index);
    for (uint32_t gap = 0; gap <= last_gap; ++gap) {
      const double x = route.points.back().x;
      const double next_x = x_after(index, gap + 1);
      if (next_x == x) continue;

      // The curve ends early enough for an arrowhead to be straight.
      const size_t row_above = row_of(from) + gap;
      route.points.push_back({x, rows_[row_above].bottom});
      route.points.push_back({next_x, rows_[row_above + 1].top - kArrowLength});
    }
    route.points.push_back({landings_[index], to.at.y});
  }

  void measure() {
    const auto [leftmost, rightmost] = std::ranges::minmax(centres_);
    placement_.left = -leftmost;
    placement_.right = rightmost;
    placement_.length = 0;
    for (const Footprint& footprint : placement_.footprints) {
      placement_.left = std::max(placement_.left, footprint.left - footprint.at.x);
      placement_.right = std::max(placement_.right, footprint.right + footprint.at.x);
      placement_.length = std::max(placement_.length, footprint.at.y + footprint.length);
    }
  }

  Placement& placement_;
  LaneGraph graph_;
  std::vector<double> centres_;   // the x of each item
  std::vector<double> landings_;  // the x at which each route ends
  std::vector<Row> rows_;
};

}  // namespace

void place(Placement& placement) {
  if (!placement.footprints.empty()) Placer(placement).run();
}

}  // namespace mxviz::layout

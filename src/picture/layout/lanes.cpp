#include "picture/layout/lanes.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "picture/layout/main_path.h"

namespace mxviz::layout {
namespace {

constexpr uint32_t kLaneWidth = 10;
constexpr uint32_t kPieceGap = 18;

// A link bends before a stiffer one does. The main path is the stiffest of all.
constexpr uint32_t kLeastStiffness = 1;
constexpr uint32_t kChainStiffness = 8;  // where nothing forks or joins
constexpr uint32_t kLaneStiffness = 16;  // from one lane to the next

// Links with the same ends become one, as stiff as the stiffest of them.
void merge_equal_links(std::vector<Link>& links) {
  const auto ends = [](const Link& link) { return std::pair(link.from, link.to); };
  const auto stiffest_first = [](const Link& link) { return std::tuple(link.from, link.to, -int64_t{link.stiffness}); };
  std::ranges::sort(links, {}, stiffest_first);
  const auto repeats = std::ranges::unique(links, {}, ends);
  links.erase(repeats.begin(), repeats.end());
}

void stiffen_chains(std::vector<Link>& links, size_t item_count) {
  std::vector<uint32_t> leaving_counts(item_count);
  std::vector<uint32_t> arriving_counts(item_count);
  for (const Link& link : links) {
    ++leaving_counts[link.from];
    ++arriving_counts[link.to];
  }

  for (Link& link : links) {
    const bool is_in_chain = leaving_counts[link.from] == 1 && arriving_counts[link.to] == 1;
    if (is_in_chain) link.stiffness = std::max(link.stiffness, kChainStiffness);
  }
}

class LaneBuilder {
 public:
  explicit LaneBuilder(const Placement& placement)
      : placement_(placement), stiffness_(placement.routes.size(), kLeastStiffness) {
    graph_.first_lanes.resize(placement.routes.size());
  }

  LaneGraph run() {
    add_spots();
    stiffen_main_path();
    add_routes();
    merge_equal_links(graph_.links);
    stiffen_chains(graph_.links, graph_.items.size());
    return std::move(graph_);
  }

 private:
  // The lanes of one outlet.
  struct SharedLanes {
    uint32_t first_item = 0;
    std::vector<size_t> links;  // the link into each lane
  };

  // A spot that holds only gates or empty tags is as narrow as a lane.
  void add_spots() {
    for (const uint32_t row : placement_.rows) graph_.items.push_back({.row = row, .width = kLaneWidth});
    for (const Footprint& footprint : placement_.footprints) {
      const auto reach = static_cast<uint32_t>(std::ceil(std::max(footprint.left, footprint.right)));
      uint32_t& width = graph_.items[footprint.spot].width;
      if (reach > 0) width = std::max(width, 2 * reach + kPieceGap);
    }
  }

  void stiffen_main_path() {
    std::vector<uint32_t> importance(placement_.rows.size());
    for (const Footprint& footprint : placement_.footprints) {
      importance[footprint.spot] = std::max(importance[footprint.spot], footprint.importance);
    }

    std::vector<Arc> arcs;
    arcs.reserve(placement_.routes.size());
    for (const Route& route : placement_.routes)
      arcs.push_back({placement_.start_spot(route), placement_.end_spot(route)});

    const std::vector<uint32_t> path = main_path(placement_.rows, importance, arcs);
    for (const uint32_t route : path) stiffness_[route] = kMainPathStiffness;
    if (!path.empty()) graph_.main_spot = arcs[path.back()].to;
  }

  std::pair<uint32_t, uint32_t> outlet_of(uint32_t index) const {
    const Route& route = placement_.routes[index];
    return {placement_.start_spot(route), route.outlet};
  }

  void add_routes() {
    std::vector<uint32_t> by_outlet(placement_.routes.size());
    std::iota(by_outlet.begin(), by_outlet.end(), 0);
    std::ranges::sort(by_outlet, {}, [&](uint32_t route) { return std::pair(outlet_of(route), route); });

    SharedLanes lanes;
    for (size_t index = 0; index < by_outlet.size(); ++index) {
      const uint32_t route = by_outlet[index];
      const bool starts_outlet = index == 0 || outlet_of(route) != outlet_of(by_outlet[index - 1]);
      if (starts_outlet) {
        lanes.first_item = static_cast<uint32_t>(graph_.items.size());
        lanes.links.clear();
      }
      add_route(route, lanes);
    }
  }

  void add_lane_below(uint32_t item, SharedLanes& lanes) {
    const Item above = graph_.items[item];
    const auto lane = static_cast<uint32_t>(graph_.items.size());
    graph_.items.push_back({.row = above.row + 1, .width = kLaneWidth, .is_lane = true});

    lanes.links.push_back(graph_.links.size());
    graph_.links.push_back({.from = item, .to = lane, .stiffness = above.is_lane ? kLaneStiffness : kLeastStiffness});
  }

  // Follows the outlet's lanes, and adds more where the route is the longest so far.
  void add_route(uint32_t index, SharedLanes& lanes) {
    const Route& route = placement_.routes[index];
    const uint32_t stiffness = stiffness_[index];
    const uint32_t lane_count = placement_.lane_count(route);
    graph_.first_lanes[index] = lanes.first_item;

    uint32_t item = placement_.start_spot(route);
    for (uint32_t lane = 0; lane < lane_count; ++lane) {
      if (lane == lanes.links.size()) add_lane_below(item, lanes);
      Link& link = graph_.links[lanes.links[lane]];
      link.stiffness = std::max(link.stiffness, stiffness);
      item = link.to;
    }
    graph_.links.push_back({.from = item, .to = placement_.end_spot(route), .stiffness = stiffness});
  }

  const Placement& placement_;
  std::vector<uint32_t> stiffness_;  // of each route
  LaneGraph graph_;
};

}  // namespace

LaneGraph lane_graph_of(const Placement& placement) { return LaneBuilder(placement).run(); }

}  // namespace mxviz::layout

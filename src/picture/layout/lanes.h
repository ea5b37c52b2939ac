// Turns footprints and routes into items and links, by giving each route a lane in every row that it passes.
#pragma once

#include <cstdint>
#include <vector>

#include "picture/layout/items.h"
#include "picture/layout/placement.h"

namespace mxviz::layout {

struct LaneGraph {
  std::vector<Item> items;  // the spots, and then the lanes
  std::vector<Link> links;
  std::vector<uint32_t> first_lanes;  // the item of each route's first lane. Its other lanes are the next items
  uint32_t main_spot = 0;             // the end of the main path
};

// The routes from one outlet share their lanes, however many boxes read the tensor.
LaneGraph lane_graph_of(const Placement& placement);

}  // namespace mxviz::layout

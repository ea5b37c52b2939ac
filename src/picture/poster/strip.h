// One row or column of a diagram, which is laid out by itself.
#pragma once

#include <cstddef>
#include <vector>

#include "picture/layout/geometry.h"

namespace mxviz::poster {

struct Strip {
  Scene scene;  // only what layout needs of its boxes, and the edges between them
  Geometry geometry;
  std::vector<BoxId> box_ids;  // of each in the whole scene
  std::vector<size_t> edge_ids;
};

// Of the boxes `box_ids` of `whole`. `sized` has all boxes of `whole`.
Strip strip_of(const Scene& whole, const std::vector<PlacedBox>& sized, std::vector<BoxId> box_ids, Direction direction,
               const Style& style);

}  // namespace mxviz::poster

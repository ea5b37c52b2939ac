// The outlines of two models side by side. They have no insets: what differs is open where it is.
#pragma once

#include <array>
#include <functional>

#include "picture/poster/sketch.h"
#include "picture/views/side_by_side.h"

namespace mxviz::poster {

struct ModelPair {
  std::array<const Analysis*, 2> models;
  std::function<Scene(const views::SideBySideView&)> scene_for;
};

// There is at least one outline, though it may have no diagram.
Sketches pair_sketches(const ModelPair& pair, views::SideBySideView view, const Style& style);

}  // namespace mxviz::poster

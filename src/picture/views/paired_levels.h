// Two models side by side as levels, so that a block opens on both sides together.
#pragma once

#include <functional>

#include "picture/views/levels.h"
#include "picture/views/side_by_side.h"

namespace mxviz::views {

using SideBySideMaker = std::function<Scene(const SideBySideView&)>;

// The first level is the scene for `view`. Each of its closed boxes opens to a box for each row that it has in the
// unfolded scene, and such a box of several operators opens once more. Boxes that do one job have the same Seat::pair,
// also in different levels, and no other box has that number.
Levels paired_levels(const Analysis& model, const Analysis& other, const SideBySideView& view,
                     const SideBySideMaker& make_scene);

}  // namespace mxviz::views

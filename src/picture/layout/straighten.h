// Takes needless bends out of a placed graph, such as those at the seams between bands.
#pragma once

#include <span>
#include <vector>

#include "picture/layout/items.h"

namespace mxviz::layout {

// Moves items only where there is room. Each row keeps its order, and the main path stays where it is.
void straighten(std::span<const Item> items, std::span<const Link> links, std::vector<double>& centres);

}  // namespace mxviz::layout

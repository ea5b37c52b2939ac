// Orders and spaces a graph of any depth and width, one band of rows at a time.
#pragma once

#include <span>
#include <vector>

#include "picture/layout/items.h"

namespace mxviz::layout {

// The centre of each item. The rows are cut into bands at their narrowest places. Each band is laid out below the last
// row of the one before, and slid sideways until the two line up.
std::vector<double> place_in_bands(std::span<const Item> items, std::span<const Link> links);

}  // namespace mxviz::layout

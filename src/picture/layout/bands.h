#pragma once

#include <span>
#include <vector>

#include "picture/layout/band.h"

namespace mxviz::layout {

// The centre of each item of a graph of any depth and width. The rows are cut into bands at their narrowest places;
// each band is laid out below the last row of the one before, and slid sideways until the two line up.
std::vector<double> place_in_bands(std::span<const Item> items, std::span<const Link> links);

// Takes out the bends that there is room to do without, such as those at the seams between bands. Keeps each row's
// order.
void straighten(std::span<const Item> items, std::span<const Link> links, std::vector<double>& centres);

}  // namespace mxviz::layout

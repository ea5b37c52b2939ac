// Stretches of a work graph without a fork or a join.
#pragma once

#include <functional>
#include <vector>

#include "analysis/structure/finders.h"

namespace mxviz::structure {

// The longest chains of the items that `can_be_in`. In a chain, each item is the only user of the one before it, and
// reads nothing else.
std::vector<Positions> chains_of(const Search& search, const std::function<bool(Position)>& can_be_in);

}  // namespace mxviz::structure

// The path through a graph that the picture keeps straight.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "picture/layout/rows.h"

namespace mxviz::layout {

// The arcs of a path whose nodes have the greatest sum of importance, in order. `rows` and `importance` have an entry
// for each node. Every arc must lead to a later row.
std::vector<uint32_t> main_path(std::span<const uint32_t> rows, std::span<const uint32_t> importance,
                                std::span<const Arc> arcs);

}  // namespace mxviz::layout

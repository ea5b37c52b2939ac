// Which row each node of a directed graph stands in.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace mxviz::layout {

struct Arc {
  uint32_t from = 0;
  uint32_t to = 0;
};

// A node stands below all that lead to it, and a side input sinks to the row above its first use. Only an arc that
// closes a cycle fails to lead down.
std::vector<uint32_t> choose_rows(size_t node_count, std::span<const Arc> arcs);

}  // namespace mxviz::layout

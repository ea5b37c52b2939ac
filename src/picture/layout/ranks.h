// Which row each node of a directed graph stands in.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace mxviz::layout {

struct Arc {
  uint32_t from = 0, to = 0;
};

// By longest path, with side chains pulled down to their first use. Only an arc that closes a cycle fails to lead down.
std::vector<uint32_t> assign_ranks(size_t nodes, std::span<const Arc> arcs);

// The arcs of a path with the greatest sum of node weights, in order. Every arc must lead to a later row.
std::vector<uint32_t> main_path(std::span<const uint32_t> rows, std::span<const uint32_t> weights,
                                std::span<const Arc> arcs);

}  // namespace mxviz::layout

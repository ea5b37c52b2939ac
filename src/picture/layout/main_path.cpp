#include "picture/layout/main_path.h"

#include <algorithm>

#include "picture/layout/buckets.h"

namespace mxviz::layout {
namespace {

class PathFinder {
 public:
  PathFinder(size_t node_count, std::span<const Arc> arcs)
      : arcs_(arcs), arriving_(Buckets::by(&Arc::to, arcs, node_count)), totals_(node_count), last_arcs_(node_count) {}

  // Finds the best path that ends at the node. All nodes that lead to it must have been added.
  void add(uint32_t node, uint32_t importance) {
    totals_[node] = importance;
    if (arriving_[node].empty()) return;

    const uint32_t arc = best_of(arriving_[node]);
    last_arcs_[node] = arc;
    totals_[node] += total_before(arc);
  }

  uint64_t total_at(uint32_t node) const { return totals_[node]; }

  std::vector<uint32_t> path_to(uint32_t end) const {
    std::vector<uint32_t> path;
    for (uint32_t node = end; !arriving_[node].empty(); node = arcs_[path.back()].from) {
      path.push_back(last_arcs_[node]);
    }
    std::ranges::reverse(path);
    return path;
  }

 private:
  uint64_t total_before(uint32_t arc) const { return totals_[arcs_[arc].from]; }

  // Of equal branches the middle one is chosen, so that the others lie on both sides.
  uint32_t best_of(std::span<const uint32_t> arcs) {
    uint64_t greatest = 0;
    for (const uint32_t arc : arcs) greatest = std::max(greatest, total_before(arc));

    equals_.clear();
    for (const uint32_t arc : arcs) {
      if (total_before(arc) == greatest) equals_.push_back(arc);
    }
    return equals_[(equals_.size() - 1) / 2];
  }

  std::span<const Arc> arcs_;
  Buckets arriving_;
  std::vector<uint64_t> totals_;     // of the best path to each node
  std::vector<uint32_t> last_arcs_;  // of the best path to each node
  std::vector<uint32_t> equals_;     // a member only to reuse its memory
};

}  // namespace

std::vector<uint32_t> main_path(std::span<const uint32_t> rows, std::span<const uint32_t> importance,
                                std::span<const Arc> arcs) {
  if (rows.empty()) return {};
  const uint32_t last_row = std::ranges::max(rows);
  const Buckets nodes_in_row(last_row + 1, rows.size(), [&](size_t node) { return rows[node]; });

  PathFinder finder(rows.size(), arcs);
  uint32_t end = nodes_in_row[last_row].front();
  for (uint32_t row = 0; row <= last_row; ++row) {
    for (const uint32_t node : nodes_in_row[row]) {
      finder.add(node, importance[node]);
      if (finder.total_at(node) > finder.total_at(end)) end = node;
    }
  }
  return finder.path_to(end);
}

}  // namespace mxviz::layout

#include "picture/layout/ranks.h"

#include <algorithm>
#include <map>

#include "base/graph/disjoint_sets.h"
#include "picture/layout/buckets.h"

namespace mxviz::layout {
namespace {

class Ranking {
 public:
  Ranking(size_t nodes, std::span<const Arc> arcs)
      : arcs_(arcs),
        leaving_(nodes, arcs.size(), [&](size_t arc) { return arcs[arc].from; }),
        place_(nodes, kUnplaced) {
    sort();
  }

  std::vector<uint32_t> ranks() const {
    const std::vector<uint32_t> earliest = earliest_ranks();
    const std::vector<uint32_t> latest = pulled_down(earliest, [](uint32_t) { return true; });

    std::vector<uint32_t> crowd_above(order_.size());
    std::vector<uint32_t> crowd_below(order_.size());
    std::vector<bool> hangs_from_main(order_.size());
    for (const uint32_t node : order_) {
      ++crowd_above[earliest[node]];
      ++crowd_below[latest[node]];
      if (earliest[node] == latest[node] || hangs_from_main[node]) {
        for_each_next(node, [&](uint32_t next) { hangs_from_main[next] = true; });
      }
    }
    // A branch stays near its fork, unless sinking saves wire, or many like it would crowd there: the inputs of
    // unrolled time steps.
    const std::vector<bool> saves_wire = branches_that_gain(earliest, latest);
    return pulled_down(earliest, [&](uint32_t node) {
      return !hangs_from_main[node] || saves_wire[node] ||
             crowd_above[earliest[node]] > 2 * crowd_below[latest[node]] + 2;
    });
  }

 private:
  static constexpr uint32_t kUnplaced = UINT32_MAX;

  // Kahn's order. At a cycle, the first node left goes next.
  void sort() {
    std::vector<uint32_t> waiting(place_.size());
    for (const Arc& arc : arcs_) ++waiting[arc.to];
    const auto place = [&](uint32_t node) {
      if (place_[node] != kUnplaced) return;
      place_[node] = static_cast<uint32_t>(order_.size());
      order_.push_back(node);
    };
    for (uint32_t node = 0; node < place_.size(); ++node) {
      if (waiting[node] == 0) place(node);
    }
    for (uint32_t done = 0, first_left = 0; done < place_.size(); ++done) {
      while (done == order_.size()) place(first_left++);
      for (const uint32_t arc : leaving_[order_[done]]) {
        if (--waiting[arcs_[arc].to] == 0) place(arcs_[arc].to);
      }
    }
  }

  template <class Visit>
  void for_each_next(uint32_t node, Visit visit) const {
    for (const uint32_t arc : leaving_[node]) {
      if (place_[arcs_[arc].to] > place_[node]) visit(arcs_[arc].to);
    }
  }

  std::vector<uint32_t> earliest_ranks() const {
    std::vector<uint32_t> ranks(order_.size());
    for (const uint32_t node : order_) {
      for_each_next(node, [&](uint32_t next) { ranks[next] = std::max(ranks[next], ranks[node] + 1); });
    }
    return ranks;
  }

  // A branch is a connected set of nodes that could stand lower. Wires from one node share their lanes, so each node
  // costs the rows down to its last use.
  std::vector<bool> branches_that_gain(const std::vector<uint32_t>& earliest,
                                       const std::vector<uint32_t>& latest) const {
    const auto is_loose = [&](uint32_t node) { return earliest[node] != latest[node]; };
    DisjointSets branches(order_.size());
    for (const Arc& arc : arcs_) {
      if (is_loose(arc.from) && is_loose(arc.to)) branches.join(arc.from, arc.to);
    }
    std::vector<int64_t> gains(order_.size());
    std::map<size_t, std::pair<int64_t, int64_t>> last_uses;  // early and late, by branch
    for (const uint32_t node : order_) {
      last_uses.clear();
      for_each_next(node, [&](uint32_t next) {
        auto& [early, late] = last_uses[branches.find(is_loose(node) ? node : next)];
        early = std::max<int64_t>(early, earliest[next] - earliest[node]);
        late = std::max<int64_t>(late, latest[next] - latest[node]);
      });
      for (const auto& [branch, uses] : last_uses) gains[branch] += uses.first - uses.second;
    }
    std::vector<bool> sinks(order_.size());
    for (const uint32_t node : order_) sinks[node] = gains[branches.find(node)] > 0;
    return sinks;
  }

  template <class Predicate>
  std::vector<uint32_t> pulled_down(std::vector<uint32_t> ranks, Predicate may_move) const {
    for (size_t place = order_.size(); place-- > 0;) {
      const uint32_t node = order_[place];
      uint32_t first_use = UINT32_MAX;
      for_each_next(node, [&](uint32_t next) { first_use = std::min(first_use, ranks[next]); });
      if (first_use != UINT32_MAX && may_move(node)) ranks[node] = first_use - 1;
    }
    return ranks;
  }

  std::span<const Arc> arcs_;
  Buckets leaving_;
  std::vector<uint32_t> order_, place_;
};

}  // namespace

std::vector<uint32_t> assign_ranks(size_t nodes, std::span<const Arc> arcs) { return Ranking(nodes, arcs).ranks(); }

std::vector<uint32_t> main_path(std::span<const uint32_t> rows, std::span<const uint32_t> weights,
                                std::span<const Arc> arcs) {
  if (rows.empty()) return {};
  const Buckets arriving(rows.size(), arcs.size(), [&](size_t arc) { return arcs[arc].to; });
  const Buckets by_row(std::ranges::max(rows) + 1, rows.size(), [&](size_t node) { return rows[node]; });
  std::vector<uint64_t> total(rows.size());
  std::vector<uint32_t> via(rows.size());
  std::vector<uint32_t> best;
  uint32_t last = by_row[by_row.size() - 1].front();
  for (size_t row = 0; row < by_row.size(); ++row) {
    for (const uint32_t node : by_row[row]) {
      best.clear();
      for (const uint32_t arc : arriving[node]) {
        if (total[arcs[arc].from] > total[node]) best.clear();
        total[node] = std::max(total[node], total[arcs[arc].from]);
        if (total[arcs[arc].from] == total[node]) best.push_back(arc);
      }
      if (!best.empty()) via[node] = best[(best.size() - 1) / 2];  // the middle one of equal branches
      total[node] += weights[node];
      if (total[node] > total[last]) last = node;
    }
  }
  std::vector<uint32_t> path;
  for (uint32_t node = last; !arriving[node].empty(); node = arcs[via[node]].from) path.push_back(via[node]);
  std::ranges::reverse(path);
  return path;
}

}  // namespace mxviz::layout

// Each node has a highest and a lowest row that it can stand in. It is fixed if the two are the same, and loose if
// not. A branch is a connected set of loose nodes.
#include "picture/layout/rows.h"

#include <algorithm>
#include <map>

#include "base/graph/disjoint_sets.h"
#include "picture/layout/buckets.h"

namespace mxviz::layout {
namespace {

// Kahn's topological order. At a cycle, the first node that is left goes next.
std::vector<uint32_t> sort_nodes(std::span<const Arc> arcs, const Buckets& leaving) {
  const size_t node_count = leaving.size();
  std::vector<uint32_t> open_arcs(node_count);  // of each node: the arcs to it from nodes that are not done
  for (const Arc& arc : arcs) ++open_arcs[arc.to];

  std::vector<uint32_t> order;
  std::vector<bool> is_listed(node_count);
  const auto list = [&](uint32_t node) {
    if (!is_listed[node]) order.push_back(node);
    is_listed[node] = true;
  };
  for (uint32_t node = 0; node < node_count; ++node) {
    if (open_arcs[node] == 0) list(node);
  }

  uint32_t first_left = 0;
  for (size_t done = 0; done < node_count; ++done) {
    for (; done == order.size(); ++first_left) list(first_left);
    for (const uint32_t arc : leaving[order[done]]) {
      const uint32_t next = arcs[arc].to;
      --open_arcs[next];
      if (open_arcs[next] == 0) list(next);
    }
  }
  return order;
}

class RowChooser {
 public:
  RowChooser(size_t node_count, std::span<const Arc> arcs)
      : arcs_(arcs),
        leaving_(Buckets::by(&Arc::from, arcs, node_count)),
        order_(sort_nodes(arcs, leaving_)),
        index_in_order_(node_count) {
    for (uint32_t index = 0; index < node_count; ++index) index_in_order_[order_[index]] = index;
    highest_ = highest_rows();
    lowest_ = rows_after_sinking(std::vector<bool>(node_count, true));
  }

  // A branch stays near its fork, unless sinking saves wire or the rows there are crowded. A side input has no fork.
  std::vector<uint32_t> run() const {
    const std::vector<bool> has_fork = below_a_fixed_node();
    const std::vector<bool> saves_wire = in_a_branch_that_saves_wire();
    const std::vector<bool> is_crowded = crowded_in_highest_row();

    std::vector<bool> sinks(order_.size());
    for (const uint32_t node : order_) sinks[node] = !has_fork[node] || saves_wire[node] || is_crowded[node];
    return rows_after_sinking(sinks);
  }

 private:
  // How many rows a node's wire runs to its last reader, with all nodes at their highest and at their lowest.
  struct WireLength {
    int64_t when_high = 0;
    int64_t when_low = 0;
  };

  bool is_loose(uint32_t node) const { return highest_[node] != lowest_[node]; }

  // Leaves out the arcs that close a cycle.
  template <class Visit>
  void for_each_next(uint32_t node, Visit visit) const {
    for (const uint32_t arc : leaving_[node]) {
      const uint32_t next = arcs_[arc].to;
      if (index_in_order_[next] > index_in_order_[node]) visit(next);
    }
  }

  std::vector<uint32_t> highest_rows() const {
    std::vector<uint32_t> rows(order_.size());
    for (const uint32_t node : order_) {
      for_each_next(node, [&](uint32_t next) { rows[next] = std::max(rows[next], rows[node] + 1); });
    }
    return rows;
  }

  // A node that sinks goes to the row above its first reader. One that nothing reads stays at its highest.
  std::vector<uint32_t> rows_after_sinking(const std::vector<bool>& sinks) const {
    constexpr uint32_t kUnread = UINT32_MAX;
    std::vector<uint32_t> rows = highest_;
    for (size_t end = order_.size(); end > 0; --end) {
      const uint32_t node = order_[end - 1];
      if (!sinks[node]) continue;
      uint32_t first_read = kUnread;
      for_each_next(node, [&](uint32_t next) { first_read = std::min(first_read, rows[next]); });
      if (first_read != kUnread) rows[node] = first_read - 1;
    }
    return rows;
  }

  std::vector<bool> below_a_fixed_node() const {
    std::vector<bool> is_below(order_.size());
    for (const uint32_t node : order_) {
      if (is_loose(node) && !is_below[node]) continue;
      for_each_next(node, [&](uint32_t next) { is_below[next] = true; });
    }
    return is_below;
  }

  // In an unrolled RNN, the slices of the input could all stand in one row. Each is better off beside its time step.
  std::vector<bool> crowded_in_highest_row() const {
    std::vector<uint32_t> counts_when_high(order_.size());  // of each row
    std::vector<uint32_t> counts_when_low(order_.size());
    for (const uint32_t node : order_) {
      ++counts_when_high[highest_[node]];
      ++counts_when_low[lowest_[node]];
    }

    std::vector<bool> is_crowded(order_.size());
    for (const uint32_t node : order_) {
      is_crowded[node] = counts_when_high[highest_[node]] > 2 * counts_when_low[lowest_[node]] + 2;
    }
    return is_crowded;
  }

  // One wire into a branch and two out of it: each row that the branch sinks adds one lane, and saves two.
  // The wires from one node share their lanes, so only the last reader of a node counts.
  std::vector<bool> in_a_branch_that_saves_wire() const {
    DisjointSets branches(order_.size());
    for (const Arc& arc : arcs_) {
      if (is_loose(arc.from) && is_loose(arc.to)) branches.join(arc.from, arc.to);
    }

    std::vector<int64_t> savings(order_.size());  // of each branch
    std::map<size_t, WireLength> lengths;         // of the present node, by the branch that changes them
    for (const uint32_t node : order_) {
      lengths.clear();
      for_each_next(node, [&](uint32_t next) {
        const size_t branch = branches.find(is_loose(node) ? node : next);
        WireLength& length = lengths[branch];
        length.when_high = std::max<int64_t>(length.when_high, highest_[next] - highest_[node]);
        length.when_low = std::max<int64_t>(length.when_low, lowest_[next] - lowest_[node]);
      });
      for (const auto& [branch, length] : lengths) savings[branch] += length.when_high - length.when_low;
    }

    std::vector<bool> saves_wire(order_.size());
    for (const uint32_t node : order_) saves_wire[node] = savings[branches.find(node)] > 0;
    return saves_wire;
  }

  std::span<const Arc> arcs_;
  Buckets leaving_;
  std::vector<uint32_t> order_;
  std::vector<uint32_t> index_in_order_;  // of each node, like the two below
  std::vector<uint32_t> highest_;
  std::vector<uint32_t> lowest_;
};

}  // namespace

std::vector<uint32_t> choose_rows(size_t node_count, std::span<const Arc> arcs) {
  return RowChooser(node_count, arcs).run();
}

}  // namespace mxviz::layout

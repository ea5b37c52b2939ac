// Repeats side by side. A branch is an item with all that only it needs: its subtree among the post-dominators.
#include <algorithm>
#include <unordered_map>

#include "analysis/structure/finders.h"

namespace mxviz::structure {
namespace {

constexpr size_t kFewestBranches = 3;  // two alike are more often the two sides of a sum

// For each item, the nearest one that all its ways out pass; flow.size() stands for the outside.
Positions post_dominators(const Flow& flow) {
  const auto outside = static_cast<Position>(flow.size());
  // Skew-binary jump pointers find a common ancestor in logarithmic time while the tree is still growing.
  Positions parent(outside + 1, outside), jump(outside + 1, outside), depth(outside + 1, 0);
  const auto meeting = [&](Position a, Position b) {
    if (depth[a] < depth[b]) std::swap(a, b);
    while (depth[a] > depth[b]) a = depth[jump[a]] >= depth[b] ? jump[a] : parent[a];
    while (a != b) {
      const Positions& step = jump[a] == jump[b] ? parent : jump;
      a = step[a];
      b = step[b];
    }
    return a;
  };
  for (Position at = outside; at-- > 0;) {
    Position above = flow[at].escapes || flow[at].users.empty() ? outside : flow[at].users.front();
    for (const Position user : flow[at].users) above = meeting(above, user);
    parent[at] = above;
    depth[at] = depth[above] + 1;
    const bool even = depth[above] - depth[jump[above]] == depth[jump[above]] - depth[jump[jump[above]]];
    jump[at] = even ? jump[jump[above]] : above;
  }
  return parent;
}

class BranchFinder {
 public:
  explicit BranchFinder(const Search& search) : search_(search), above_(post_dominators(search.flow)) {
    below_.resize(search.size() + 1);
    for (Position at = search.first(); at < search.size(); ++at) {
      below_[above_[at]] += mix(search.block(at).outline, below_[at]);
      ++sizes_[key(at, below_[at])];
    }
  }

  Groupings run() {
    std::vector<Seat> seats(search_.size() + 1);
    for (Position at = search_.size(), first = search_.first(); at-- > first;) {
      seats[at] = seats[above_[at]].takes_subtree ? seats[above_[at]] : seat_as_root(at);
      if (seats[at].group != kNowhere) groups_[seats[at].group].instances[seats[at].instance].push_back(at);
    }
    for (Grouping& group : groups_) {
      std::ranges::reverse(group.instances);
      for (Positions& instance : group.instances) std::ranges::reverse(instance);
    }
    return std::move(groups_);
  }

 private:
  struct Seat {
    uint32_t group = kNowhere, instance = 0;
    bool takes_subtree = false;
  };

  // Roots with the same users cannot feed each other, so merging them makes no cycle.
  uint64_t key(Position root, uint64_t subtree) const {
    uint64_t hash = mix(mix(search_.block(root).outline, subtree), search_.flow[root].escapes ? 1 : 0);
    for (const Position user : search_.flow[root].users) hash = mix(hash, user);
    return hash;
  }

  bool is_common(uint64_t hash) const {
    const auto found = sizes_.find(hash);
    return found != sizes_.end() && found->second >= kFewestBranches;
  }

  // The last of many taps on a chain has the chain's end to itself. It joins the other taps without that.
  Seat seat_as_root(Position at) {
    const bool whole = is_common(key(at, below_[at]));
    const uint64_t hash = key(at, whole ? below_[at] : 0);
    if (!is_common(hash)) return {};
    const auto [entry, is_new] = group_of_.emplace(hash, groups_.size());
    if (is_new) groups_.push_back({.kind = Block::Kind::branches});
    auto& instances = groups_[entry->second].instances;
    instances.emplace_back();
    return {.group = entry->second, .instance = static_cast<uint32_t>(instances.size() - 1), .takes_subtree = whole};
  }

  const Search& search_;
  Positions above_;
  std::vector<uint64_t> below_;  // a hash of each item's subtree, without the item
  std::unordered_map<uint64_t, size_t> sizes_;
  std::unordered_map<uint64_t, uint32_t> group_of_;
  Groupings groups_;
};

}  // namespace

Groupings find_branches(const Search& search) { return BranchFinder(search).run(); }

}  // namespace mxviz::structure

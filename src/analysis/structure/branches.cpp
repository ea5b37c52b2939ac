// Repeats side by side, such as a detector's branch for each class.
//
// A branch is one item, its tip, with all the items that only the tip needs. Those are the tip's subtree in the tree of
// post-dominators. Branches are alike when their subtrees hash alike and their tips have the same users.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "analysis/structure/finders.h"
#include "analysis/structure/likeness.h"

namespace mxviz::structure {
namespace {

constexpr size_t kFewestBranches = 3;  // two alike are more often the two sides of a sum

// A tree that grows leaf by leaf. Skew-binary jump pointers find a common ancestor in logarithmic time.
class GrowingTree {
 public:
  // Its nodes are numbered below `root`.
  explicit GrowingTree(Position root) : parent_(root + 1, root), jump_(root + 1, root), depth_(root + 1, 0) {}

  void add_leaf(Position leaf, Position parent) {
    parent_[leaf] = parent;
    depth_[leaf] = depth_[parent] + 1;

    const Position one_jump = jump_[parent];
    const Position two_jumps = jump_[one_jump];
    const bool jumps_are_equal = depth_[parent] - depth_[one_jump] == depth_[one_jump] - depth_[two_jumps];
    jump_[leaf] = jumps_are_equal ? two_jumps : parent;
  }

  Position common_ancestor(Position a, Position b) const {
    if (depth_[a] < depth_[b]) std::swap(a, b);
    while (depth_[a] > depth_[b]) {
      const bool jumps_too_far = depth_[jump_[a]] < depth_[b];
      a = jumps_too_far ? parent_[a] : jump_[a];
    }
    while (a != b) {
      const Positions& step = jump_[a] == jump_[b] ? parent_ : jump_;
      a = step[a];
      b = step[b];
    }
    return a;
  }

  Positions parents() && { return std::move(parent_); }

 private:
  Positions parent_;
  Positions jump_;
  std::vector<uint32_t> depth_;
};

// For each item, the nearest one that all paths from it pass. items.size() stands for the outside.
Positions post_dominators(const WorkGraph& items) {
  const auto outside = static_cast<Position>(items.size());
  GrowingTree tree(outside);
  for (Position after = outside; after > 0; --after) {
    const Position at = after - 1;
    const Item& item = items[at];
    const bool leads_outside = item.escapes || item.users.empty();
    Position dominator = leads_outside ? outside : item.users.front();
    for (const Position user : item.users) dominator = tree.common_ancestor(dominator, user);
    tree.add_leaf(at, dominator);
  }
  return std::move(tree).parents();
}

class BranchFinder {
 public:
  explicit BranchFinder(const Search& search)
      : search_(search), dominator_(post_dominators(search.items)), subtree_hash_(search.end() + 1) {
    for (Position at = search.first(); at < search.end(); ++at) {
      subtree_hash_[dominator_[at]] += mix(search.block(at).structure_hash, subtree_hash_[at]);
      ++branch_counts_[branch_hash(at, subtree_hash_[at])];
    }
  }

  // Goes backwards, so that a tip comes before its subtree.
  Groupings find() && {
    std::vector<Membership> memberships(search_.end() + 1);
    const Position first = search_.first();
    for (Position after = search_.end(); after > first; --after) {
      const Position at = after - 1;
      const Membership inherited = memberships[dominator_[at]];
      const Membership own = inherited.includes_subtree ? inherited : start_branch(at);
      memberships[at] = own;
      if (own.group != kNoGroup) groups_[own.group].instances[own.instance].push_back(at);
    }

    for (Grouping& group : groups_) {
      std::ranges::reverse(group.instances);
      for (Positions& instance : group.instances) std::ranges::reverse(instance);
    }
    return std::move(groups_);
  }

 private:
  static constexpr size_t kNoGroup = SIZE_MAX;
  static constexpr uint64_t kEmptySubtree = 0;

  // The branch that an item is in.
  struct Membership {
    size_t group = kNoGroup;
    size_t instance = 0;
    bool includes_subtree = false;
  };

  // Tips with the same users cannot feed each other, so merging their branches makes no cycle.
  uint64_t branch_hash(Position tip, uint64_t subtree_hash) const {
    const Item& item = search_.items[tip];
    uint64_t hash = mix(search_.block(tip).structure_hash, subtree_hash);
    hash = mix(hash, item.escapes ? 1 : 0);
    for (const Position user : item.users) hash = mix(hash, user);
    return hash;
  }

  bool is_repeated(uint64_t hash) const {
    const auto found = branch_counts_.find(hash);
    return found != branch_counts_.end() && found->second >= kFewestBranches;
  }

  // A tip may also join without its subtree. In concat(f(h1), f(h2), ..., f(h9)), where each h feeds the next one,
  // only the last f has a subtree, as nothing else needs h9. It is still a branch like the other eight.
  Membership start_branch(Position tip) {
    const bool with_subtree = is_repeated(branch_hash(tip, subtree_hash_[tip]));
    const uint64_t hash = branch_hash(tip, with_subtree ? subtree_hash_[tip] : kEmptySubtree);
    if (!is_repeated(hash)) return {};

    const auto [entry, is_new] = group_of_hash_.emplace(hash, groups_.size());
    if (is_new) groups_.push_back({.kind = Block::Kind::branches});
    const size_t group = entry->second;

    std::vector<Positions>& instances = groups_[group].instances;
    instances.emplace_back();
    return {.group = group, .instance = instances.size() - 1, .includes_subtree = with_subtree};
  }

  const Search& search_;
  Positions dominator_;                 // by item
  std::vector<uint64_t> subtree_hash_;  // by item, without the item itself
  std::unordered_map<uint64_t, size_t> branch_counts_;
  std::unordered_map<uint64_t, size_t> group_of_hash_;
  Groupings groups_;
};

}  // namespace

Groupings find_branches(const Search& search) { return BranchFinder(search).find(); }

}  // namespace mxviz::structure

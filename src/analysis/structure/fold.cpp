#include "analysis/structure/fold.h"

#include <algorithm>
#include <queue>
#include <unordered_map>

namespace mxviz::structure {
namespace {

using Kind = Block::Kind;

constexpr size_t kMostExampleEntries = 8;
constexpr size_t kAmpleBoxes = 60;  // whoever asks for more wants to see the instances of a repeat

// Decides which blocks are open. In an open repeat, the instances that are not set apart stay together in runs.
class Chooser {
 public:
  Chooser(const BlockTree& tree, size_t budget)
      : tree_(tree), budget_(budget), open_(tree.size()), apart_(tree.size()) {
    open(tree.root());
  }

  // First the outline of the model, then examples of what it repeats. More of the same adds length but little
  // insight, so it gets only a part of the budget.
  void choose(bool with_examples) {
    open_outline(budget_ * 2 / 3);
    if (!with_examples) return;
    open_examples();
    open_outline(budget_);
    const bool all_fits = tree_[tree_.root()].operators <= budget_;
    while (open_kinds(all_fits ? budget_ : budget_ * 3 / 5)) open_outline(budget_);
  }

  void force(BlockId id) {
    if (tree_[id].is_repeat()) {
      for (const BlockId child : tree_[id].children) apart_[child] = true;
    }
    for (; tree_[id].parent != kNoBlock && !open_[id]; id = tree_[id].parent) {
      open_[id] = tree_[id].kind != Kind::node;
      apart_[id] = true;
    }
  }

  Fold result() const {
    Fold fold;
    struct Visit {
      Part part;
      uint32_t position = 0;
    };
    std::vector<Visit> stack{{.part = {.first = tree_.root(), .last = tree_.root()}}};
    while (!stack.empty()) {
      const auto [part, position] = stack.back();
      stack.pop_back();
      if (part.count > 1 || !open_[part.first]) {
        fold.parts.push_back(part);
        continue;
      }
      const Block& block = tree_[part.first];
      uint32_t frame = part.frame;
      if (deserves_frame(block)) {
        fold.frames.push_back({.block = part.first, .parent = frame, .position = position});
        frame = static_cast<uint32_t>(fold.frames.size() - 1);
      }
      for (auto end = static_cast<uint32_t>(block.children.size()); end > 0;) {
        uint32_t begin = end - 1;
        while (begin > 0 && stays_in_run(block.children[begin]) && stays_in_run(block.children[begin - 1])) --begin;
        stack.push_back({.part = {block.children[begin], block.children[end - 1], end - begin, frame},
                         .position = block.is_repeat() && (!block.varies || !apart_[block.children.back()]) ? end : 0});
        end = begin;
      }
    }
    return fold;
  }

 private:
  bool stays_in_run(BlockId id) const { return tree_[tree_[id].parent].is_repeat() && !apart_[id]; }

  bool deserves_frame(const Block& block) const {
    if (block.parent == kNoBlock || block.is_repeat() || block.kind == Kind::layer) return false;
    if (tree_[block.parent].is_repeat() || block.kind == Kind::scope) return true;
    if (block.kind != Kind::unit || block.layers == 0) return false;
    // The parts of a unit read better without.
    BlockId around = block.parent;
    while (tree_[around].kind == Kind::section || tree_[around].kind == Kind::scope) around = tree_[around].parent;
    return tree_[around].kind != Kind::unit;
  }

  uint64_t weight(BlockId id) const { return tree_[id].operators + uint64_t{4} * tree_[id].layers; }

  // The blocks that could be opened, or opened further.
  std::vector<BlockId> closed_blocks() const {
    std::vector<BlockId> closed;
    for (const Part& part : result().parts) {
      if (part.count > 1) closed.push_back(tree_[part.first].parent);
      if (part.count == 1 && tree_[part.first].kind != Kind::node) closed.push_back(part.first);
    }
    return closed;
  }

  size_t cost_of_opening(BlockId id) const {
    const std::vector<BlockId>& children = tree_[id].children;
    if (children.empty() || apart_[children.back()]) return 0;
    return children.size() - (open_[id] ? 2 : 1);  // an open one shows an example and the rest
  }

  void open(BlockId id) {
    boxes_ += cost_of_opening(id);
    open_[id] = true;
    for (const BlockId child : tree_[id].children) apart_[child] = true;
  }

  // A block that is only a grouping of others hides the architecture, where a closed unit or repeat states it.
  bool hides_outline(BlockId id) const {
    constexpr size_t kFewInstances = 12, kSmallInstance = 24, kLargeChild = 8;
    const Block& block = tree_[id];
    if (block.kind == Kind::sequence) {
      return block.varies && block.children.size() <= kFewInstances &&
             block.operators <= kSmallInstance * block.children.size();
    }
    if (block.kind != Kind::scope) return block.kind == Kind::section && block.layers > 0;
    const auto is_large = [&](BlockId child) {
      return tree_[child].operators >= kLargeChild && tree_[child].layers > 1;
    };
    return 4 * block.layers > tree_[tree_.root()].layers || std::ranges::any_of(block.children, is_large);
  }

  void open_outline(size_t limit) {
    open_heaviest(closed_blocks(), limit, [&](BlockId id) { return hides_outline(id); });
  }

  // Opens those of `blocks`, and of the blocks in them, that are `wanted` and fit.
  template <typename Wanted>
  void open_heaviest(const std::vector<BlockId>& blocks, size_t limit, Wanted wanted) {
    std::priority_queue<std::pair<uint64_t, BlockId>> heaviest;
    const auto offer = [&](const std::vector<BlockId>& ids) {
      for (const BlockId id : ids) {
        if (wanted(id)) heaviest.emplace(weight(id), id);
      }
    };
    offer(blocks);
    while (!heaviest.empty()) {
      const BlockId id = heaviest.top().second;
      heaviest.pop();
      if (boxes_ + cost_of_opening(id) > limit) continue;
      open(id);
      offer(tree_[id].children);
    }
  }

  bool is_exact_repeat(BlockId id) const {
    return tree_[id].is_repeat() && !tree_[id].varies && tree_[id].children.size() > 2;
  }

  BlockId instance_of(BlockId id) const { return tree_[id].is_repeat() ? tree_[id].children.front() : id; }

  // The closed blocks, sorted into kinds by `key`, with the kind that holds most of the model first.
  template <typename Key>
  std::vector<std::vector<BlockId>> closed_kinds(Key key) const {
    std::vector<std::pair<uint64_t, std::vector<BlockId>>> kinds;
    std::unordered_map<uint64_t, size_t> index_of;
    for (const BlockId id : closed_blocks()) {
      const auto [entry, is_new] = index_of.emplace(key(id), kinds.size());
      if (is_new) kinds.emplace_back();
      kinds[entry->second].first += weight(id);
      kinds[entry->second].second.push_back(id);
    }
    std::ranges::sort(kinds, std::greater{});
    std::vector<std::vector<BlockId>> sorted;
    sorted.reserve(kinds.size());
    for (auto& kind : kinds) sorted.push_back(std::move(kind.second));
    return sorted;
  }

  void open_examples() {
    uint64_t least_weight = 0;  // of a kind that deserves an example
    for (const auto& kind :
         closed_kinds([&](BlockId id) { return tree_[tree_[id].is_repeat() ? tree_[id].children[1] : id].outline; })) {
      uint64_t total = 0;
      for (const BlockId id : kind) total += weight(id);
      if (total < least_weight) break;
      const auto repeat = std::ranges::find_if(kind, [&](BlockId id) { return tree_[id].is_repeat(); });
      const BlockId id = repeat == kind.end() ? kind.front() : *repeat;
      const BlockId example = instance_of(id);
      const size_t cost = cost_of_opening(example) + (example == id ? 0 : 1);
      const bool is_plain =
          tree_[example].kind == Kind::node || tree_[example].kind == Kind::layer || tree_[example].kind == Kind::scope;
      const bool is_tangled = tree_[example].entries > kMostExampleEntries;
      if (is_plain || is_tangled || tree_[example].layers == 0 || tree_[example].is_repeat() || boxes_ + cost > budget_)
        continue;
      if (example != id) {
        open_[id] = apart_[example] = true;
        apart_[tree_[id].children.back()] = tree_[id].children.size() == 2;
        ++boxes_;
      }
      open_heaviest({example}, budget_, [&](BlockId inner) {
        const Block& block = tree_[inner];
        return block.kind == Kind::unit ||
               (block.layers > 0 && block.kind != Kind::node && block.kind != Kind::layer && !block.is_repeat());
      });
      if (least_weight > 0) break;
      least_weight = total * 2 / 3;
    }
  }

  // Blocks that look alike open together or not at all. A repeat opens with all its instances, as they would otherwise
  // say less than its count does.
  bool open_kinds(size_t limit) {
    bool changed = false;
    const auto key = [&](BlockId id) {
      const Block& block = tree_[instance_of(id)];
      return block.kind == Kind::layer && !tree_[id].is_repeat() ? block.layers : block.outline;
    };
    for (const auto& kind : closed_kinds(key)) {
      const bool nearly_whole = tree_[tree_.root()].operators <= 2 * limit || limit > kAmpleBoxes;
      if (!nearly_whole && std::ranges::any_of(kind, [&](BlockId id) { return is_exact_repeat(id); })) continue;
      std::vector<BlockId> blocks = kind;
      for (const BlockId id : kind) {
        if (!tree_[id].is_repeat()) continue;
        for (const BlockId child : tree_[id].children) {
          if (tree_[child].kind != Kind::node) blocks.push_back(child);
        }
      }
      size_t cost = 0;
      for (const BlockId id : blocks) cost += cost_of_opening(id);
      if (boxes_ + cost > limit) continue;
      for (const BlockId id : blocks) open(id);
      changed = true;
    }
    return changed;
  }

  const BlockTree& tree_;
  size_t budget_, boxes_ = 1;
  std::vector<bool> open_, apart_;
};

}  // namespace

Fold fold(const BlockTree& tree, const FoldOptions& options) {
  Chooser chooser(tree, options.boxes);
  chooser.choose(options.with_examples);
  for (const BlockId id : options.opened) chooser.force(id);
  Fold result = chooser.result();
  result.part_of.assign(tree.root(), kNoPart);  // the root is the first block after the nodes
  for (uint32_t index = 0; index < result.parts.size(); ++index) {
    for (const NodeId id : tree.nodes(result.parts[index].first, result.parts[index].last)) result.part_of[id] = index;
  }
  return result;
}

}  // namespace mxviz::structure

// Chooses the blocks to open, within a budget of boxes:
//   1. the outline of the model, which is its stages;
//   2. one or two examples of what it repeats most;
//   3. whatever else fits.
#include "analysis/structure/fold.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "analysis/structure/open_blocks.h"

namespace mxviz::structure {
namespace {

using Kind = Block::Kind;

constexpr size_t kMostExampleEntries = 8;  // a block with more is too tangled to be an example
constexpr size_t kPlentyOfBoxes = 60;      // whoever asks for more wants to see the instances of a repeat

// How much of the model a block is. A layer counts as five other operators.
uint64_t importance_of(const Block& block) { return block.operators + uint64_t{4} * block.layers; }

// A few small instances that differ, such as the levels of a U-Net, say more one by one than as a count.
bool is_short_varying_sequence(const Block& block) {
  constexpr size_t kFewInstances = 12;
  constexpr size_t kSmallInstance = 24;  // in operators
  const size_t instances = block.children.size();
  return block.varies && instances <= kFewInstances && block.operators <= kSmallInstance * instances;
}

// A scope with over a quarter of the model's layers, or with a large block in it.
bool is_major_scope(const BlockTree& tree, const Block& scope) {
  constexpr size_t kLargeChild = 8;  // in operators
  if (4 * scope.layers > tree[tree.root()].layers) return true;
  const auto is_large = [&](BlockId child) { return tree[child].operators >= kLargeChild && tree[child].layers > 1; };
  return std::ranges::any_of(scope.children, is_large);
}

// A closed "bottleneck ×5" tells the architecture, but a closed "features" hides it.
bool hides_outline(const BlockTree& tree, const Block& block) {
  switch (block.kind) {
    case Kind::sequence:
      return is_short_varying_sequence(block);
    case Kind::scope:
      return is_major_scope(tree, block);
    case Kind::section:
      return block.layers > 0;
    default:
      return false;
  }
}

bool makes_a_good_example(const Block& block) {
  const bool is_plain = block.kind == Kind::node || block.kind == Kind::layer || block.kind == Kind::scope;
  return !is_plain && !block.is_repeat() && block.layers > 0 && block.entries <= kMostExampleEntries;
}

// An example opens down to its layers and repeats.
bool opens_in_example(const Block& block) {
  if (block.kind == Kind::unit) return true;
  if (block.kind == Kind::node || block.kind == Kind::layer || block.is_repeat()) return false;
  return block.layers > 0;
}

// Its count says all that its instances would.
bool is_long_exact_repeat(const Block& block) {
  return block.is_repeat() && !block.varies && block.children.size() > 2;
}

// Closed blocks that look alike.
struct Lookalikes {
  uint64_t importance = 0;  // of all together
  std::vector<BlockId> blocks;
};

class Chooser {
 public:
  Chooser(const BlockTree& tree, size_t budget, OpenBlocks& state) : tree_(tree), budget_(budget), state_(state) {}

  void choose(bool with_examples) {
    open_outline(budget_ * 2 / 3);  // leaves room for the examples
    if (!with_examples) return;
    open_examples();
    open_outline(budget_);

    // More of the same makes the picture longer but says little, so it may fill only a part of the budget.
    const bool whole_model_fits = model_operators() <= budget_;
    const size_t limit = whole_model_fits ? budget_ : budget_ * 3 / 5;
    for (;;) {
      const bool has_opened_any = open_lookalikes(limit);
      if (!has_opened_any) break;
      open_outline(budget_);
    }
  }

 private:
  size_t model_operators() const { return tree_[tree_.root()].operators; }
  bool fits(size_t cost, size_t limit) const { return state_.boxes() + cost <= limit; }

  // Opens those of `blocks`, and of the blocks in them, that are `wanted` and fit. The most important go first.
  void open_while_room(const std::vector<BlockId>& blocks, size_t limit,
                       const std::function<bool(const Block&)>& wanted) {
    std::priority_queue<std::pair<uint64_t, BlockId>> queue;
    const auto offer = [&](const std::vector<BlockId>& ids) {
      for (const BlockId id : ids) {
        if (wanted(tree_[id])) queue.emplace(importance_of(tree_[id]), id);
      }
    };

    offer(blocks);
    while (!queue.empty()) {
      const BlockId id = queue.top().second;
      queue.pop();
      if (!fits(state_.cost_of_opening(id), limit)) continue;
      state_.open(id);
      offer(tree_[id].children);
    }
  }

  // The closed blocks, with those together that have the same `look`. The most important come first.
  std::vector<Lookalikes> closed_lookalikes(const std::function<uint64_t(const Block&)>& look) const {
    std::vector<Lookalikes> sets;
    std::unordered_map<uint64_t, size_t> index_of_look;
    for (const BlockId id : state_.closed_blocks()) {
      const auto [entry, is_new] = index_of_look.emplace(look(tree_[id]), sets.size());
      if (is_new) sets.emplace_back();
      Lookalikes& alike = sets[entry->second];
      alike.importance += importance_of(tree_[id]);
      alike.blocks.push_back(id);
    }

    const auto rank = [](const Lookalikes& alike) { return std::tie(alike.importance, alike.blocks); };
    std::ranges::sort(sets, std::greater{}, rank);
    return sets;
  }

  // Step 1.
  void open_outline(size_t limit) {
    open_while_room(state_.closed_blocks(), limit, [&](const Block& block) { return hides_outline(tree_, block); });
  }

  // Step 2. There is a second example only for what is at least two thirds as important as the first.
  void open_examples() {
    const auto look = [&](const Block& block) {
      // The first instance of a repeat may be a little different, so the second stands for all.
      return block.is_repeat() ? tree_[block.children[1]].structure_hash : block.structure_hash;
    };

    bool has_example = false;
    uint64_t least_importance = 0;
    for (const Lookalikes& alike : closed_lookalikes(look)) {
      if (alike.importance < least_importance) return;
      const bool has_opened = try_to_open_example(alike.blocks);
      if (!has_opened) continue;
      if (has_example) return;
      has_example = true;
      least_importance = alike.importance * 2 / 3;
    }
  }

  // The example is the first instance of the first repeat among `alike`, or else the first block.
  bool try_to_open_example(const std::vector<BlockId>& alike) {
    const auto repeat = std::ranges::find_if(alike, [&](BlockId id) { return tree_[id].is_repeat(); });
    const bool is_instance = repeat != alike.end();
    const BlockId example = is_instance ? tree_[*repeat].children.front() : alike.front();
    const size_t cost = state_.cost_of_opening(example) + (is_instance ? 1 : 0);
    if (!makes_a_good_example(tree_[example]) || !fits(cost, budget_)) return false;

    if (is_instance) state_.set_first_instance_apart(*repeat);
    open_while_room({example}, budget_, opens_in_example);
    return true;
  }

  // Step 3. Blocks that look alike open together or not at all. Returns whether any did.
  bool open_lookalikes(size_t limit) {
    const auto look = [&](const Block& block) -> uint64_t {
      if (block.is_repeat()) return tree_[block.children.front()].structure_hash;
      if (block.kind == Kind::layer) return block.layers;  // so "conv, relu" and "conv, norm" open together
      return block.structure_hash;
    };
    const auto is_said_by_count = [&](BlockId id) { return is_long_exact_repeat(tree_[id]); };
    const bool opens_exact_repeats = model_operators() <= 2 * limit || limit > kPlentyOfBoxes;

    bool has_opened_any = false;
    for (const Lookalikes& alike : closed_lookalikes(look)) {
      if (!opens_exact_repeats && std::ranges::any_of(alike.blocks, is_said_by_count)) continue;
      has_opened_any |= try_to_open_all(with_their_instances(alike.blocks), limit);
    }
    return has_opened_any;
  }

  // Five closed instances would say less than one box with "×5", so they open with their repeat.
  std::vector<BlockId> with_their_instances(const std::vector<BlockId>& blocks) const {
    std::vector<BlockId> all = blocks;
    for (const BlockId id : blocks) {
      if (!tree_[id].is_repeat()) continue;
      for (const BlockId child : tree_[id].children) {
        if (tree_[child].kind != Kind::node) all.push_back(child);
      }
    }
    return all;
  }

  bool try_to_open_all(const std::vector<BlockId>& blocks, size_t limit) {
    size_t cost = 0;
    for (const BlockId id : blocks) cost += state_.cost_of_opening(id);
    if (!fits(cost, limit)) return false;

    for (const BlockId id : blocks) state_.open(id);
    return true;
  }

  const BlockTree& tree_;
  size_t budget_;
  OpenBlocks& state_;
};

}  // namespace

Fold fold(const BlockTree& tree, const FoldOptions& options) {
  OpenBlocks state(tree);
  Chooser(tree, options.boxes, state).choose(options.with_examples);
  for (const BlockId id : options.opened) state.force_open(id);

  Fold result = state.parts_and_frames();
  const size_t node_count = tree.root();  // the root is the first block after the nodes
  result.part_of.assign(node_count, kNoPart);
  for (uint32_t index = 0; index < result.parts.size(); ++index) {
    const Part& part = result.parts[index];
    for (const NodeId id : tree.nodes(part.first, part.last)) result.part_of[id] = index;
  }
  return result;
}

}  // namespace mxviz::structure

// Chooses the blocks to open, within a budget of boxes and of rows:
//   1. what hides the forks, joins and heads of the model;
//   2. its stages;
//   3. one or two examples of what it repeats most;
//   4. whatever else fits.
#include "analysis/structure/fold.h"

#include <algorithm>
#include <functional>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "analysis/structure/likeness.h"
#include "analysis/structure/open_blocks.h"

namespace mxviz::structure {
namespace {

using Kind = Block::Kind;

constexpr size_t kMostExampleEntries = 8;  // a block with more is too tangled to be an example
constexpr size_t kPlentyOfBoxes = 60;      // whoever asks for more wants to see the instances of a repeat
constexpr size_t kNoLimit = SIZE_MAX / 16;

struct Room {
  size_t boxes;
  size_t rows;
};

// How much of the model a block is. A layer counts as five other operators.
uint64_t importance_of(const Block& block) { return block.operators + uint64_t{4} * block.layers; }

bool holds_share_of_layers(const BlockTree& tree, const Block& block, uint32_t one_in) {
  return one_in * block.layers > tree[tree.root()].layers;
}

// A run that is read in many places, such as SSD's extra layers, is clearer closed: its edges are then bundled.
bool fans_out(const Block& block) {
  constexpr size_t kMostExits = 8;
  return block.inputs <= 1 && block.exits > kMostExits;
}

// A few instances that differ, such as the levels of a U-Net, say more one by one than as a count.
bool is_short_varying_sequence(const BlockTree& tree, const Block& block) {
  constexpr size_t kFewInstances = 12;
  constexpr size_t kSmallInstance = 24;  // in operators
  const size_t instances = block.children.size();
  if (block.kind != Kind::sequence || !block.varies || instances > kFewInstances) return false;
  return block.operators <= kSmallInstance * instances || tree[block.children.front()].is_loose_group();
}

// Forks, joins and heads. A block with most of the model in it hides them too, in a way.
bool hides_architecture(const BlockTree& tree, const Block& block) {
  constexpr size_t kFewLevels = 4;  // of a feature pyramid
  const bool has_few_levels = block.kind == Kind::sequence && block.hides_forks && block.children.size() <= kFewLevels;
  const bool can_be_outline = block.is_loose_group() || has_few_levels || is_short_varying_sequence(tree, block);
  if (!can_be_outline) return false;
  if (fans_out(block) && !holds_share_of_layers(tree, block, 3)) return false;
  if (block.hides_forks || block.landmarks > 0) return true;

  const auto is_stage = [&](BlockId child) { return tree[child].is_loose_group(); };
  const bool has_stages = block.kind != Kind::stage && std::ranges::any_of(block.children, is_stage);
  return has_stages && holds_share_of_layers(tree, block, 2);
}

// A closed "bottleneck ×5" tells the architecture, but a closed "features" hides it.
bool hides_stages(const BlockTree& tree, const Block& block) {
  if (hides_architecture(tree, block)) return true;
  if (fans_out(block)) return false;
  if (is_short_varying_sequence(tree, block)) return true;
  if (!block.is_loose_group() || block.layers == 0) return false;

  const auto is_stage = [&](BlockId child) { return tree[child].is_loose_group() && tree[child].layers > 1; };
  return block.kind == Kind::section || holds_share_of_layers(tree, block, 2) ||
         std::ranges::count_if(block.children, is_stage) > 1;
}

bool makes_a_good_example(const Block& block) {
  const bool is_building_block = block.kind == Kind::unit || block.kind == Kind::instance;
  return is_building_block && block.layers > 1 && block.entries <= kMostExampleEntries;
}

// An example opens down to its layers and repeats.
bool opens_in_example(const Block& block) {
  if (block.kind == Kind::node || block.kind == Kind::layer || block.is_repeat()) return false;
  return block.layers > 0;
}

// A unit inside a unit means little alone if it has several inputs or joins in a product, as an attention's scores do.
bool is_fragment(const BlockTree& tree, const Block& block) {
  if (block.kind != Kind::unit || block.layers == 0) return false;
  return block.inputs > 1 || tree[block.children.back()].layers > 0;
}

// Its count says all that its instances would.
bool is_long_exact_repeat(const Block& block) {
  return block.is_repeat() && !block.varies && block.children.size() > 2;
}

// Equal for blocks that a reader expects to be opened alike. A stage looks like the blocks that it is made of, however
// many they are.
uint64_t look_of(const BlockTree& tree, BlockId id) {
  const auto has_layers = [&](BlockId child) { return tree[child].layers > 0; };
  const BlockId whole = id;
  while (tree[id].layers > 0 && (tree[id].is_loose_group() || tree[id].is_repeat())) {
    const std::vector<BlockId>& children = tree[id].children;
    id = *std::ranges::find_if(children.rbegin(), children.rend(), has_layers);
  }

  // "conv, relu" and "conv, norm" open together.
  const bool is_plain = tree[id].kind == Kind::layer || tree[id].kind == Kind::node;
  const uint64_t look = is_plain ? tree[id].layers : tree[id].structure_hash;
  if (id == whole) return look;
  return mix(look, tree[whole].is_repeat() ? 1 : 2);
}

// Blocks that look alike.
struct Lookalikes {
  uint64_t importance = 0;  // of all together
  std::vector<BlockId> blocks;
};

// The most important come first.
std::vector<Lookalikes> sorted_by_look(const BlockTree& tree, const std::vector<BlockId>& blocks) {
  std::vector<Lookalikes> sets;
  std::unordered_map<uint64_t, size_t> index_of_look;
  for (const BlockId id : blocks) {
    const auto [entry, is_new] = index_of_look.emplace(look_of(tree, id), sets.size());
    if (is_new) sets.emplace_back();
    Lookalikes& alike = sets[entry->second];
    alike.importance += importance_of(tree[id]);
    alike.blocks.push_back(id);
  }

  const auto rank = [](const Lookalikes& alike) { return std::tie(alike.importance, alike.blocks); };
  std::ranges::sort(sets, std::greater{}, rank);
  return sets;
}

class Chooser {
 public:
  Chooser(const BlockTree& tree, const FoldOptions& options, OpenBlocks& state)
      : tree_(tree),
        room_{.boxes = std::min(options.boxes, kNoLimit), .rows = options.rows.value_or(kNoLimit)},
        state_(state) {}

  void choose(bool with_examples) {
    const auto is_architecture = [&](const Block& block) { return hides_architecture(tree_, block); };
    const auto is_outline = [&](const Block& block) { return hides_stages(tree_, block); };

    // The architecture is worth a longer picture. The stages leave boxes for an example.
    const size_t outline_boxes = room_.boxes * 2 / 3;
    open_while_room({with_examples ? room_.boxes : outline_boxes, room_.rows * 7 / 4}, is_architecture);
    open_while_room({outline_boxes, room_.rows}, is_outline);
    if (!with_examples) return;
    open_examples();
    open_while_room(room_, is_outline);

    // More of the same makes the picture longer but says little, so it may fill only a part of the budget.
    const size_t operators = tree_[tree_.root()].operators;
    const bool whole_model_fits = operators <= room_.boxes;
    const Room rest{.boxes = whole_model_fits ? room_.boxes : room_.boxes * 3 / 5, .rows = room_.rows};
    const bool is_generous = operators <= 2 * rest.boxes || rest.boxes > kPlentyOfBoxes;
    open_while_room(rest, [&](const Block& block) { return is_worth_opening(block, is_generous); });
    if (is_generous && !counts_rows()) open_while_room(rest, [](const Block&) { return true; });
  }

 private:
  using Wanted = std::function<bool(const Block&)>;

  bool counts_rows() const { return room_.rows < kNoLimit; }

  // Rows are too few to spend on the inside of a layer, or of a second unit.
  bool is_worth_opening(const Block& block, bool is_generous) const {
    if (block.layers == 0) return false;
    if (counts_rows() && !block.is_loose_group()) return false;
    return is_generous || (!is_long_exact_repeat(block) && !fans_out(block));
  }

  // Keeps `trial` if it fits. A picture that is too long already may still get wider.
  bool try_to_keep(OpenBlocks trial, Room room) {
    if (trial.boxes() > room.boxes) return false;
    if (counts_rows()) {
      const size_t rows = rows_of(tree_, trial.parts_and_frames().parts);
      if (rows > room.rows && rows > rows_of(tree_, state_.parts_and_frames().parts)) return false;
    }
    state_ = std::move(trial);
    return true;
  }

  bool try_to_open_all(const std::vector<BlockId>& blocks, Room room) {
    size_t boxes = state_.boxes();
    for (const BlockId id : blocks) boxes += state_.cost_of_opening(id);
    if (boxes > room.boxes) return false;

    // Only rows need a trial, which takes time in proportion to the model.
    if (!counts_rows()) {
      for (const BlockId id : blocks) state_.open(id);
      return true;
    }
    OpenBlocks trial = state_;
    for (const BlockId id : blocks) trial.open(id);
    return try_to_keep(std::move(trial), room);
  }

  // Opens the `wanted` blocks, and those in them, the most important first. Those that look alike open together or not
  // at all.
  void open_while_room(Room room, const Wanted& wanted) {
    for (bool has_opened_any = true; has_opened_any;) {
      std::vector<BlockId> blocks = state_.closed_blocks();
      std::erase_if(blocks, [&](BlockId id) { return !wanted(tree_[id]); });

      has_opened_any = false;
      for (const Lookalikes& alike : sorted_by_look(tree_, blocks)) {
        has_opened_any |= try_to_open_all(with_their_instances(alike.blocks), room);
      }
    }
  }

  // Five closed instances would say less than one box with "×5", so they open with their repeat, unless they differ.
  std::vector<BlockId> with_their_instances(const std::vector<BlockId>& blocks) const {
    std::vector<BlockId> all = blocks;
    for (const BlockId id : blocks) {
      if (!tree_[id].is_repeat() || is_short_varying_sequence(tree_, tree_[id])) continue;
      for (const BlockId child : tree_[id].children) {
        if (tree_[child].kind != Kind::node) all.push_back(child);
      }
    }
    return all;
  }

  // The outermost blocks that could be an example, in data-flow order.
  std::vector<BlockId> possible_examples() const {
    std::vector<BlockId> examples;
    std::vector<BlockId> stack{tree_.root()};
    while (!stack.empty()) {
      const BlockId id = stack.back();
      stack.pop_back();
      if (state_.stays_closed(id)) continue;
      if (makes_a_good_example(tree_[id])) {
        examples.push_back(id);
      } else {
        stack.insert(stack.end(), tree_[id].children.rbegin(), tree_[id].children.rend());
      }
    }
    return examples;
  }

  // There is a second example only for what is at least two thirds as important as the first.
  void open_examples() {
    constexpr size_t kMostTries = 4;
    std::vector<Lookalikes> sets = sorted_by_look(tree_, possible_examples());
    sets.resize(std::min(sets.size(), kMostTries));

    const size_t most_examples = counts_rows() ? 1 : 2;
    size_t examples = 0;
    for (const Lookalikes& alike : sets) {
      const uint64_t share = examples == 0 ? 1 : 2;  // in thirds
      if (examples == most_examples || 3 * alike.importance < share * sets.front().importance) return;
      if (try_to_open_example(example_among(alike.blocks))) ++examples;
    }
  }

  // The first instance of a repeat, or else the first block. The first step of a loop may differ from the others.
  BlockId example_among(const std::vector<BlockId>& alike) const {
    const auto instance = std::ranges::find_if(alike, [&](BlockId id) { return tree_.parent_of(id).is_repeat(); });
    return instance == alike.end() ? alike.front() : tree_.parent_of(*instance).children.front();
  }

  // The block, and the fragments that open with it.
  std::vector<BlockId> with_entangled_units(BlockId id) const {
    std::vector<BlockId> all{id};
    for (size_t next = 0; next < all.size(); ++next) {
      const Block& around = tree_[all[next]];
      if (around.kind != Kind::unit || state_.stays_closed(all[next])) continue;
      for (const BlockId child : around.children) {
        if (is_fragment(tree_, tree_[child])) all.push_back(child);
      }
    }
    return all;
  }

  bool try_to_open_example(BlockId example) {
    if (state_.is_open(example) || state_.stays_closed(example)) return false;

    OpenBlocks trial = state_;
    for (BlockId inner = example; inner != tree_.root(); inner = tree_[inner].parent) {
      const BlockId around = tree_[inner].parent;
      if (trial.is_open(around)) break;
      if (tree_[around].is_repeat() && tree_[around].children.front() == inner) {
        trial.set_first_instance_apart(around);
      } else {
        trial.open(around);
      }
    }
    for (const BlockId id : with_entangled_units(example)) trial.open(id);
    if (!try_to_keep(std::move(trial), room_)) return false;

    open_inside(example);
    return true;
  }

  void open_inside(BlockId example) {
    std::vector<BlockId> inside = tree_[example].children;
    for (size_t next = 0; next < inside.size(); ++next) {
      const BlockId id = inside[next];
      const bool can_open = opens_in_example(tree_[id]) && !state_.stays_closed(id);
      if (!can_open || !try_to_open_all(with_entangled_units(id), room_)) continue;
      inside.insert(inside.end(), tree_[id].children.begin(), tree_[id].children.end());
    }
  }

  const BlockTree& tree_;
  Room room_;
  OpenBlocks& state_;
};

std::vector<uint32_t> part_of_each_node(const BlockTree& tree, const std::vector<Part>& parts) {
  const size_t node_count = tree.root();  // the root is the first block after the nodes
  std::vector<uint32_t> part_of(node_count, kNoPart);
  for (uint32_t index = 0; index < parts.size(); ++index) {
    for (const NodeId id : tree.nodes(parts[index].first, parts[index].last)) part_of[id] = index;
  }
  return part_of;
}

}  // namespace

size_t rows_of(const BlockTree& tree, const std::vector<Part>& parts) {
  const std::vector<uint32_t> part_of = part_of_each_node(tree, parts);
  std::vector<size_t> row_of(parts.size(), 1);
  for (size_t index = 0; index < parts.size(); ++index) {
    for (const NodeId id : tree.nodes(parts[index].first, parts[index].last)) {
      for (const NodeId input : tree.operators_read_by(id)) {
        if (part_of[input] != index) row_of[index] = std::max(row_of[index], row_of[part_of[input]] + 1);
      }
    }
  }
  return row_of.empty() ? 0 : std::ranges::max(row_of);
}

Fold fold(const BlockTree& tree, const FoldOptions& options) {
  OpenBlocks state(tree);
  for (const BlockId id : options.closed) state.keep_closed(id);
  Chooser(tree, options, state).choose(options.with_examples);
  for (const BlockId id : options.opened) state.force_open(id);
  for (const BlockId id : options.shown) state.force_into_sight(id);

  Fold result = state.parts_and_frames();
  result.part_of = part_of_each_node(tree, result.parts);
  return result;
}

}  // namespace mxviz::structure

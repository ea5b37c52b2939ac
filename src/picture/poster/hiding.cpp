#include "picture/poster/hiding.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace mxviz::poster {
namespace {

using structure::Block;
using structure::BlockId;
using structure::BlockTree;
using structure::Part;

double weight_of(const Block& block) { return block.layers + 4.0 * block.landmarks + block.operators / 8.0; }

// Such as a proposal network: a small part of the model with both layers and detection.
bool is_head(const BlockTree& tree, const Block& block) {
  return block.landmarks > 0 && block.layers > 0 && 3 * block.layers < tree[tree.root()].layers;
}

double hidden_in_part(const BlockTree& tree, const Part& part) {
  const Instances instances = instances_in(tree, part);
  const double settings = instances.vary ? weight_of(tree[instances.typical]) * std::log(instances.count) / 3 : 0;
  return instances.count * (hidden_in(tree, instances.typical) + settings);
}

// Equal for stages that end in the same kind of block, however many they have.
uint64_t stage_look(const BlockTree& tree, BlockId id) {
  const auto has_layers = [&](BlockId child) { return tree[child].layers > 0; };
  while (tree[id].layers > 0 && (tree[id].is_loose_group() || tree[id].is_repeat())) {
    const std::vector<BlockId>& children = tree[id].children;
    id = *std::ranges::find_if(children.rbegin(), children.rend(), has_layers);
  }
  return tree[id].structure_hash;
}

// For each closed block that could be opened.
std::map<BlockId, double> hidden_in_single_blocks(const BlockTree& tree, const std::vector<Part>& parts,
                                                  const std::vector<BlockId>& kept_closed) {
  std::map<uint64_t, double> counts;
  for (const Part& part : parts) {
    const Instances instances = instances_in(tree, part);
    counts[tree[instances.typical].structure_hash] += instances.count;
  }

  std::map<BlockId, double> hidden;
  for (const Part& part : parts) {
    const BlockId id = part.first;
    if (part.count > 1 || tree[id].is_repeat() || is_plain(tree[id])) continue;
    const bool is_left_to_inset = counts[tree[id].structure_hash] > 1 && suits_inset(tree, id);
    if (is_left_to_inset || std::ranges::find(kept_closed, id) != kept_closed.end()) continue;
    hidden[id] = hidden_in(tree, id);
  }
  return hidden;
}

}  // namespace

bool is_plain(const Block& block) {
  return block.kind == Block::Kind::node || block.kind == Block::Kind::layer || block.kind == Block::Kind::glue;
}

bool suits_inset(const BlockTree& tree, BlockId id) {
  const Block& block = tree[id];
  if (is_plain(block) || block.is_repeat() || block.kind == Block::Kind::section) return false;
  const bool is_one_layer = block.layers < 2 && block.kind != Block::Kind::unit;
  if (is_one_layer && tree.parent_of(id).kind != Block::Kind::steps) return false;
  if (!block.is_loose_group()) return true;

  // Of other groups, only a few layers that have a name or are repeated.
  const bool is_flat = std::ranges::all_of(block.children, [&](BlockId child) { return is_plain(tree[child]); });
  return is_flat && (block.kind == Block::Kind::scope || tree.parent_of(id).is_repeat());
}

Instances instances_in(const BlockTree& tree, const Part& part) {
  const bool is_whole_repeat = part.count == 1 && tree[part.first].is_repeat();
  if (part.count == 1 && !is_whole_repeat) return {.typical = part.first};

  // The first time step may lack some operators.
  const Block& repeat = is_whole_repeat ? tree[part.first] : tree.parent_of(part.first);
  const BlockId first = is_whole_repeat ? repeat.children.front() : part.first;
  const bool skips_first = repeat.kind == Block::Kind::steps && first == repeat.children.front();
  return {.typical = skips_first ? repeat.children[1] : first,
          .count = static_cast<double>(is_whole_repeat ? repeat.children.size() : part.count),
          .vary = repeat.varies};
}

double hidden_if_unnamed(const Block& block) {
  const double weight = weight_of(block);
  return is_plain(block) || weight <= 1 ? 0 : weight * std::log(weight);
}

double hidden_in(const BlockTree& tree, BlockId id) {
  const Block& block = tree[id];
  const double unnamed = hidden_if_unnamed(block);
  if (!block.is_loose_group()) return unnamed;
  if (is_head(tree, block)) return 2.5 * unnamed;
  if (block.hides_forks || block.landmarks > 0) return 1.3 * unnamed;

  // The box of a plain run lists what is in it: "bottleneck ×3".
  double in_children = 0;
  for (const BlockId child : block.children) in_children += hidden_in_part(tree, {.first = child, .last = child});
  return in_children + 0.4 * std::max(0.0, unnamed - in_children);
}

double hidden_in(const BlockTree& tree, const std::vector<Part>& parts) {
  double hidden = 0;
  for (const Part& part : parts) hidden += hidden_in_part(tree, part);
  return hidden;
}

std::vector<BlockId> blocks_to_open_next(const BlockTree& tree, const std::vector<Part>& parts,
                                         const std::vector<BlockId>& kept_closed) {
  const std::map<BlockId, double> hidden = hidden_in_single_blocks(tree, parts, kept_closed);
  double most = 0;
  for (const auto& [id, amount] : hidden) most = std::max(most, amount);

  std::set<uint64_t> looks;
  for (const auto& [id, amount] : hidden) {
    if (amount >= most / 2) looks.insert(stage_look(tree, id));
  }
  std::vector<BlockId> blocks;
  for (const auto& [id, amount] : hidden) {
    const bool is_like_them = tree[id].is_loose_group() && looks.contains(stage_look(tree, id));
    if (amount >= most / 2 || is_like_them) blocks.push_back(id);
  }
  return blocks;
}

}  // namespace mxviz::poster

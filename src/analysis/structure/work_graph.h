// The graph that the search for blocks works on. Its items are operators at first. Each time blocks are found, their
// members are merged into one item, so the graph shrinks from pass to pass.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/structure/blocks.h"

namespace mxviz::structure {

using Position = uint32_t;  // an index into a WorkGraph
using Positions = std::vector<Position>;
inline constexpr Position kNowhere = UINT32_MAX;

// From `begin` up to, but without, `end`.
Positions positions_between(Position begin, Position end);

struct Item {
  BlockId block = kNoBlock;  // none for an external item
  Positions inputs;          // each once, in the order of the ports
  Positions users;           // each once, ascending
  bool escapes = false;      // it is a head, or something outside reads it
  bool learned = false;      // see learned_nodes(); masks and constants are not

  // It stands for a tensor that comes from outside, and joins no group.
  bool is_external() const { return block == kNoBlock; }
  // All that it computes goes to one other item.
  bool has_one_user() const { return !escapes && users.size() == 1; }
};

// In the order that item_order.h describes.
using WorkGraph = std::vector<Item>;

// An item for each operator, and an external one for each input. Weights are left out.
WorkGraph work_graph_of(const Graph& graph, const std::vector<Block>& blocks);

// `members`, which ascend, as a graph of their own.
WorkGraph excerpt(const WorkGraph& items, std::span<const Position> members);

// Makes one item of all that have the same entry in `new_block_of`. Those with kNoBlock stay as they are.
WorkGraph contracted(const WorkGraph& items, const std::vector<BlockId>& new_block_of,
                     const std::vector<Block>& blocks);

// Whether one of `later` reads one of `earlier`, which ascend.
bool feeds(const WorkGraph& items, const Positions& earlier, const Positions& later);

// For each position from `begin` to `end`, how many earlier items are still needed there: the width of a cut just
// before it. A use more than `reach` positions after an item does not count.
//   x, conv(x), relu(conv), add(relu, x) has the widths 0, 1, 2, 2.
std::vector<uint32_t> cut_widths(const WorkGraph& items, Position begin, Position end, Position reach);

using HashField = uint64_t Block::*;  // &Block::structure_hash or &Block::exact_hash

// A hash of `members`, which ascend, and of their wiring among themselves. It does not depend on their order.
uint64_t group_hash(const WorkGraph& items, std::span<const Position> members, const std::vector<Block>& blocks,
                    HashField field);

}  // namespace mxviz::structure

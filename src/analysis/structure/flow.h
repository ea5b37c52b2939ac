// The working graph of the search for blocks. Its items are operators at first, and blocks as those are found.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/structure/blocks.h"

namespace mxviz::structure {

using Position = uint32_t;  // in a Flow
using Positions = std::vector<Position>;
inline constexpr Position kNowhere = UINT32_MAX;

Positions stretch(Position begin, Position end);

struct Item {
  BlockId block = kNoBlock;  // none for a source: a tensor that comes from outside, and joins no group
  Positions inputs, users;   // each named once; inputs in the order of the ports
  bool escapes = false;      // it is a head, or something outside reads it
  bool learned = false;      // it is a layer, or lies after one; masks and constants are not

  bool is_source() const { return block == kNoBlock; }
  bool is_fork() const { return escapes || users.size() != 1; }
};

// Sources come first. Then each item follows its inputs, and a side chain stands just before its first use, so that
// repeated structure is a repeated stretch.
using Flow = std::vector<Item>;

Flow flow_of(const Graph& graph, const std::vector<Block>& blocks);

// `members`, which ascend, as a flow of their own.
Flow excerpt(const Flow& flow, std::span<const Position> members);

// Makes one item of all that have the same entry in `merged`, which is their new block or kNoBlock.
Flow contracted(const Flow& flow, const std::vector<BlockId>& merged, const std::vector<Block>& blocks);

// Whether one of `later` reads one of `earlier`, which ascend.
bool feeds(const Flow& flow, const Positions& earlier, const Positions& later);

// For each position from `begin` to `end`, how many earlier items are read at or after it. Items that are read more
// than `reach` positions later count only up to their last use within reach.
std::vector<uint32_t> widths(const Flow& flow, Position begin, Position end, Position reach);

inline uint64_t mix(uint64_t seed, uint64_t value) {
  const uint64_t product = (seed ^ (value + 0x9e3779b97f4a7c15 + (seed << 6))) * 0xbf58476d1ce4e5b9;
  return product ^ (product >> 31);
}

// A hash of the members' `key` and their wiring among themselves, whatever their order in the flow.
uint64_t fingerprint(const Flow& flow, std::span<const Position> members, const std::vector<Block>& blocks,
                     uint64_t Block::* key);

}  // namespace mxviz::structure

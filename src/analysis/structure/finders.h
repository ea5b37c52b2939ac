// Each finder looks for one kind of block. The groups that it returns share no item, and merging them makes no cycle.
#pragma once

#include <algorithm>
#include <vector>

#include "analysis/structure/work_graph.h"

namespace mxviz::structure {

inline constexpr Position kMostChildren = 20;  // a block with more is divided further

// The items that are to become one block.
struct Grouping {
  Block::Kind kind;
  std::vector<Positions> instances;  // only one, unless it is a repeat. Positions ascend
};
using Groupings = std::vector<Grouping>;

// What a finder looks at: the inside of one block.
struct Search {
  const Graph& graph;
  const std::vector<Block>& blocks;
  const WorkGraph& items;
  BlockId whole;          // the block that the items are in
  uint32_t model_layers;  // in the whole graph

  // The items from first() to end() can be grouped. Those before are external.
  Position first() const {
    return static_cast<Position>(std::ranges::partition_point(items, &Item::is_external) - items.begin());
  }
  Position end() const { return static_cast<Position>(items.size()); }
  Position count() const { return end() - first(); }

  const Block& block(Position at) const { return blocks[items[at].block]; }

  // Family::unknown for an item that is not a single operator.
  Family family(Position at) const {
    const BlockId id = items[at].block;
    return id < graph.size() ? graph[id].family : Family::unknown;
  }

  // An operator of the item that passes `test`, or null.
  const Node* find_operator(Position at, bool (*test)(const Node&)) const;

  // A small block that was found by its structure needs no blocks inside it.
  bool is_clear_as_it_is() const {
    const Block::Kind kind = blocks[whole].kind;
    const bool is_structural = kind != Block::Kind::root && kind != Block::Kind::scope && kind != Block::Kind::stage;
    return is_structural && count() <= kMostChildren;
  }
};

Groupings find_branches(const Search& search);
Groupings find_steps(const Search& search);
Groupings find_units(const Search& search);  // the innermost ones
Groupings find_layers(const Search& search);
Groupings find_separables(const Search& search);
Groupings find_sequences(const Search& search);
Groupings find_scopes(const Search& search);
Groupings find_stages(const Search& search);
Groupings find_varying_sequences(const Search& search);  // their instances may differ in their attributes
Groupings find_glue(const Search& search);
Groupings find_sections(const Search& search);

}  // namespace mxviz::structure

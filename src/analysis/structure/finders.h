// Each finder looks for one kind of block. The groups that it returns are disjoint, and merging them makes no cycle.
#pragma once

#include <vector>

#include "analysis/structure/flow.h"

namespace mxviz::structure {

inline constexpr Position kMostChildren = 20;  // a block with more is divided further

struct Grouping {
  Block::Kind kind;
  std::vector<Positions> instances;  // only one, unless it is a repeat. Positions ascend
};
using Groupings = std::vector<Grouping>;

struct Search {
  const Graph& graph;
  const std::vector<Block>& blocks;
  const Flow& flow;
  BlockId whole;    // the block that the flow is the inside of
  uint32_t layers;  // in the whole graph

  Position size() const { return static_cast<Position>(flow.size()); }
  Position first() const;  // after the sources
  const Block& block(Position at) const { return blocks[flow[at].block]; }
  // Of an operator; a block has none.
  Family family(Position at) const {
    return flow[at].block < graph.size() ? graph[flow[at].block].family : Family::unknown;
  }
};

Groupings find_branches(const Search& search);
Groupings find_steps(const Search& search);
Groupings find_units(const Search& search);  // the innermost ones
Groupings find_layers(const Search& search);
Groupings find_sequences(const Search& search);
Groupings find_scopes(const Search& search);
Groupings find_varying_sequences(const Search& search);
Groupings find_sections(const Search& search);

}  // namespace mxviz::structure

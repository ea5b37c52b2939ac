// The operators of a graph as a tree of blocks, found by structure and helped by names.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/graph/graph.h"

namespace mxviz::structure {

using BlockId = uint32_t;  // below Graph::size(), a node is its own block
inline constexpr BlockId kNoBlock = UINT32_MAX;

struct Block {
  enum class Kind : uint8_t {
    node,
    layer,     // a short chain: a convolution with its normalisation and activation
    unit,      // paths that part and meet again: a residual unit, an Inception module
    instance,  // one child of a repeat, when no other kind describes it
    sequence,  // a repeat whose instances follow each other
    steps,     // the same, with shared weights: an unrolled loop
    branches,  // a repeat whose instances stand side by side
    scope,     // neighbours whose names share a prefix
    section,   // neighbours between two narrow places, grouped only because they are many
    root,
  };
  Kind kind = Kind::node;
  bool varies = false;            // a repeat whose instances differ in their attributes
  BlockId parent = kNoBlock;      // a variable has none
  std::vector<BlockId> children;  // in data-flow order
  std::string scope;              // the prefix that most of its names share, without the last separator; may be empty
  uint32_t operators = 0;
  uint32_t layers = 0;     // operators of Family::layer
  uint32_t entries = 0;    // edges that come in, apart from weights
  uint64_t outline = 0;    // equal for blocks with the same operators and wiring
  uint64_t signature = 0;  // equal when their attributes agree too

  bool is_repeat() const { return kind == Kind::sequence || kind == Kind::steps || kind == Kind::branches; }
};

// No path leaves a block and comes back, so closing any set of blocks leaves a graph without cycles. The tree is
// shallow, and takes time in proportion to the graph. Subgraphs have trees of their own.
class BlockTree {
 public:
  explicit BlockTree(const Graph& graph);

  BlockId size() const { return static_cast<BlockId>(blocks_.size()); }
  BlockId root() const { return root_; }
  const Block& operator[](BlockId id) const { return blocks_[id]; }

  // The operators of a block, or of its siblings from `first` to `last`, in a data-flow order.
  std::span<const NodeId> nodes(BlockId id) const { return nodes(id, id); }
  std::span<const NodeId> nodes(BlockId first, BlockId last) const;
  bool holds(BlockId id, NodeId node) const;  // a variable is in no block

 private:
  std::vector<Block> blocks_;
  BlockId root_ = kNoBlock;
  std::vector<NodeId> order_;     // every block is one stretch of it
  std::vector<uint32_t> starts_;  // of those stretches, by block
};

}  // namespace mxviz::structure

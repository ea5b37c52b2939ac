// The operators of a graph as a tree of blocks. Blocks are found by their structure; names only help.
// docs/how-folding-works.md follows one model through all steps.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/graph/graph.h"

namespace mxviz::structure {

// Each node is a block too, with its NodeId. The root has the next id, and all other blocks follow.
using BlockId = uint32_t;
inline constexpr BlockId kNoBlock = UINT32_MAX;

struct Block {
  enum class Kind : uint8_t {
    node,
    layer,      // a short chain: a convolution with its normalisation and activation
    unit,       // paths that fork and join again: a residual unit, an Inception module
    separable,  // a depthwise layer and the 1×1 layers that go with it
    instance,   // one child of a repeat, when no other kind describes it
    sequence,   // a repeat whose instances follow each other
    steps,      // the same, with shared weights: an unrolled loop
    branches,   // a repeat whose instances stand side by side
    scope,      // neighbours whose names share a prefix
    stage,      // a plain run between two forks, or at one size of the image
    glue,       // neighbours without weights: reshapes, masks, arithmetic
    section,    // neighbours between two narrow places, grouped only because they are many
    root,
  };

  Kind kind = Kind::node;
  bool varies = false;            // a repeat whose instances differ in their attributes
  bool hides_forks = false;       // layers in it fork or join, and not only within units and repeats
  BlockId parent = kNoBlock;      // the root and the variables have none
  std::vector<BlockId> children;  // in data-flow order
  std::string scope;              // the prefix that most of its names share, without the last separator; may be empty
  uint32_t operators = 0;
  uint32_t layers = 0;  // operators of Family::layer
  uint32_t poolings = 0;
  uint32_t landmarks = 0;       // operators that a reader looks for: detection, losses, loops, unknown ones
  uint32_t exits = 0;           // edges that go out
  uint32_t inputs = 0;          // the operators and inputs of the model that its entries come from
  uint32_t entries = 0;         // edges that come in, apart from weights
  uint64_t structure_hash = 0;  // equal for blocks with the same operators and wiring
  uint64_t exact_hash = 0;      // equal when their attributes agree too

  bool is_repeat() const { return kind == Kind::sequence || kind == Kind::steps || kind == Kind::branches; }
  // Its members are only neighbours, and no building block of the model.
  bool is_loose_group() const { return kind == Kind::scope || kind == Kind::stage || kind == Kind::section; }
};

// No path leaves a block and comes back, so closing any set of blocks leaves a graph without cycles. The tree is
// shallow, and takes time in proportion to the graph. Subgraphs have trees of their own.
class BlockTree {
 public:
  explicit BlockTree(const Graph& graph);

  BlockId size() const { return static_cast<BlockId>(blocks_.size()); }
  BlockId root() const { return root_; }
  const Block& operator[](BlockId id) const { return blocks_[id]; }
  const Block& parent_of(BlockId id) const { return blocks_[blocks_[id].parent]; }

  // The operators of a block, or of the siblings from `first` to `last`, in a data-flow order.
  std::span<const NodeId> nodes(BlockId id) const { return nodes(id, id); }
  std::span<const NodeId> nodes(BlockId first, BlockId last) const;
  bool holds(BlockId id, NodeId node) const;  // a variable is in no block
  std::span<const NodeId> operators_read_by(NodeId node) const;

 private:
  uint32_t end_of(BlockId id) const { return starts_[id] + blocks_[id].operators; }

  std::vector<Block> blocks_;
  BlockId root_;
  std::vector<NodeId> order_;          // all operators; those of one block are next to each other
  std::vector<uint32_t> starts_;       // by block: where its operators start in order_
  std::vector<NodeId> read_;           // the operators that each node reads, node after node
  std::vector<uint32_t> read_starts_;  // by node, and one more
};

}  // namespace mxviz::structure

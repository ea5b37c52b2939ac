// Remembers which blocks are open, and turns that into parts and frames. fold.cpp decides what to open.
#pragma once

#include <cstddef>
#include <vector>

#include "analysis/structure/fold.h"

namespace mxviz::structure {

// An open block shows its children. In an open repeat, the instances stay together in stacks unless they are set apart:
//   with the third of six apart, the parts are [1 2] [3] [4 5 6].
class OpenBlocks {
 public:
  explicit OpenBlocks(const BlockTree& tree);  // only the root is open

  size_t boxes() const { return boxes_; }
  size_t cost_of_opening(BlockId id) const;  // in boxes

  // Each child gets a box.
  void open(BlockId id);
  // The first instance gets a box, and the others stay a stack. That costs one box.
  void set_first_instance_apart(BlockId repeat);
  // Opens the block and those around it, whatever that costs; boxes() does not count it.
  void force_open(BlockId id);
  // The same for the blocks around it. It gets a box of its own, or a frame if it is open.
  void force_into_sight(BlockId id);
  // Only force opens it from now on.
  void keep_closed(BlockId id) { stays_closed_[id] = true; }
  bool stays_closed(BlockId id) const { return stays_closed_[id]; }
  bool is_open(BlockId id) const { return is_open_[id]; }

  // The blocks that could be opened, or opened further, in data-flow order.
  std::vector<BlockId> closed_blocks() const;

  Fold parts_and_frames() const;  // without Fold::part_of

 private:
  // A part that may turn out to be an open block.
  struct Candidate {
    Part part;
    uint32_t position = 0;  // as in Frame
  };

  const Block& block_of(BlockId id) const { return (*tree_)[id]; }
  bool is_stacked(BlockId id) const { return tree_->parent_of(id).is_repeat() && !is_apart_[id]; }
  bool needs_frame(BlockId id) const;
  void push_children(const Block& block, uint32_t frame, std::vector<Candidate>& candidates) const;

  const BlockTree* tree_;  // a pointer, so that a copy can be tried and then kept
  size_t boxes_ = 1;
  std::vector<bool> is_open_;             // by block
  std::vector<bool> is_apart_;            // by block
  std::vector<bool> stays_closed_;        // by block
  std::vector<bool> has_frame_by_force_;  // by block
};

}  // namespace mxviz::structure

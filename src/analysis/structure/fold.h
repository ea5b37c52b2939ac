// Folding: which blocks a picture shows open, and the boxes and frames that follow from that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/structure/blocks.h"

namespace mxviz::structure {

inline constexpr uint32_t kNoPart = UINT32_MAX;
inline constexpr uint32_t kNoFrame = UINT32_MAX;

// One box: an operator, a closed block, or a stack of consecutive instances of a repeat.
struct Part {
  // Siblings in the tree. The box holds BlockTree::nodes(first, last).
  BlockId first = kNoBlock;
  BlockId last = kNoBlock;
  uint32_t count = 1;  // of the siblings from `first` to `last`
  uint32_t frame = kNoFrame;
};

// An open block that is drawn with a border around its parts.
struct Frame {
  BlockId block = kNoBlock;
  uint32_t parent = kNoFrame;  // comes earlier
  uint32_t position = 0;       // from 1 for an instance of a repeat, else 0
};

// Each operator of a graph is in exactly one part. The edges between the parts form no cycle.
struct Fold {
  std::vector<Part> parts;  // in a data-flow order
  std::vector<Frame> frames;
  std::vector<uint32_t> part_of;  // by node; kNoPart for a variable
};

struct FoldOptions {
  size_t boxes = 0;             // blocks are opened, the most useful first, while the parts are no more than this
  std::vector<BlockId> opened;  // opened on top of that, with the blocks around them. A node gets its own box
  bool with_examples = true;    // otherwise only the outline of the model is opened
  std::optional<size_t> rows;   // about the most parts on one path. Parts side by side cost no row
  std::vector<BlockId> closed;  // stay closed, unless something in them is `opened` or `shown`
  std::vector<BlockId> shown;   // each gets a box of its own, or a frame
};

// The most parts on one path.
size_t rows_of(const BlockTree& tree, const std::vector<Part>& parts);

Fold fold(const BlockTree& tree, const FoldOptions& options);

}  // namespace mxviz::structure

#include "analysis/structure/open_blocks.h"

namespace mxviz::structure {

OpenBlocks::OpenBlocks(const BlockTree& tree)
    : tree_(&tree),
      is_open_(tree.size()),
      is_apart_(tree.size()),
      stays_closed_(tree.size()),
      has_frame_by_force_(tree.size()) {
  open(tree.root());
}

size_t OpenBlocks::cost_of_opening(BlockId id) const {
  const std::vector<BlockId>& children = block_of(id).children;
  if (children.empty() || is_apart_[children.back()]) return 0;

  // A block that is open, but not fully, shows its first instance and a stack.
  const size_t boxes_now = is_open_[id] ? 2 : 1;
  return children.size() - boxes_now;
}

void OpenBlocks::open(BlockId id) {
  if (stays_closed_[id]) return;
  boxes_ += cost_of_opening(id);
  is_open_[id] = true;
  for (const BlockId child : block_of(id).children) is_apart_[child] = true;
}

void OpenBlocks::set_first_instance_apart(BlockId repeat) {
  const std::vector<BlockId>& instances = block_of(repeat).children;
  ++boxes_;
  is_open_[repeat] = true;
  is_apart_[instances.front()] = true;
  is_apart_[instances.back()] = instances.size() == 2;  // one instance is no stack
}

void OpenBlocks::force_open(BlockId id) {
  if (block_of(id).is_repeat()) {
    for (const BlockId child : block_of(id).children) is_apart_[child] = true;
  }
  while (block_of(id).parent != kNoBlock && !is_open_[id]) {
    is_open_[id] = block_of(id).kind != Block::Kind::node;
    is_apart_[id] = true;
    id = block_of(id).parent;
  }
}

void OpenBlocks::force_into_sight(BlockId id) {
  has_frame_by_force_[id] = true;
  for (BlockId inner = id; block_of(inner).parent != kNoBlock; inner = block_of(inner).parent) {
    is_apart_[inner] = true;
    is_open_[block_of(inner).parent] = true;
  }
}

std::vector<BlockId> OpenBlocks::closed_blocks() const {
  std::vector<BlockId> closed;
  for (const Part& part : parts_and_frames().parts) {
    const Block& first = block_of(part.first);
    if (part.count > 1) {
      closed.push_back(first.parent);
    } else if (first.kind != Block::Kind::node && !stays_closed_[part.first]) {
      closed.push_back(part.first);
    }
  }
  return closed;
}

Fold OpenBlocks::parts_and_frames() const {
  Fold result;
  std::vector<Candidate> candidates{{.part = {.first = tree_->root(), .last = tree_->root()}}};
  while (!candidates.empty()) {
    const auto [part, position] = candidates.back();
    candidates.pop_back();
    if (part.count > 1 || !is_open_[part.first]) {
      result.parts.push_back(part);
      continue;
    }

    const Block& block = block_of(part.first);
    uint32_t frame = part.frame;
    if (needs_frame(part.first)) {
      frame = static_cast<uint32_t>(result.frames.size());
      result.frames.push_back({.block = part.first, .parent = part.frame, .position = position});
    }
    push_children(block, frame, candidates);
  }
  return result;
}

// The last child first, so that the first is taken off first.
void OpenBlocks::push_children(const Block& block, uint32_t frame, std::vector<Candidate>& candidates) const {
  const std::vector<BlockId>& children = block.children;
  if (children.empty()) return;

  // "2 of 5" would mislead where all five are in sight and differ.
  const bool shows_all_variants = block.varies && is_apart_[children.back()];
  const bool is_numbered = block.is_repeat() && !shows_all_variants;

  auto end = static_cast<uint32_t>(children.size());
  while (end > 0) {
    uint32_t begin = end - 1;
    while (begin > 0 && is_stacked(children[begin]) && is_stacked(children[begin - 1])) --begin;

    const Part part{.first = children[begin], .last = children[end - 1], .count = end - begin, .frame = frame};
    candidates.push_back({.part = part, .position = is_numbered ? end : 0});
    end = begin;
  }
}

bool OpenBlocks::needs_frame(BlockId id) const {
  if (has_frame_by_force_[id]) return true;
  const Block& block = block_of(id);
  if (block.kind == Block::Kind::root || block.kind == Block::Kind::layer || block.is_repeat()) return false;
  if (block.kind == Block::Kind::stage || block.kind == Block::Kind::glue) return false;
  if (block.kind == Block::Kind::scope || block_of(block.parent).is_repeat()) return true;
  if (block.kind == Block::Kind::separable) return true;
  if (block.kind != Block::Kind::unit || block.layers == 0) return false;

  // A unit inside a unit reads better without a frame of its own.
  const Block* around = &block_of(block.parent);
  while (around->is_loose_group()) around = &block_of(around->parent);
  return around->kind != Block::Kind::unit;
}

}  // namespace mxviz::structure

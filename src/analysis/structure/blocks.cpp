#include "analysis/structure/blocks.h"

#include "analysis/structure/passes.h"

namespace mxviz::structure {

BlockTree::BlockTree(const Graph& graph) : blocks_(find_blocks(graph)), root_(graph.size()), starts_(blocks_.size()) {
  std::vector<BlockId> stack{root_};
  while (!stack.empty()) {
    const BlockId id = stack.back();
    stack.pop_back();
    const Block& block = blocks_[id];

    starts_[id] = static_cast<uint32_t>(order_.size());
    if (block.kind == Block::Kind::node) order_.push_back(id);

    for (const BlockId child : block.children) blocks_[child].parent = id;
    stack.insert(stack.end(), block.children.rbegin(), block.children.rend());
  }

  read_starts_.push_back(0);
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (const TensorRef input : graph[id].inputs) {
      if (input.present() && !graph[input.node].is_variable()) read_.push_back(input.node);
    }
    read_starts_.push_back(static_cast<uint32_t>(read_.size()));
  }
}

std::span<const NodeId> BlockTree::operators_read_by(NodeId node) const {
  return std::span(read_).subspan(read_starts_[node], read_starts_[node + 1] - read_starts_[node]);
}

std::span<const NodeId> BlockTree::nodes(BlockId first, BlockId last) const {
  return std::span(order_).subspan(starts_[first], end_of(last) - starts_[first]);
}

bool BlockTree::holds(BlockId id, NodeId node) const {
  const bool is_variable = blocks_[node].operators == 0;
  if (is_variable) return false;
  return starts_[id] <= starts_[node] && starts_[node] < end_of(id);
}

}  // namespace mxviz::structure

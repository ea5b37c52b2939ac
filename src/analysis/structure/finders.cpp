#include "analysis/structure/finders.h"

namespace mxviz::structure {

const Node* Search::find_operator(Position at, bool (*test)(const Node&)) const {
  std::vector<BlockId> stack{items[at].block};
  while (!stack.empty()) {
    const BlockId id = stack.back();
    stack.pop_back();
    if (id < graph.size() && test(graph[id])) return &graph[id];
    stack.insert(stack.end(), blocks[id].children.begin(), blocks[id].children.end());
  }
  return nullptr;
}

}  // namespace mxviz::structure

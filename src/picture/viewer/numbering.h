// The page numbers the nodes of all its graphs in one sequence, and their tensors in another.
#pragma once

#include <cstddef>
#include <vector>

#include "picture/views/levels.h"

namespace mxviz::viewer {

// The numbers of one graph.
class Numbering {
 public:
  Numbering(const Graph& graph, size_t first_node, size_t first_tensor)
      : graph_(&graph), first_node_(first_node), first_tensor_(first_tensor) {}

  size_t of(NodeId id) const { return first_node_ + id; }
  size_t of(TensorRef tensor) const { return first_tensor_ + graph_->tensor_index(tensor); }

  template <typename Id>
  std::vector<size_t> of(const std::vector<Id>& ids) const {
    std::vector<size_t> numbers;
    numbers.reserve(ids.size());
    for (const Id id : ids) numbers.push_back(of(id));
    return numbers;
  }

 private:
  const Graph* graph_;
  size_t first_node_;
  size_t first_tensor_;
};

// By subject.
using Numberings = std::vector<Numbering>;

inline Numberings numberings_of(const views::Levels& levels) {
  Numberings numberings;
  size_t nodes = 0;
  size_t tensors = 0;
  for (const views::Subject& subject : levels.subjects) {
    numberings.emplace_back(subject.graph(), nodes, tensors);
    nodes += subject.graph().size();
    tensors += subject.graph().tensor_count();
  }
  return numberings;
}

}  // namespace mxviz::viewer

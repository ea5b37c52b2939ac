// Finds the tensors of one name. A few searches cost one pass each, and thousands cost little more than one sort.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "base/graph/graph.h"

namespace mxviz::names {

class NameTable {
 public:
  // Both refer to the names in `graph`, which must outlive the table.
  static NameTable of_tensors(const Graph& graph);
  static NameTable of_nodes(const Graph& graph);  // a node stands here as its first output

  std::vector<TensorRef> find(std::string_view name);  // in listing order

 private:
  struct Row {
    std::string_view name;
    TensorRef tensor;
  };

  std::vector<Row> rows_;
  size_t searches_ = 0;
};

}  // namespace mxviz::names

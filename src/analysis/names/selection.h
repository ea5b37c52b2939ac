#pragma once

#include <string>
#include <vector>

#include "base/graph/graph.h"
#include "ops/mxnet_ops/registry.h"

namespace mxviz::names {

struct Selection {
  std::vector<std::string> patterns;  // names or globs; none for all
  std::vector<std::string> ops;       // names or aliases; none for all
  bool hidden = false;                // whether a hidden output may be named
};

// The tensors that match some pattern and some operator, hidden ones included, in listing order. Throws Failure for a
// pattern or an operator that matches nothing.
std::vector<TensorRef> select(const Graph& graph, const Selection& selection, const mxnet_ops::Registry& operators);

}  // namespace mxviz::names

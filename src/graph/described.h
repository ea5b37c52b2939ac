#pragma once

#include <fmt/format.h>

#include <string>

#include "graph/graph.h"

namespace mxviz {

// A node as messages name it: "node 'lrn0' (LRN)", "variable 'data'".
inline std::string described(const Node& node) {
  return node.is_variable() ? fmt::format("variable '{}'", node.name)
                            : fmt::format("node '{}' ({})", node.name, node.op);
}

}  // namespace mxviz

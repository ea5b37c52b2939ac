#pragma once

#include <fmt/format.h>

#include <string>

#include "base/graph/graph.h"

namespace mxviz {

// A node as messages name it: "node 'lrn0' (LRN)", "variable 'data'". Any number of messages may name one node, so
// a name far beyond any real one is cut.
inline std::string described(const Node& node) {
  return node.is_variable() ? fmt::format("variable '{:.500}'", node.name)
                            : fmt::format("node '{:.500}' ({:.500})", node.name, node.op);
}

}  // namespace mxviz

// Phrases that many findings share.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "graph/graph.h"

namespace mxviz::model {

std::string counted(size_t count, std::string_view noun);  // "1 array", "2 arrays"
// "'a', 'b' and 'c'", or past `most`, "'a', 'b' and 7 more".
std::string listed(std::span<const std::string> names, size_t most = 6);
std::string described(const Node& node);  // "node 'lrn0' (LRN)", "variable 'data'"

}  // namespace mxviz::model

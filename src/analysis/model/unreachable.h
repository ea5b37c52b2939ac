// Lets a head name a tensor that no head of the file needs.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "formats/mxnet/symbol.h"

namespace mxviz::model {

// The names of the unreachable nodes that `heads` ask for. A head that the graph already has asks for none.
std::set<std::string> unreachable_nodes_named(const std::vector<std::string>& heads, const mxnet::Symbol& symbol);

}  // namespace mxviz::model

#pragma once

#include <string>
#include <vector>

#include "analysis/structure/blocks.h"
#include "picture/views/subject.h"

namespace mxviz::views {

// The operators called `name` and the outermost blocks whose scope ends in it, as pictures leave prefixes out. Failing
// those, the operators that have it among the parts of their names.
std::vector<structure::BlockId> blocks_named(const Graph& graph, const structure::BlockTree& tree,
                                             const std::string& name);

// Whether a subgraph of `node`, at any depth, has a node that `name` could mean or lie around.
bool holds_name(const Node& node, const std::string& name);

// Throws Failure, with the nearest name.
[[noreturn]] void refuse_block_name(const Graph& graph, const structure::BlockTree& tree, const std::string& name);

// The blocks that `names` mean, the operators whose bodies hold them, and the nodes with errors.
std::vector<structure::BlockId> blocks_to_open(const Subject& subject, const structure::BlockTree& tree,
                                               const std::vector<std::string>& names, bool must_exist);

}  // namespace mxviz::views

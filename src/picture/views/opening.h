// Finds the blocks that a user asks to open by name, and those that must be open anyway.
#pragma once

#include <string>
#include <vector>

#include "analysis/structure/blocks.h"
#include "picture/views/subject.h"

namespace mxviz::views {

// The operators called `name`, and the outermost blocks whose scope ends in it: pictures leave prefixes out, so "unit2"
// means stage1_unit2 and stage2_unit2. If there are none, the operators that have it among the parts of their names.
std::vector<structure::BlockId> blocks_named(const Graph& graph, const structure::BlockTree& tree,
                                             const std::string& name);

// Throws Failure, and suggests the nearest name.
[[noreturn]] void refuse_block_name(const Graph& graph, const structure::BlockTree& tree, const std::string& name);

// By node: the operators that any of `words` means. A word is a type, as the file or a box spells it, or else a name.
std::vector<bool> operators_meant(const Graph& graph, const std::vector<std::string>& words);

// Throws Failure if `word` means no operator of the graph or of its bodies.
void require_operators_meant(const Graph& graph, const std::string& word);

// The blocks that `names` mean, the operators whose bodies hold them, and the nodes with errors.
// With `must_exist`, throws Failure for a name that means nothing.
std::vector<structure::BlockId> blocks_to_open(const Subject& subject, const structure::BlockTree& tree,
                                               const std::vector<std::string>& names, bool must_exist);

}  // namespace mxviz::views

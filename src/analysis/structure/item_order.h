// Puts a work graph in an order that depends on its structure, and not on how its file lists the nodes.
#pragma once

#include <vector>

#include "analysis/structure/work_graph.h"

namespace mxviz::structure {

// External items come first. Then each item follows its inputs, and a side chain stands just before its first use:
//   conv1 relu conv2 shortcut add, conv1 relu conv2 shortcut add
// So structure that repeats is a stretch of the order that repeats. Also drops repeated inputs, and lists the users.
WorkGraph in_standard_order(WorkGraph items, const std::vector<Block>& blocks);

// Sets Item::users from Item::inputs.
void list_users(WorkGraph& items);

}  // namespace mxviz::structure

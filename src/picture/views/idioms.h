// The usual names of well-known blocks. They follow from operators, attributes, shapes and wiring, and never from the
// model's names or from labels.
#pragma once

#include <span>
#include <string>

#include "analysis/structure/blocks.h"
#include "picture/views/subject.h"

namespace mxviz::views {

// "bottleneck", "attention, 12 heads"; empty for a block that is none of those known.
std::string unit_idiom(const Subject& subject, const structure::BlockTree& tree, structure::BlockId id);

// Whether the block is a residual unit with a layer on its shortcut.
bool has_projection(const Subject& subject, const structure::BlockTree& tree, structure::BlockId id);

// "LSTM step", "2-layer GRU step", or just "step".
std::string step_idiom(const Graph& graph, std::span<const NodeId> nodes);

// Where the paths of a unit join: its last operator, apart from an activation or a normalisation after that.
NodeId join_of(const Graph& graph, std::span<const NodeId> nodes);

}  // namespace mxviz::views

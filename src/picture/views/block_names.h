// What a picture calls a block: by the model's own names, and by what kind of block it is.
#pragma once

#include <string>
#include <string_view>

#include "analysis/structure/blocks.h"
#include "picture/views/subject.h"

namespace mxviz::views {

// Whether the block's scope says more than that of the block around it.
bool has_own_scope(const structure::BlockTree& tree, structure::BlockId id);

// The name of the siblings from `first` to `last`, within `scope`: "unit2 … unit6" by their scopes where those tell
// them apart, and otherwise "conv3 … conv7" by their first and last layers.
std::string siblings_name(const Graph& graph, const structure::BlockTree& tree, structure::BlockId first,
                          structure::BlockId last, std::string_view scope);

// "bottleneck", "LSTM step". Empty for a block that has no usual name, and for a repeat.
std::string idiom_of(const Subject& subject, const structure::BlockTree& tree, structure::BlockId id);

}  // namespace mxviz::views

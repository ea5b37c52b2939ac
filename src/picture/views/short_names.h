// How a picture shortens names: by the prefix that it shows already, and by the middle of what is far too long.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "analysis/structure/blocks.h"
#include "picture/scene/scene.h"

namespace mxviz::views {

// Cuts the middle out of text that is longer than any real name. A scene may hold a name once for each edge, so a huge
// one would take much memory.
std::string abridged(std::string_view text);

// Abridged, and without what it shares with `scope`: "unit2_conv" for stage1_unit2_conv in stage1 or stage1_unit1.
std::string short_name(std::string_view name, std::string_view scope);

// Whether `nodes`, and their scopes, can still be told apart by their short names.
// In the scope "pre", pre_fc1 and fc1 cannot.
bool stay_distinct(const Graph& graph, std::span<const NodeId> nodes, std::string_view scope);

// The prefix to leave out of names inside a block, when `scope` is left out around it. It is the block's own scope, if
// that says more and keeps the names distinct.
std::string_view scope_inside(const Graph& graph, const structure::BlockTree& tree, structure::BlockId id,
                              std::string_view scope);

// Says above the picture that names are shown without `scope`, unless that is empty.
void remark_on_prefix(Scene& scene, std::string_view scope);

}  // namespace mxviz::views

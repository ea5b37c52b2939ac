// How a picture shortens names: by the prefix that it shows already, and by the middle of what is absurdly long.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "analysis/structure/blocks.h"
#include "picture/scene/scene.h"

namespace mxviz::views {

// For text that a scene may hold once for each edge, so that a long name cannot multiply.
std::string abridged(std::string_view text);

// Abridged, and without what it shares with `scope`.
std::string short_name(std::string_view name, std::string_view scope);

// Whether `nodes`, and their scopes, can still be told apart by their short names. Not so pre_fc1 and fc1 in "pre".
bool stay_distinct(const Graph& graph, std::span<const NodeId> nodes, std::string_view scope);

// The prefix that names are shown without inside a block, when `scope` is that outside it.
std::string_view scope_inside(const Graph& graph, const structure::BlockTree& tree, structure::BlockId id,
                              std::string_view scope);

// Says so above the picture, if there is a prefix that no frame shows.
void remark_on_prefix(Scene& scene, std::string_view scope);

}  // namespace mxviz::views

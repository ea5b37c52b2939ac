// What names say about blocks. Front ends join the names of nested blocks with `_`, `/` or `.`.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "base/graph/graph.h"

namespace mxviz::structure {

inline constexpr std::string_view kSeparators = "_/.";

// Without the `_fwd` that Gluon adds to the name of a layer for its one operator.
std::string_view layer_name(std::string_view name);

// The node's name without its own last part: "stage1_unit2" for stage1_unit2_conv1, and nothing for _plus23.
std::string_view scope_of(const Node& node);

// Whether `name` is `scope` or lies in it.
bool is_within(std::string_view name, std::string_view scope);

// The longest scope that both lie in.
std::string_view common_scope(std::string_view name, std::string_view other);

// `scope` up to the end of the first part after `length`. Empty when there is none.
std::string_view one_part_more(std::string_view scope, size_t length);

struct Vote {
  std::string_view scope;
  size_t weight = 1;
};

// The longest scope that holds most of the votes that name any.
std::string_view prevailing_scope(std::span<const Vote> votes);

}  // namespace mxviz::structure

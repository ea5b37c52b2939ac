// What names say about blocks. Front ends join the names of nested blocks with `_`, `/` or `.`, so stage1_unit2_conv1
// has three parts, and lies in the scopes "stage1_unit2", "stage1" and "".
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "base/graph/graph.h"

namespace mxviz::structure {

inline constexpr std::string_view kSeparators = "_/.";

inline bool is_separator(char letter) { return kSeparators.find(letter) != std::string_view::npos; }

// Without the `_fwd` that Gluon adds to the name of a layer for its one operator.
std::string_view layer_name(std::string_view name);

// The node's name without its own last part: "stage1_unit2" for stage1_unit2_conv1, and nothing for _plus23.
std::string_view scope_of(const Node& node);

// Whether `name` is `scope` or lies in it. stage1_conv lies in stage1, but stage10 does not.
bool is_within(std::string_view name, std::string_view scope);

// The longest scope that both lie in.
std::string_view common_scope(std::string_view name, std::string_view other);

// The first `length` bytes of `scope` and the part after them: "net_stage1" for net_stage1_unit2 and 3.
// Empty when no part follows.
std::string_view one_part_more(std::string_view scope, size_t length);

struct Vote {
  std::string_view scope;
  size_t weight = 1;
};

// The longest scope that holds four fifths of the votes. Votes with an empty scope do not count.
std::string_view majority_scope(std::span<const Vote> votes);

}  // namespace mxviz::structure

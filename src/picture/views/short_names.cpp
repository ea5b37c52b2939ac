#include "picture/views/short_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "analysis/structure/names.h"

namespace mxviz::views {
namespace {

// A name that is all prefix stays whole. A bare number keeps the word before it: conv_2 of net_conv_2, and not 2.
std::string_view without_shared_prefix(std::string_view name, std::string_view scope) {
  const size_t shared = structure::common_scope(name, scope).size();
  const size_t with_separator = shared + 1;
  if (shared == 0 || name.size() <= with_separator) return name;
  const std::string_view rest = name.substr(with_separator);
  if (rest.find_first_not_of("0123456789") != std::string_view::npos) return rest;
  return name.substr(name.find_last_of(structure::kSeparators, shared - 1) + 1);
}

// The first place from `at` on that is not inside a UTF-8 character.
size_t next_character_start(std::string_view text, size_t at) {
  const auto is_continuation = [](unsigned char byte) { return (byte & 0xc0) == 0x80; };
  while (at < text.size() && is_continuation(text[at])) ++at;
  return at;
}

}  // namespace

std::string abridged(std::string_view text) {
  constexpr size_t kBytesAtEachEnd = 200;
  constexpr size_t kMostBytes = 2 * kBytesAtEachEnd;
  if (text.size() <= kMostBytes) return std::string(text);

  // Text that is not UTF-8 may have no next character.
  const size_t head_end = std::min(next_character_start(text, kBytesAtEachEnd), kMostBytes);
  const size_t tail_begin = next_character_start(text, text.size() - kBytesAtEachEnd);
  return fmt::format("{}…{}", text.substr(0, head_end), text.substr(tail_begin));
}

std::string short_name(std::string_view name, std::string_view scope) {
  return abridged(without_shared_prefix(name, scope));
}

bool stay_distinct(const Graph& graph, std::span<const NodeId> nodes, std::string_view scope) {
  std::unordered_map<std::string_view, std::string_view> whole_name_of;  // by short name
  for (const NodeId id : nodes) {
    const Node& node = graph[id];
    for (const std::string_view whole : {std::string_view(node.name), structure::scope_of(node)}) {
      const auto entry = whole_name_of.try_emplace(without_shared_prefix(whole, scope), whole).first;
      if (entry->second != whole) return false;
    }
  }
  return true;
}

std::string_view scope_inside(const Graph& graph, const structure::BlockTree& tree, structure::BlockId id,
                              std::string_view scope) {
  const std::string_view own_scope = tree[id].scope;
  const bool says_more = !structure::is_within(scope, own_scope);
  return says_more && stay_distinct(graph, tree.nodes(id), own_scope) ? own_scope : scope;
}

void remark_on_prefix(Scene& scene, std::string_view scope) {
  if (scope.empty()) return;
  scene.remarks.push_back({.text = fmt::format("Names are shown without the prefix {}", scope), .mark = Mark::muted});
}

}  // namespace mxviz::views

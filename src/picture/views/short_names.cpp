#include "picture/views/short_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "analysis/structure/names.h"

namespace mxviz::views {
namespace {

std::string_view without_shared(std::string_view name, std::string_view scope) {
  const size_t shared = structure::common_scope(name, scope).size();
  return shared > 0 && name.size() > shared + 1 ? name.substr(shared + 1) : name;
}

}  // namespace

std::string abridged(std::string_view text) {
  constexpr size_t kBytesAtEachEnd = 200;
  if (text.size() <= 2 * kBytesAtEachEnd) return std::string(text);
  const auto character_at = [&](size_t at) {
    while (at < text.size() && (static_cast<unsigned char>(text[at]) & 0xc0) == 0x80) ++at;
    return at;
  };
  const size_t head = std::min(character_at(kBytesAtEachEnd), 2 * kBytesAtEachEnd);  // it may not be UTF-8
  return fmt::format("{}…{}", text.substr(0, head), text.substr(character_at(text.size() - kBytesAtEachEnd)));
}

std::string short_name(std::string_view name, std::string_view scope) { return abridged(without_shared(name, scope)); }

bool stay_distinct(const Graph& graph, std::span<const NodeId> nodes, std::string_view scope) {
  std::unordered_map<std::string_view, std::string_view> whole_of;
  const auto is_distinct = [&](std::string_view whole) {
    return whole_of.try_emplace(without_shared(whole, scope), whole).first->second == whole;
  };
  return std::ranges::all_of(
      nodes, [&](NodeId id) { return is_distinct(graph[id].name) && is_distinct(structure::scope_of(graph[id])); });
}

std::string_view scope_inside(const Graph& graph, const structure::BlockTree& tree, structure::BlockId id,
                              std::string_view scope) {
  const std::string_view own = tree[id].scope;
  return !structure::is_within(scope, own) && stay_distinct(graph, tree.nodes(id), own) ? own : scope;
}

void remark_on_prefix(Scene& scene, std::string_view scope) {
  if (scope.empty()) return;
  scene.remarks.push_back({.text = fmt::format("Names are shown without the prefix {}", scope), .mark = Mark::muted});
}

}  // namespace mxviz::views

#include "picture/views/block_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "analysis/structure/names.h"
#include "picture/views/idioms.h"
#include "picture/views/short_names.h"

namespace mxviz::views {
namespace {

using structure::Block;
using structure::BlockId;
using structure::BlockTree;

// "stage1_unit2 … unit6": the second name leaves out what it shares with the first.
std::string name_range(std::string_view first, std::string_view last, std::string_view scope) {
  if (first == last) return short_name(first, scope);
  const std::string from = short_name(structure::layer_name(first), scope);
  const std::string to = short_name(structure::layer_name(last), first);
  return fmt::format("{} … {}", from, to);
}

bool are_named_by_scopes(const BlockTree& tree, BlockId first, BlockId last, std::string_view shown_scope) {
  if (tree[first].kind == Block::Kind::node) return false;
  const auto is_shown_already = [&](BlockId id) { return structure::is_within(shown_scope, tree[id].scope); };
  if (is_shown_already(first) || is_shown_already(last)) return false;
  return first == last ? has_own_scope(tree, first) : tree[first].scope != tree[last].scope;
}

}  // namespace

bool has_own_scope(const BlockTree& tree, BlockId id) {
  return !structure::is_within(tree.parent_of(id).scope, tree[id].scope);
}

std::string siblings_name(const Graph& graph, const BlockTree& tree, BlockId first, BlockId last,
                          std::string_view scope) {
  if (are_named_by_scopes(tree, first, last, scope)) return name_range(tree[first].scope, tree[last].scope, scope);

  const bool both_have_layers = tree[first].layers > 0 && tree[last].layers > 0;
  const auto can_give_name = [&](NodeId id) { return !both_have_layers || graph[id].family == Family::layer; };
  const std::span<const NodeId> nodes = tree.nodes(first, last);
  const NodeId first_node = *std::ranges::find_if(nodes, can_give_name);
  const NodeId last_node = *std::ranges::find_if(nodes.rbegin(), nodes.rend(), can_give_name);
  return name_range(graph[first_node].name, graph[last_node].name, scope);
}

std::string idiom_of(const Subject& subject, const BlockTree& tree, BlockId id) {
  if (tree.parent_of(id).kind == Block::Kind::steps) return step_idiom(subject.graph(), tree.nodes(id));
  return unit_idiom(subject, tree, id);
}

}  // namespace mxviz::views

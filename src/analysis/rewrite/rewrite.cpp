#include "analysis/rewrite/rewrite.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analysis/rewrite/pass.h"

namespace mxviz {
namespace {

// One finding for all nodes of an operator that have the same remark.
Findings gather(const Rewriting& rewriting, const std::vector<NodeId>& kept, const Graph& original) {
  Findings findings;
  std::map<std::tuple<Severity, std::string, std::string>, size_t> places;
  std::set<std::pair<size_t, NodeId>> listed;
  for (const Rewriting::Remark& remark : rewriting.remarks) {
    if (!std::ranges::binary_search(kept, remark.value.node)) continue;
    const Node& node = original[remark.original];
    const auto [place, is_new] = places.try_emplace({remark.severity, node.op, remark.message}, findings.size());
    if (is_new) findings.push_back({.severity = remark.severity, .place = {.pointer = node.pointer}});
    if (!listed.emplace(place->second, remark.original).second) continue;
    findings[place->second].nodes.push_back(node.name);
    findings[place->second].node_ids.push_back(node.origins.empty() ? remark.original : node.origins.front());
  }
  for (const auto& [key, place] : places) {
    const auto& [severity, op, message] = key;
    Finding& finding = findings[place];
    const size_t others = finding.nodes.size() - 1;
    const bool blocks = severity == Severity::error;
    finding.code = blocks ? "export-blocked" : "export-caveat";
    finding.message = fmt::format("{}'{}' ({}){}: {}", blocks ? "cannot export " : "", finding.nodes.front(), op,
                                  others == 0 ? "" : fmt::format(" and {} more", others), message);
  }
  return findings;
}

}  // namespace

Analysis rewrite(const Analysis& original, const RewriteRule& rule) {
  const Graph& graph = original.graph;
  const std::vector<bool> labels = feeds_only_labels(graph);
  Rewriting rewriting{.rule = rule, .draft = Draft(original.facts)};
  Pass pass(rewriting, graph, original.facts);

  // The inputs come first, so that any node can read a size from them.
  std::map<NodeId, Role> roles;
  Values roots;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Role role = original.roles[id];
    if (role != Role::input && role != Role::label) continue;
    const Value value = pass.add_variable(id, false);
    roles[value.node] = role;
    if (role == Role::label || labels[id]) continue;
    rewriting.sizes.notice(value, pass.shape(value));
    roots.push_back(value);
  }
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Role role = original.roles[id];
    if (role == Role::operation) pass.rewrite_node(id);
    if (role == Role::parameter || role == Role::auxiliary) roles[pass.add_variable(id, true).node] = role;
  }

  Values heads;
  std::set<Value> taken;
  for (const TensorRef head : graph.heads) {
    heads.push_back(pass.named_head(head, taken.contains(pass.value_of(head))));
    taken.insert(heads.back());
  }
  roots.insert(roots.end(), heads.begin(), heads.end());
  const std::vector<NodeId> kept = rewriting.draft.needed_by(roots);
  Analysis result = rewriting.draft.finish(kept, heads);
  for (NodeId id = 0; id < kept.size(); ++id) {
    if (const auto role = roles.find(kept[id]); role != roles.end()) result.roles[id] = role->second;
  }
  result.findings = gather(rewriting, kept, graph);
  return result;
}

}  // namespace mxviz

#include "picture/views/opening.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/structure/names.h"
#include "base/diag/nearest.h"
#include "base/diag/phrases.h"

namespace mxviz::views {
namespace {

using structure::BlockId;

bool is_separator(char letter) { return structure::kSeparators.find(letter) != std::string_view::npos; }

bool ends_in(std::string_view whole, std::string_view name) {
  return whole.ends_with(name) && (whole.size() == name.size() || is_separator(whole[whole.size() - name.size() - 1]));
}

// Whether `name` is some whole parts of `whole`.
bool mentions(std::string_view whole, std::string_view name) {
  for (size_t at = whole.find(name); at != std::string_view::npos; at = whole.find(name, at + 1)) {
    if ((at == 0 || is_separator(whole[at - 1])) && structure::is_within(whole.substr(at), name)) return true;
  }
  return false;
}

template <typename Test>
std::vector<BlockId> operators_where(const Graph& graph, Test test) {
  std::vector<BlockId> found;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!graph[id].is_variable() && test(graph[id].name)) found.push_back(id);
  }
  return found;
}

}  // namespace

std::vector<BlockId> blocks_named(const Graph& graph, const structure::BlockTree& tree, const std::string& name) {
  if (name.empty()) return {};
  std::vector<BlockId> found = operators_where(graph, [&](const std::string& whole) { return whole == name; });
  for (BlockId id = tree.root(); id < tree.size(); ++id) {
    const bool is_outermost = id == tree.root() || tree[tree[id].parent].scope != tree[id].scope;
    if (is_outermost && ends_in(tree[id].scope, name)) found.push_back(id);
  }
  if (found.empty()) found = operators_where(graph, [&](const std::string& whole) { return mentions(whole, name); });
  return found;
}

bool holds_name(const Node& node, const std::string& name) {
  std::vector<const Node*> owners{&node};
  while (!owners.empty() && !name.empty()) {
    const Node& owner = *owners.back();
    owners.pop_back();
    for (const Subgraph& body : owner.subgraphs) {
      for (NodeId id = 0; id < body.graph->size(); ++id) {
        const Node& inner = (*body.graph)[id];
        if (!inner.is_variable() && mentions(inner.name, name)) return true;
        if (!inner.subgraphs.empty()) owners.push_back(&inner);
      }
    }
  }
  return false;
}

void refuse_block_name(const Graph& graph, const structure::BlockTree& tree, const std::string& name) {
  std::set<std::string> known;
  for (BlockId id = 0; id < tree.size(); ++id) {
    if (id < graph.size() && graph[id].is_variable()) continue;
    const std::string& whole = id < graph.size() ? graph[id].name : tree[id].scope;
    known.insert(whole);
    known.insert(whole.substr(whole.find_last_of(structure::kSeparators) + 1));
  }
  known.erase("");
  const std::optional<std::string> nearest = nearest_name(name, std::vector(known.begin(), known.end()));
  throw Failure(Failure::Kind::model,
                Finding{.code = "unknown-block",
                        .message = fmt::format("no block or operator is named '{}'", name),
                        .help = nearest ? did_you_mean(*nearest)
                                        : "give a name that the picture shows on a block, or the name of an operator"});
}

std::vector<BlockId> blocks_to_open(const Subject& subject, const structure::BlockTree& tree,
                                    const std::vector<std::string>& names, bool must_exist) {
  const Graph& graph = subject.graph();
  std::vector<BlockId> opened;
  for (const std::string& name : names) {
    std::vector<BlockId> found = blocks_named(graph, tree, name);
    for (NodeId id = 0; found.empty() && id < graph.size(); ++id) {
      if (holds_name(graph[id], name)) found.push_back(id);
    }
    if (found.empty() && must_exist) refuse_block_name(graph, tree, name);
    opened.insert(opened.end(), found.begin(), found.end());
  }
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (subject.has_error(id)) opened.push_back(id);
  }
  return opened;
}

}  // namespace mxviz::views

#include "picture/views/opening.h"

#include <fmt/format.h>

#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "analysis/structure/names.h"
#include "base/diag/nearest.h"
#include "base/diag/phrases.h"
#include "picture/views/node_labels.h"

namespace mxviz::views {
namespace {

using structure::BlockId;
using structure::BlockTree;

bool starts_a_part(std::string_view whole, size_t at) { return at == 0 || structure::is_separator(whole[at - 1]); }

// stage1_unit2 ends in "unit2", but not in "t2".
bool ends_in_parts(std::string_view whole, std::string_view name) {
  return whole.ends_with(name) && starts_a_part(whole, whole.size() - name.size());
}

// stage1_unit2_conv has "unit2", but not "unit".
bool has_parts(std::string_view whole, std::string_view name) {
  for (size_t at = whole.find(name); at != std::string_view::npos; at = whole.find(name, at + 1)) {
    if (starts_a_part(whole, at) && structure::is_within(whole.substr(at), name)) return true;
  }
  return false;
}

template <typename Test>
std::vector<BlockId> operators_by_name(const Graph& graph, Test accepts) {
  std::vector<BlockId> found;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!graph[id].is_variable() && accepts(graph[id].name)) found.push_back(id);
  }
  return found;
}

// Whether a subgraph of `node`, at any depth, has an operator with `name` among the parts of its name.
bool has_name_in_body(const Node& node, std::string_view name) {
  std::vector<const Node*> owners{&node};
  while (!owners.empty()) {
    const Node& owner = *owners.back();
    owners.pop_back();
    for (const Subgraph& body : owner.subgraphs) {
      for (NodeId id = 0; id < body.graph->size(); ++id) {
        const Node& inner = (*body.graph)[id];
        if (!inner.is_variable() && has_parts(inner.name, name)) return true;
        if (!inner.subgraphs.empty()) owners.push_back(&inner);
      }
    }
  }
  return false;
}

// The blocks that `name` means, or else the first operator whose body has it.
std::vector<BlockId> blocks_or_owner_named(const Graph& graph, const BlockTree& tree, const std::string& name) {
  std::vector<BlockId> blocks = blocks_named(graph, tree, name);
  if (!blocks.empty() || name.empty()) return blocks;

  for (NodeId id = 0; id < graph.size(); ++id) {
    if (has_name_in_body(graph[id], name)) return {id};
  }
  return {};
}

// The names of all operators and blocks, and the last part of each.
std::vector<std::string> names_to_suggest(const Graph& graph, const BlockTree& tree) {
  std::set<std::string> names;
  for (BlockId id = 0; id < tree.size(); ++id) {
    const bool is_node = id < graph.size();
    if (is_node && graph[id].is_variable()) continue;
    const std::string& whole = is_node ? graph[id].name : tree[id].scope;
    names.insert(whole);
    names.insert(whole.substr(whole.find_last_of(structure::kSeparators) + 1));
  }
  names.erase("");
  return {names.begin(), names.end()};
}

std::vector<BlockId> operators_meant_by(const Graph& graph, const std::string& word) {
  if (word.empty()) return {};
  std::vector<BlockId> found = operators_by_name(graph, [&](std::string_view whole) { return whole == word; });
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (!node.is_variable() && (node.op == word || title_of(node) == word)) found.push_back(id);
  }
  if (!found.empty()) return found;
  return operators_by_name(graph, [&](std::string_view whole) { return has_parts(whole, word); });
}

[[noreturn]] void refuse_name(std::string message, const std::optional<std::string>& nearest, const char* advice) {
  throw Failure(Failure::Kind::model, Finding{.code = "unknown-block",
                                              .message = std::move(message),
                                              .help = nearest ? did_you_mean(*nearest) : advice});
}

}  // namespace

std::vector<bool> operators_meant(const Graph& graph, const std::vector<std::string>& words) {
  std::vector<bool> is_meant(graph.size());
  for (const std::string& word : words) {
    for (const NodeId id : operators_meant_by(graph, word)) is_meant[id] = true;
  }
  return is_meant;
}

void require_operators_meant(const Graph& graph, const std::string& word) {
  std::vector<const Graph*> graphs{&graph};
  std::set<std::string> types;
  while (!graphs.empty()) {
    const Graph& next = *graphs.back();
    graphs.pop_back();
    if (!operators_meant_by(next, word).empty()) return;
    for (NodeId id = 0; id < next.size(); ++id) {
      if (!next[id].is_variable()) types.insert({next[id].op, title_of(next[id])});
      for (const Subgraph& body : next[id].subgraphs) graphs.push_back(body.graph.get());
    }
  }

  std::vector<std::string> candidates = names_to_suggest(graph, BlockTree(graph));
  candidates.insert(candidates.begin(), types.begin(), types.end());
  refuse_name(fmt::format("no operator has the name or the type '{}'", word), nearest_name(word, candidates),
              "give a name or a title that the picture shows on a box");
}

std::vector<BlockId> blocks_named(const Graph& graph, const BlockTree& tree, const std::string& name) {
  if (name.empty()) return {};

  std::vector<BlockId> found = operators_by_name(graph, [&](std::string_view whole) { return whole == name; });
  for (BlockId id = tree.root(); id < tree.size(); ++id) {
    const bool is_outermost = id == tree.root() || tree.parent_of(id).scope != tree[id].scope;
    if (is_outermost && ends_in_parts(tree[id].scope, name)) found.push_back(id);
  }
  if (!found.empty()) return found;

  return operators_by_name(graph, [&](std::string_view whole) { return has_parts(whole, name); });
}

void refuse_block_name(const Graph& graph, const BlockTree& tree, const std::string& name) {
  refuse_name(fmt::format("no block or operator is named '{}'", name),
              nearest_name(name, names_to_suggest(graph, tree)),
              "give a name that the picture shows on a block, or the name of an operator");
}

std::vector<BlockId> blocks_to_open(const Subject& subject, const BlockTree& tree,
                                    const std::vector<std::string>& names, bool must_exist) {
  const Graph& graph = subject.graph();
  std::vector<BlockId> opened;
  for (const std::string& name : names) {
    const std::vector<BlockId> found = blocks_or_owner_named(graph, tree, name);
    if (found.empty() && must_exist) refuse_block_name(graph, tree, name);
    opened.insert(opened.end(), found.begin(), found.end());
  }

  for (NodeId id = 0; id < graph.size(); ++id) {
    if (subject.has_error(id)) opened.push_back(id);
  }
  return opened;
}

}  // namespace mxviz::views

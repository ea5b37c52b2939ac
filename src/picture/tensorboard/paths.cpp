#include "picture/tensorboard/paths.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/structure/blocks.h"
#include "analysis/structure/names.h"
#include "base/graph/unique_names.h"
#include "picture/views/idioms.h"
#include "picture/views/short_names.h"
#include "picture/views/subject.h"

namespace mxviz::tensorboard {
namespace {

using structure::Block;
using structure::BlockId;
using structure::BlockTree;
using structure::layer_name;

// Scopes are repeated in the path of everything in them.
constexpr size_t kLongestPart = 100;

struct Scope {
  BlockId block;
  std::string path;        // ends in a slash, but for the root's
  std::string_view shown;  // the prefix of names that the path already tells
};

// The operator that a scope is named after keeps the last part of its name.
std::string label_within(std::string_view name, std::string_view shown) {
  if (name != shown) return views::short_name(name, shown);
  return views::short_name(name, name.substr(0, name.find_last_of(structure::kSeparators)));
}

class PathFinder {
 public:
  explicit PathFinder(const Analysis& analysis)
      : graph_(analysis.graph), tree_(graph_), variables_(tree_.size()), paths_(graph_.size()) {
    const views::Subject subject(analysis);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].is_variable()) variables_[subject.is_weight(id) ? home_of(id) : tree_.root()].push_back(id);
    }
  }

  std::vector<std::string> find() && {
    std::vector<Scope> scopes = {
        {.block = tree_.root(), .shown = views::scope_inside(graph_, tree_, tree_.root(), "")}};
    while (!scopes.empty()) {
      const Scope scope = std::move(scopes.back());
      scopes.pop_back();
      fill(scope, scopes);
    }
    return std::move(paths_);
  }

 private:
  bool is_node(BlockId id) const { return tree_[id].kind == Block::Kind::node; }

  // The smallest block with all the weight's readers. A lone operator becomes a scope for its weights.
  BlockId home_of(NodeId weight) const {
    const std::vector<Use> uses = graph_.uses(weight);
    if (uses.empty()) return tree_.root();
    BlockId home = uses.front().node;
    for (const Use& use : uses) {
      while (!tree_.holds(home, use.node)) home = tree_[home].parent;
    }
    return is_node(home) && tree_[tree_[home].parent].kind == Block::Kind::layer ? tree_[home].parent : home;
  }

  void fill(const Scope& scope, std::vector<Scope>& inner_scopes) {
    UniqueNames taken;
    const auto path_for = [&](std::string_view name) {
      std::string part = plain_name(name).substr(0, kLongestPart);
      if (scope.path.empty()) part.erase(0, part.find_first_not_of("_-"));  // TensorFlow keeps those for itself
      return scope.path + taken.take(part);
    };
    const auto place = [&](NodeId id) {
      paths_[id] = path_for(label_within(layer_name(graph_[id].name), scope.shown));
    };

    if (is_node(scope.block)) place(scope.block);
    for (const NodeId id : variables_[scope.block]) place(id);
    size_t position = 0;
    for (const BlockId child : tree_[scope.block].children) {
      ++position;
      if (is_node(child) && variables_[child].empty()) {
        place(child);
      } else if (const std::string_view own = own_name(child, scope.shown); !own.empty()) {
        inner_scopes.push_back({child, path_for(label_within(own, scope.shown)) + "/", own});
      } else {
        const std::string number = tree_[scope.block].is_repeat() ? fmt::format("_{}", position) : "";
        inner_scopes.push_back({child, path_for(word_for(child) + number) + "/", scope.shown});
      }
    }
  }

  // What the model itself calls a block, if that tells it from the scope around it.
  std::string_view own_name(BlockId id, std::string_view shown) const {
    const Block& block = tree_[id];
    if (!is_node(id) && block.kind != Block::Kind::layer) {
      return views::scope_inside(graph_, tree_, id, shown) == shown ? std::string_view() : block.scope;
    }
    const std::span<const NodeId> nodes = tree_.nodes(id);
    const auto layer = std::ranges::find(nodes, Family::layer, [&](NodeId node) { return graph_[node].family; });
    return layer_name(graph_[layer == nodes.end() ? nodes.front() : *layer].name);
  }

  std::string word_for(BlockId id) const {
    const Block& block = tree_[id];
    const Block::Kind around = tree_[block.parent].kind;
    if (around == Block::Kind::steps) return views::step_idiom(graph_, tree_.nodes(id));
    if (block.kind == Block::Kind::steps) return fmt::format("{}_steps", block.children.size());
    if (block.kind == Block::Kind::branches) return fmt::format("{}_branches", block.children.size());
    if (block.kind == Block::Kind::sequence) return fmt::format("{}_repeats", block.children.size());
    if (block.kind == Block::Kind::section || block.kind == Block::Kind::scope) return "section";
    if (std::string idiom = views::unit_idiom(graph_, tree_, id); !idiom.empty()) return idiom;
    return around == Block::Kind::branches ? "branch" : "block";
  }

  const Graph& graph_;
  BlockTree tree_;
  std::vector<std::vector<NodeId>> variables_;  // by the block that they are put in
  std::vector<std::string> paths_;
};

}  // namespace

std::vector<std::string> node_paths(const Analysis& analysis) { return PathFinder(analysis).find(); }

std::string plain_name(std::string_view name) {
  constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
  std::string plain;
  for (const char letter : name) {
    if (kAllowed.find(letter) != std::string_view::npos) {
      plain += letter;
    } else if (!plain.ends_with('_')) {
      plain += '_';
    }
  }
  return plain;
}

}  // namespace mxviz::tensorboard

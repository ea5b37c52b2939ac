#include "picture/tensorboard/paths.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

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

// The name of a scope is repeated in the path of everything in it.
constexpr size_t kLongestPart = 100;

// One of TensorBoard's name scopes. Each block becomes one.
struct NameScope {
  BlockId block;
  std::string path;         // ends in a slash, but the root's is empty
  std::string_view prefix;  // the start of the model's names that the path already tells
  UniqueNames taken;

  // A path in this scope that is not yet taken.
  std::string new_path(std::string_view name) {
    std::string part = plain_name(name).substr(0, kLongestPart);
    if (path.empty()) part.erase(0, part.find_first_not_of("_-"));  // TensorFlow keeps such names for itself
    return path + taken.take(part);
  }

  // With the prefix unit1_conv1, unit1_conv1_weight becomes "weight", and unit1_conv1 itself "conv1".
  std::string without_prefix(std::string_view name) const {
    if (name != prefix) return views::short_name(name, prefix);
    return views::short_name(name, name.substr(0, name.find_last_of(structure::kSeparators)));
  }
};

class PathFinder {
 public:
  explicit PathFinder(const Analysis& analysis)
      : subject_(analysis), graph_(analysis.graph), tree_(graph_), variables_in_(tree_.size()), paths_(graph_.size()) {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!graph_[id].is_variable()) continue;
      const BlockId home = subject_.is_weight(id) ? home_of_weight(id) : tree_.root();
      variables_in_[home].push_back(id);
    }
  }

  std::vector<std::string> find() && {
    const std::string_view model_prefix = views::scope_inside(graph_, tree_, tree_.root(), "");
    unfilled_.push_back({.block = tree_.root(), .prefix = model_prefix});
    while (!unfilled_.empty()) {
      NameScope scope = std::move(unfilled_.back());
      unfilled_.pop_back();
      fill(scope);
    }
    return std::move(paths_);
  }

 private:
  bool is_node(BlockId id) const { return tree_[id].kind == Block::Kind::node; }

  // The smallest block with all the weight's readers. An operator outside any layer becomes a scope for its weights.
  BlockId home_of_weight(NodeId weight) const {
    const std::vector<Use> uses = graph_.uses(weight);
    if (uses.empty()) return tree_.root();

    BlockId home = uses.front().node;
    for (const Use& use : uses) {
      while (!tree_.holds(home, use.node)) home = tree_[home].parent;
    }
    const bool is_operator_in_layer = is_node(home) && tree_.parent_of(home).kind == Block::Kind::layer;
    return is_operator_in_layer ? tree_[home].parent : home;
  }

  void fill(NameScope& scope) {
    if (is_node(scope.block)) add_node(scope, scope.block);
    for (const NodeId id : variables_in_[scope.block]) add_node(scope, id);

    const std::vector<BlockId>& children = tree_[scope.block].children;
    for (size_t index = 0; index < children.size(); ++index) {
      const BlockId child = children[index];
      if (is_node(child) && variables_in_[child].empty()) {
        add_node(scope, child);
      } else {
        add_inner_scope(scope, child, index + 1);
      }
    }
  }

  void add_node(NameScope& scope, NodeId id) {
    const std::string name = scope.without_prefix(layer_name(graph_[id].name));
    paths_[id] = scope.new_path(name);
  }

  // `position` counts the children of `scope` from 1.
  void add_inner_scope(NameScope& scope, BlockId block, size_t position) {
    const std::string_view own_name = name_in_model(block, scope.prefix);
    if (!own_name.empty()) {
      const std::string name = scope.without_prefix(own_name);
      unfilled_.push_back({.block = block, .path = scope.new_path(name) + "/", .prefix = own_name});
      return;
    }

    std::string name = word_for(block);
    if (tree_[scope.block].is_repeat()) name += fmt::format("_{}", position);
    unfilled_.push_back({.block = block, .path = scope.new_path(name) + "/", .prefix = scope.prefix});
  }

  // What the model itself calls a block. Empty if that does not tell it from the scope around it.
  std::string_view name_in_model(BlockId id, std::string_view prefix) const {
    const Block& block = tree_[id];
    if (!is_node(id) && block.kind != Block::Kind::layer) {
      const bool says_more = views::scope_inside(graph_, tree_, id, prefix) != prefix;
      return says_more ? std::string_view(block.scope) : std::string_view();
    }

    // A layer is named after its operator with weights.
    const std::span<const NodeId> nodes = tree_.nodes(id);
    const auto weighted =
        std::ranges::find_if(nodes, [&](NodeId node) { return graph_[node].family == Family::layer; });
    const NodeId named_after = weighted == nodes.end() ? nodes.front() : *weighted;
    return layer_name(graph_[named_after].name);
  }

  // For a block without a name: "LSTM step", "4_repeats", "bottleneck".
  std::string word_for(BlockId id) const {
    const Block& block = tree_[id];
    const Block::Kind around = tree_.parent_of(id).kind;
    if (around == Block::Kind::steps) return views::step_idiom(graph_, tree_.nodes(id));
    if (block.kind == Block::Kind::steps) return fmt::format("{}_steps", block.children.size());
    if (block.kind == Block::Kind::branches) return fmt::format("{}_branches", block.children.size());
    if (block.kind == Block::Kind::sequence) return fmt::format("{}_repeats", block.children.size());
    if (block.kind == Block::Kind::stage) return "stage";
    if (block.is_loose_group() || block.kind == Block::Kind::glue) return "section";

    std::string idiom = views::unit_idiom(subject_, tree_, id);
    if (!idiom.empty()) return idiom;
    return around == Block::Kind::branches ? "branch" : "block";
  }

  views::Subject subject_;
  const Graph& graph_;
  BlockTree tree_;
  std::vector<std::vector<NodeId>> variables_in_;  // by block
  std::vector<NameScope> unfilled_;
  std::vector<std::string> paths_;  // by node
};

}  // namespace

std::vector<std::string> node_paths(const Analysis& analysis) { return PathFinder(analysis).find(); }

std::string plain_name(std::string_view name) {
  constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
  std::string plain;
  for (const char letter : name) {
    const bool is_allowed = kAllowed.find(letter) != std::string_view::npos;
    if (is_allowed) {
      plain += letter;
    } else if (!plain.ends_with('_')) {
      plain += '_';
    }
  }
  return plain;
}

}  // namespace mxviz::tensorboard

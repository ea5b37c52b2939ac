#include "picture/views/levels.h"

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "picture/views/block_labels.h"
#include "picture/views/block_level.h"
#include "picture/views/graph_placer.h"
#include "picture/views/node_labels.h"
#include "picture/views/opening.h"
#include "picture/views/short_names.h"

namespace mxviz::views {
namespace {

using structure::BlockId;
using structure::BlockTree;

constexpr size_t kScreensInPicture = 3;  // a screen holds a third of what a picture does, and more is a click away

// Fills the level of one graph, and adds those of its blocks.
class GraphLevels {
 public:
  // The levels of bodies are left empty, and added to `unfilled_graphs`.
  GraphLevels(Levels& all, size_t top, const ModelView& view, std::vector<size_t>& unfilled_graphs)
      : all_(all),
        top_(all.levels[top]),
        subject_(all.subjects[top_.subject]),
        graph_(subject_.graph()),
        tree_(graph_),
        view_(view),
        unfilled_graphs_(unfilled_graphs),
        starts_open_(tree_.size(), !view.boxes) {}

  void run() {
    choose_open_blocks();
    fill_top();
    while (!unfilled_blocks_.empty()) {
      fill(unfilled_blocks_.front());
      unfilled_blocks_.pop_front();
    }
  }

 private:
  struct UnfilledBlock {
    size_t level = 0;
    BlockId block = 0;
    std::string_view scope;
    std::vector<TensorRef> leaving;
  };

  void open_with_ancestors(BlockId id) {
    while (id != structure::kNoBlock && !starts_open_[id]) {
      starts_open_[id] = true;
      id = tree_[id].parent;
    }
  }

  void choose_open_blocks() {
    const bool names_must_exist = !top_.is_inner();
    const std::vector<BlockId> asked_for = blocks_to_open(subject_, tree_, view_.opened, names_must_exist);
    if (!view_.boxes) return;

    const structure::FoldOptions outline{.boxes = *view_.boxes / kScreensInPicture, .with_examples = false};
    const structure::Fold fold = structure::fold(tree_, outline);
    for (const structure::Part& part : fold.parts) open_with_ancestors(tree_[part.first].parent);
    for (const BlockId id : asked_for) open_with_ancestors(id);
  }

  Box child_box(BlockId id, std::string_view scope, GroupId group) const {
    Box box = part_box(subject_, tree_, {.first = id, .last = id}, scope);
    const std::span<const NodeId> nodes = tree_.nodes(id);
    box.group = group;
    box.nodes.assign(nodes.begin(), nodes.end());
    return box;
  }

  void fill_top() {
    const BlockId root = tree_.root();
    const bool folds = unfolded_size(subject_) > view_.boxes.value_or(kUsualBoxes);
    const std::span<const NodeId> operators = tree_.nodes(root);
    const std::vector<BlockId> children =
        folds ? tree_[root].children : std::vector(operators.begin(), operators.end());
    const std::string_view scope = folds ? scope_inside(graph_, tree_, root, "") : "";
    const GroupId group = top_.is_inner() ? kFrame : kNoGroup;

    GraphPlacer placer(subject_, top_.scene, {.group = group, .stacks_ends = folds});
    for (const BlockId child : children) placer.place(child_box(child, scope, group), tree_.nodes(child));
    placer.connect();
    dim_unchanged_labels(top_.scene);
    add_inner_levels(top_, children, scope);
  }

  // A unit opens down to its layers, as the units in it would be frames with little to say.
  std::vector<BlockId> shown_children(BlockId id) const {
    constexpr auto kUnit = structure::Block::Kind::unit;
    if (tree_[id].kind != kUnit) return tree_[id].children;

    std::vector<BlockId> shown;
    std::vector<BlockId> stack{id};
    while (!stack.empty()) {
      const BlockId next = stack.back();
      stack.pop_back();
      const structure::Block& block = tree_[next];
      if (block.kind == kUnit) {
        stack.insert(stack.end(), block.children.rbegin(), block.children.rend());
      } else {
        shown.push_back(next);
      }
    }
    return shown;
  }

  void fill(const UnfilledBlock& unfilled) {
    Level& level = all_.levels[unfilled.level];
    const std::vector<BlockId> children = shown_children(unfilled.block);
    for (const BlockId child : children) level.scene.boxes.push_back(child_box(child, unfilled.scope, kFrame));
    connect_block(subject_, level.scene, unfilled.leaving);
    add_inner_levels(level, children, unfilled.scope);
  }

  // The first boxes of `level` are `children`.
  void add_inner_levels(Level& level, const std::vector<BlockId>& children, std::string_view scope) {
    std::vector<std::vector<TensorRef>> leaving = leaving_tensors(level.scene);
    for (BoxId box = 0; box < children.size(); ++box) {
      const BlockId child = children[box];
      const bool is_operator = child < graph_.size();
      if (is_operator && graph_[child].subgraphs.empty()) continue;

      const size_t inner = add_level_inside(all_, level, box, level.subject, starts_open_[child]);
      if (is_operator) {
        add_bodies(all_.levels[inner], child);
      } else {
        unfilled_blocks_.push_back({inner, child, scope_inside(graph_, tree_, child, scope), std::move(leaving[box])});
      }
    }
  }

  // The inside of an operator has a box for each of its subgraphs.
  void add_bodies(Level& level, NodeId owner) {
    const Node& node = graph_[owner];
    for (BoxId index = 0; index < node.subgraphs.size(); ++index) {
      level.scene.boxes.push_back(
          {.kind = Box::Kind::block, .family = node.family, .title = node.subgraphs[index].name, .group = kFrame});
      const size_t body = all_.subjects.size();
      all_.subjects.push_back(subject_.body(owner, index));
      unfilled_graphs_.push_back(add_level_inside(all_, level, index, body, /*starts_open=*/true));
    }
  }

  Levels& all_;
  Level& top_;
  const Subject& subject_;
  const Graph& graph_;
  BlockTree tree_;
  const ModelView& view_;
  std::vector<size_t>& unfilled_graphs_;
  std::deque<UnfilledBlock> unfilled_blocks_;
  std::vector<bool> starts_open_;  // by block
};

}  // namespace

Levels model_levels(const Analysis& analysis, const ModelView& view) {
  Levels all;
  all.subjects.emplace_back(analysis);
  all.levels.emplace_back();

  std::vector<size_t> unfilled_graphs{0};
  while (!unfilled_graphs.empty()) {
    const size_t top = unfilled_graphs.back();
    unfilled_graphs.pop_back();
    GraphLevels(all, top, view, unfilled_graphs).run();
  }
  return all;
}

}  // namespace mxviz::views

#include "picture/views/levels.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "picture/views/block_labels.h"
#include "picture/views/graph_placer.h"
#include "picture/views/node_labels.h"
#include "picture/views/opening.h"
#include "picture/views/short_names.h"

namespace mxviz::views {
namespace {

using structure::BlockId;
using structure::BlockTree;

// The edges of the level around a box that enter it and leave it, one for each trunk.
struct Border {
  std::map<size_t, std::vector<TensorRef>> entering, leaving;
};

std::map<BoxId, Border> borders_of(const Level& level) {
  std::map<BoxId, Border> borders;
  const std::vector<size_t> trunks = trunks_of(level.scene);
  for (size_t index = 0; index < trunks.size(); ++index) {
    const Edge& edge = level.scene.edges[index];
    borders[edge.to].entering.emplace(trunks[index], edge.tensors);
    borders[edge.from].leaving.emplace(trunks[index], edge.tensors);
  }
  return borders;
}

Level level_inside(const Box& box, size_t subject, bool starts_open) {
  Level level{.subject = subject, .is_inner = true, .starts_open = starts_open};
  level.scene.groups.push_back(
      {.title = box.count > 1 ? fmt::format("{} ×{}", box.title, box.count) : box.title, .detail = box.name});
  return level;
}

// Fills the level of one graph, and adds those of its blocks.
class GraphLevels {
 public:
  // The levels of bodies are left empty, and added to `unfilled`.
  GraphLevels(Levels& all, size_t top, const ModelView& view, std::vector<size_t>& unfilled)
      : all_(all),
        top_(top),
        subject_(all.subjects[all.levels[top].subject]),
        graph_(subject_.graph()),
        tree_(graph_),
        view_(view),
        unfilled_(unfilled),
        open_(tree_.size(), !view.boxes),
        box_of_(graph_.size()) {}

  void run() {
    choose_open_blocks();
    fill_top();
    for (; !jobs_.empty(); jobs_.pop_front()) fill(jobs_.front());
  }

 private:
  struct Job {
    size_t level;
    BlockId block;
    std::string_view scope;
    Border border;
  };

  // A screen holds a third of what a picture does, and more is only a click away.
  void choose_open_blocks() {
    const auto open_from = [&](BlockId id) {
      for (; id != structure::kNoBlock && !open_[id]; id = tree_[id].parent) open_[id] = true;
    };
    const std::vector<BlockId> asked_for = blocks_to_open(subject_, tree_, view_.opened, top_ == 0);
    if (!view_.boxes) return;
    const structure::Fold fold = structure::fold(tree_, {.boxes = *view_.boxes / 3, .with_examples = false});
    for (const structure::Part& part : fold.parts) open_from(tree_[part.first].parent);
    for (const BlockId id : asked_for) open_from(id);
  }

  void fill_top() {
    Level& level = all_.levels[top_];
    const bool folds = unfolded_size(subject_) > view_.boxes.value_or(kUsualBoxes);
    const std::span<const NodeId> operators = tree_.nodes(tree_.root());
    const std::vector<BlockId> children =
        folds ? tree_[tree_.root()].children : std::vector(operators.begin(), operators.end());
    const std::string_view scope = folds ? scope_inside(graph_, tree_, tree_.root(), "") : "";
    const GroupId group = level.is_inner ? 0 : kNoGroup;
    GraphPlacer placer(subject_, level.scene, {.group = group, .stacks_ends = folds});
    for (const BlockId child : children) placer.place(child_box(child, scope, group), tree_.nodes(child));
    placer.connect();
    finish(level, children, scope);
  }

  Box child_box(BlockId id, std::string_view scope, GroupId group) const {
    Box box = part_box(subject_, tree_, {.first = id, .last = id}, scope);
    box.group = group;
    box.nodes.assign(tree_.nodes(id).begin(), tree_.nodes(id).end());
    return box;
  }

  // A unit opens down to its layers, as the units in it would be frames with little to say.
  std::vector<BlockId> shown_children(BlockId id) const {
    using Kind = structure::Block::Kind;
    if (tree_[id].kind != Kind::unit) return tree_[id].children;
    std::vector<BlockId> shown;
    for (std::vector<BlockId> stack{id}; !stack.empty();) {
      const structure::Block& block = tree_[stack.back()];
      if (block.kind != Kind::unit) shown.push_back(stack.back());
      stack.pop_back();
      if (block.kind == Kind::unit) stack.insert(stack.end(), block.children.rbegin(), block.children.rend());
    }
    return shown;
  }

  void fill(const Job& job) {
    Level& level = all_.levels[job.level];
    std::vector<Box>& boxes = level.scene.boxes;
    const std::vector<BlockId> children = shown_children(job.block);
    for (const BlockId child : children) {
      for (const NodeId id : tree_.nodes(child)) box_of_[id] = static_cast<BoxId>(boxes.size());
      boxes.push_back(child_box(child, job.scope, 0));
    }
    const auto add_port = [&](size_t trunk) {
      boxes.push_back({.kind = Box::Kind::input, .size = Size{8, 8}});
      return level.ports.emplace(boxes.size() - 1, trunk).first->first;
    };
    std::unordered_map<TensorRef, BoxId> port_of;
    for (const auto& [trunk, tensors] : job.border.entering) {
      const BoxId port = add_port(trunk);
      for (const TensorRef tensor : tensors) port_of.emplace(tensor, port);
    }
    Links links;
    for (const NodeId id : tree_.nodes(job.block)) {
      for (const TensorRef input : graph_[id].inputs) {
        if (!input.present() || subject_.is_weight(input.node)) continue;
        const auto port = port_of.find(input);
        links.add(port == port_of.end() ? box_of_[input.node] : port->second, box_of_[id], input);
      }
    }
    for (const auto& [trunk, tensors] : job.border.leaving) {
      const BoxId port = add_port(trunk);
      for (const TensorRef tensor : tensors) links.add(box_of_[tensor.node], port, tensor);
    }
    links.draw(subject_, level.scene);
    finish(level, children, job.scope);
  }

  // The first boxes of `level` are `children`.
  void finish(Level& level, const std::vector<BlockId>& children, std::string_view scope) {
    dim_unchanged_labels(level.scene);
    std::map<BoxId, Border> borders = borders_of(level);
    for (BoxId box = 0; box < children.size(); ++box) {
      const BlockId child = children[box];
      const bool is_node = child < graph_.size();
      if (is_node && graph_[child].subgraphs.empty()) continue;
      level.inside[box] = all_.levels.size();
      all_.levels.push_back(level_inside(level.scene.boxes[box], level.subject, open_[child]));
      if (is_node) {
        add_bodies(all_.levels.back(), child);
      } else {
        jobs_.push_back({level.inside[box], child, scope_inside(graph_, tree_, child, scope), std::move(borders[box])});
      }
    }
  }

  void add_bodies(Level& level, NodeId owner) {
    for (BoxId index = 0; index < graph_[owner].subgraphs.size(); ++index) {
      level.scene.boxes.push_back({.kind = Box::Kind::block,
                                   .family = graph_[owner].family,
                                   .title = graph_[owner].subgraphs[index].name,
                                   .group = 0});
      level.inside[index] = all_.levels.size();
      unfilled_.push_back(all_.levels.size());
      all_.levels.push_back(level_inside(level.scene.boxes.back(), all_.subjects.size(), true));
      all_.subjects.push_back(subject_.body(owner, index));
    }
  }

  Levels& all_;
  size_t top_;
  const Subject& subject_;
  const Graph& graph_;
  BlockTree tree_;
  const ModelView& view_;
  std::vector<size_t>& unfilled_;
  std::vector<bool> open_;     // by block
  std::vector<BoxId> box_of_;  // in the level that is being filled
  std::deque<Job> jobs_;
};

}  // namespace

std::vector<size_t> trunks_of(const Scene& scene) {
  std::vector<size_t> trunks;
  trunks.reserve(scene.edges.size());
  std::map<std::pair<BoxId, uint32_t>, size_t> first;
  for (const Edge& edge : scene.edges) {
    trunks.push_back(first.emplace(std::pair(edge.from, edge.output), trunks.size()).first->second);
  }
  return trunks;
}

Levels model_levels(const Analysis& analysis, const ModelView& view) {
  Levels all;
  all.subjects.emplace_back(analysis);
  all.levels.emplace_back();
  for (std::vector<size_t> unfilled{0}; !unfilled.empty();) {
    const size_t top = unfilled.back();
    unfilled.pop_back();
    GraphLevels(all, top, view, unfilled).run();
  }
  return all;
}

}  // namespace mxviz::views

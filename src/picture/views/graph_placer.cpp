#include "picture/views/graph_placer.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "picture/views/node_labels.h"
#include "picture/views/short_names.h"

namespace mxviz::views {
namespace {

constexpr size_t kMostSeparateEnds = 12;  // inputs, or outputs, of a folded picture

}  // namespace

GraphPlacer::GraphPlacer(const Subject& subject, Scene& scene, Options options)
    : subject_(subject), graph_(subject.graph()), scene_(scene), options_(options), box_of_(graph_.size(), kNoBox) {}

BoxId GraphPlacer::place(Box box, std::span<const NodeId> nodes) {
  const auto id = static_cast<BoxId>(scene_.boxes.size());
  if (!nodes.empty()) box.nodes.assign(nodes.begin(), nodes.end());
  scene_.boxes.push_back(std::move(box));
  for (const NodeId node : nodes) box_of_[node] = id;
  return id;
}

BoxId GraphPlacer::add(Box box) {
  box.group = options_.group;
  return place(std::move(box), {});
}

void GraphPlacer::connect() {
  add_variables();
  add_outputs();
  add_surroundings();
  for (NodeId id = 0; id < graph_.size(); ++id) {
    const BoxId to = box_of_[id];
    if (to == kNoBox || scene_.boxes[to].kind == Box::Kind::absent) continue;
    const bool takes_weights = options_.show_weights && !is_block(to);
    for (const TensorRef input : graph_[id].inputs) {
      if (input.present() && (takes_weights || !subject_.is_weight(input.node))) link(input, to);
    }
  }
  links_.draw(subject_, scene_);
}

void GraphPlacer::stack_onto(BoxId box, const std::string& name) {
  Box& stack = scene_.boxes[box];
  ++stack.count;
  stack.detail = "to " + abridged(name);
}

void GraphPlacer::add_variables() {
  const bool stacks = options_.stacks_ends && input_count(subject_) > kMostSeparateEnds;
  std::map<std::vector<BoxId>, BoxId> stack_for;  // by the boxes that read it
  for (NodeId id = 0; id < graph_.size(); ++id) {
    const bool is_weight = subject_.is_weight(id);
    if (!graph_[id].is_variable() || box_of_[id] != kNoBox || (is_weight && !options_.show_weights)) continue;
    std::vector<BoxId> readers;
    for (const Use& use : graph_.uses(id)) {
      const BoxId reader = box_of_[use.node];
      if (reader != kNoBox && !(is_weight && is_block(reader))) readers.push_back(reader);
    }
    if (readers.empty() && (is_weight || options_.is_excerpt)) continue;
    if (stacks && !is_weight && !subject_.fault(id)) {
      const auto [stack, is_new] = stack_for.emplace(readers, scene_.boxes.size());
      if (!is_new) {
        stack_onto(box_of_[id] = stack->second, graph_[id].name);
        scene_.boxes[stack->second].nodes.push_back(id);
        continue;
      }
    }
    box_of_[id] = add(variable_box(subject_, id));
    if (is_weight && readers.size() == 1) scene_.boxes.back().group = scene_.boxes[readers.front()].group;
  }
}

void GraphPlacer::add_outputs() {
  const bool stacks = options_.stacks_ends && graph_.heads.size() > kMostSeparateEnds;
  std::unordered_map<BoxId, BoxId> stack_for;  // by the box that makes it
  for (size_t head = 0; head < graph_.heads.size(); ++head) {
    const TensorRef tensor = graph_.heads[head];
    if (!tensor.present() || (box_of_[tensor.node] == kNoBox && options_.is_excerpt)) continue;
    if (box_of_[tensor.node] == kNoBox) box_of_[tensor.node] = add(variable_box(subject_, tensor.node));
    const auto [stack, is_new] = stack_for.emplace(box_of_[tensor.node], scene_.boxes.size());
    if (stacks && !is_new) {
      stack_onto(stack->second, graph_.name_of(tensor));
      link(tensor, stack->second);
    } else {
      link(tensor, add(output_box(subject_, head)));
    }
  }
}

void GraphPlacer::add_surroundings() {
  if (!options_.is_excerpt) return;
  const auto absent = [&](NodeId id, size_t others) {
    const Node& node = graph_[id];
    return add({.kind = Box::Kind::absent,
                .title = abridged(node.name),
                .detail = others == 0 ? title_of(node) : fmt::format("and {} more", others),
                .tooltip = abridged(node.name)});
  };
  const std::vector<BoxId> placed = box_of_;
  for (NodeId id = 0; id < graph_.size(); ++id) {
    if (placed[id] == kNoBox) continue;
    for (const TensorRef input : graph_[id].inputs) {
      const bool is_cut = input.present() && box_of_[input.node] == kNoBox && !graph_[input.node].is_variable();
      if (is_cut) box_of_[input.node] = absent(input.node, 0);
    }
    std::vector<Use> cut = graph_.uses(id);
    std::erase_if(cut, [&](const Use& use) { return placed[use.node] != kNoBox; });
    if (cut.empty() || subject_.is_weight(id)) continue;
    const auto repeated = std::ranges::unique(cut, {}, &Use::node);
    const BoxId rest = absent(cut.front().node, cut.size() - repeated.size() - 1);
    link({id, cut.front().output}, rest);
  }
}

void GraphPlacer::link(TensorRef tensor, BoxId to) { links_.add(box_of_[tensor.node], to, tensor); }

}  // namespace mxviz::views

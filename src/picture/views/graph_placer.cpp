#include "picture/views/graph_placer.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "picture/views/node_labels.h"
#include "picture/views/short_names.h"

namespace mxviz::views {
namespace {

constexpr size_t kMostSeparateEnds = 12;  // inputs, or outputs, of a folded picture

}  // namespace

GraphPlacer::GraphPlacer(const Subject& subject, Scene& scene, Options options)
    : subject_(subject), graph_(subject.graph()), scene_(scene), options_(options), box_of_(graph_.size(), kNoBox) {}

BoxId GraphPlacer::place(Box box, std::span<const NodeId> nodes) {
  const BoxId id = next_box();
  if (!nodes.empty()) box.nodes.assign(nodes.begin(), nodes.end());
  scene_.boxes.push_back(std::move(box));
  for (const NodeId node : nodes) box_of_[node] = id;
  return id;
}

void GraphPlacer::connect() {
  add_variables();
  add_outputs();
  if (options_.is_excerpt) add_surroundings();
  link_operators();
  links_.draw(subject_, scene_);
}

BoxId GraphPlacer::add_box(Box box) {
  box.group = options_.group;
  return place(std::move(box), {});
}

// A stack has the name of its first member for a title, and that of its last below: "t0_data", "to t34_data".
void GraphPlacer::add_to_stack(BoxId stack, const std::string& name) {
  Box& box = scene_.boxes[stack];
  ++box.count;
  box.detail = "to " + abridged(name);
}

// The boxes that an edge from the variable would lead to.
std::vector<BoxId> GraphPlacer::reader_boxes(NodeId variable) const {
  std::vector<BoxId> readers;
  for (const Use& use : graph_.uses(variable)) {
    if (!is_placed(use.node)) continue;
    const BoxId reader = box_of_[use.node];
    if (!subject_.is_weight(variable) || gets_weight_boxes(reader)) readers.push_back(reader);
  }
  return readers;
}

// A weight with one reader goes into that reader's frame.
void GraphPlacer::add_variable(NodeId id, const std::vector<BoxId>& readers) {
  box_of_[id] = add_box(variable_box(subject_, id));
  if (subject_.is_weight(id) && readers.size() == 1) scene_.boxes.back().group = scene_.boxes[readers.front()].group;
}

void GraphPlacer::add_variables() {
  const bool stacks_inputs = options_.stacks_ends && input_count(subject_) > kMostSeparateEnds;
  std::map<std::vector<BoxId>, BoxId> stack_for_readers;
  for (NodeId id = 0; id < graph_.size(); ++id) {
    if (!graph_[id].is_variable() || is_placed(id)) continue;
    const bool is_weight = subject_.is_weight(id);
    const std::vector<BoxId> readers = reader_boxes(id);

    // Only the picture of a whole graph shows an input that nothing reads.
    if (readers.empty() && (is_weight || options_.is_excerpt)) continue;

    const bool can_stack = stacks_inputs && !is_weight && !subject_.fault(id);
    if (can_stack && stack_for_readers.contains(readers)) {
      const BoxId stack = stack_for_readers[readers];
      box_of_[id] = stack;
      add_to_stack(stack, graph_[id].name);
      scene_.boxes[stack].nodes.push_back(id);
      continue;
    }

    add_variable(id, readers);
    if (can_stack) stack_for_readers[readers] = box_of_[id];
  }
}

void GraphPlacer::add_outputs() {
  const bool stacks_outputs = options_.stacks_ends && graph_.heads.size() > kMostSeparateEnds;
  std::unordered_map<BoxId, BoxId> stack_for_producer;
  for (size_t head = 0; head < graph_.heads.size(); ++head) {
    const TensorRef tensor = graph_.heads[head];
    if (!tensor.present()) continue;
    if (!is_placed(tensor.node)) {
      if (options_.is_excerpt) continue;
      box_of_[tensor.node] = add_box(variable_box(subject_, tensor.node));  // a weight that is an output
    }

    const auto [stack, is_first] = stack_for_producer.emplace(box_of_[tensor.node], next_box());
    if (stacks_outputs && !is_first) {
      add_to_stack(stack->second, graph_.name_of(tensor));
      link(tensor, stack->second);
    } else {
      link(tensor, add_box(output_box(subject_, head)));
    }
  }
}

// Stands for the operator `id`, which the excerpt leaves out, and for so many `others`.
BoxId GraphPlacer::add_absent_box(NodeId id, size_t others) {
  const Node& node = graph_[id];
  return add_box({.kind = Box::Kind::absent,
                  .title = abridged(node.name),
                  .detail = others == 0 ? title_of(node) : fmt::format("and {} more", others),
                  .tooltip = abridged(node.name)});
}

// A box for each operator just before the excerpt, and one for all that read a node from outside it.
void GraphPlacer::add_surroundings() {
  const std::vector<BoxId> excerpt_box_of = box_of_;
  const auto is_in_excerpt = [&](NodeId id) { return excerpt_box_of[id] != kNoBox; };

  for (NodeId id = 0; id < graph_.size(); ++id) {
    if (!is_in_excerpt(id)) continue;
    for (const TensorRef input : graph_[id].inputs) {
      const bool is_cut_off = input.present() && !is_placed(input.node) && !graph_[input.node].is_variable();
      if (is_cut_off) box_of_[input.node] = add_absent_box(input.node, 0);
    }

    std::vector<Use> outside_uses = graph_.uses(id);
    std::erase_if(outside_uses, [&](const Use& use) { return is_in_excerpt(use.node); });
    if (outside_uses.empty() || subject_.is_weight(id)) continue;

    const size_t repeated_uses = std::ranges::unique(outside_uses, {}, &Use::node).size();
    const size_t outside_readers = outside_uses.size() - repeated_uses;
    const Use& first = outside_uses.front();
    link({.node = id, .index = first.output}, add_absent_box(first.node, outside_readers - 1));
  }
}

void GraphPlacer::link_operators() {
  for (NodeId id = 0; id < graph_.size(); ++id) {
    const BoxId to = box_of_[id];
    if (to == kNoBox || scene_.boxes[to].kind == Box::Kind::absent) continue;
    for (const TensorRef input : graph_[id].inputs) {
      if (!input.present()) continue;
      if (!subject_.is_weight(input.node) || gets_weight_boxes(to)) link(input, to);
    }
  }
}

void GraphPlacer::link(TensorRef tensor, BoxId to) { links_.add(box_of_[tensor.node], to, tensor); }

}  // namespace mxviz::views

#include "picture/views/graph_placer.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "picture/views/dangling.h"
#include "picture/views/node_labels.h"
#include "picture/views/short_names.h"

namespace mxviz::views {
namespace {

constexpr size_t kMostSeparateEnds = 12;  // inputs, or outputs, of a folded picture

// An int8 operator gives the minimum and the maximum of its result as its second and third outputs.
bool is_range(const Graph& graph, TensorRef tensor) {
  const Node& node = graph[tensor.node];
  if (graph.dialect() == Dialect::onnx || node.outputs.size() != 3 || tensor.index == 0) return false;
  const bool quantises = node.op.starts_with("_contrib_quantize") || node.op == "_contrib_requantize";
  const std::string& second = node.outputs[1].name;  // its end comes from the operator's definition
  return quantises ||
         (node.family != Family::unknown && (second.ends_with("min_output") || second.ends_with("output_min")));
}

}  // namespace

GraphPlacer::GraphPlacer(const Subject& subject, Scene& scene, Options options)
    : subject_(subject), graph_(subject.graph()), scene_(scene), options_(options), box_of_(graph_.size(), kNoBox) {}

BoxId GraphPlacer::place(Box box, std::span<const NodeId> nodes) {
  const auto is_hidden = [&](NodeId node) { return subject_.is_hidden(node); };
  if (!nodes.empty() && std::ranges::all_of(nodes, is_hidden)) return kNoBox;

  const BoxId id = next_box();
  if (!nodes.empty()) box.nodes.assign(nodes.begin(), nodes.end());
  scene_.boxes.push_back(std::move(box));
  for (const NodeId node : nodes) box_of_[node] = id;
  return id;
}

void GraphPlacer::connect() {
  find_origins();
  add_variables();
  add_outputs();
  if (options_.is_excerpt) add_surroundings();
  link_operators();

  const size_t first_edge = scene_.edges.size();
  links_.draw(subject_, scene_);
  finish_edges(first_edge);
  mark_missing(first_edge);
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
    if (!is_placed(tensor.node) && !subject_.is_hidden(tensor.node)) {
      if (options_.is_excerpt) continue;
      box_of_[tensor.node] = add_box(variable_box(subject_, tensor.node));  // a weight that is an output
    }

    const auto [stack, is_first] = stack_for_producer.emplace(box_of_[tensor.node], next_box());
    if (stacks_outputs && !is_first && is_placed(tensor.node)) {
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
    for (size_t port = 0; port < graph_[id].inputs.size(); ++port) {
      if (name_behind_guess(graph_, id, port)) continue;
      const TensorRef input = graph_[id].inputs[port];
      const bool is_cut_off = input.present() && !is_placed(input.node) && !graph_[input.node].is_variable();
      if (is_cut_off) box_of_[input.node] = add_absent_box(input.node, 0);
    }

    std::vector<Use> outside_uses = graph_.uses(id);
    std::erase_if(outside_uses, [&](const Use& use) {
      return is_in_excerpt(use.node) || name_behind_guess(graph_, use.node, use.input).has_value();
    });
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
    link_inputs(id, to);
  }
}

void GraphPlacer::link_inputs(NodeId id, BoxId to) {
  const std::vector<TensorRef>& inputs = graph_[id].inputs;
  for (size_t port = 0; port < inputs.size(); ++port) {
    const TensorRef input = inputs[port];
    if (!input.present() || (subject_.is_weight(input.node) && !gets_weight_boxes(to))) continue;
    const bool travels_along = is_range(graph_, input) && std::ranges::count(inputs, TensorRef{.node = input.node}) > 0;
    const std::optional<std::string> missing_name = name_behind_guess(graph_, id, port);
    if (missing_name) {
      link_missing(*missing_name, input, to);
    } else if (travels_along) {
      ranges_.emplace(input, to);
    } else {
      link(input, to);
    }
  }
}

// So that a long chain of hidden operators is walked once, and not for each reader.
void GraphPlacer::find_origins() {
  for (NodeId id = 0; id < graph_.size(); ++id) {
    if (!is_passed_through(id)) continue;
    std::set<TensorRef> origins;
    for (const TensorRef input : graph_[id].inputs) {
      if (!input.present() || subject_.is_weight(input.node) || is_range(graph_, input)) continue;
      const auto known = origin_of_.find(input.node);
      origins.insert(known == origin_of_.end() ? input : known->second);
    }
    if (origins.size() == 1) origin_of_[id] = *origins.begin();
  }
}

// The tensors of the boxes that `tensor` is computed from, through hidden operators only.
std::vector<TensorRef> GraphPlacer::drawn_sources(TensorRef tensor) const {
  std::vector<TensorRef> sources;
  std::unordered_set<NodeId> visited;
  std::vector<TensorRef> stack{tensor};
  while (!stack.empty()) {
    TensorRef next = stack.back();
    stack.pop_back();
    if (const auto origin = origin_of_.find(next.node); origin != origin_of_.end()) next = origin->second;
    if (!is_passed_through(next.node)) {
      sources.push_back(next);
      continue;
    }

    const bool is_new = visited.insert(next.node).second;
    if (!is_new) continue;
    for (const TensorRef input : graph_[next.node].inputs) {
      if (input.present() && !subject_.is_weight(input.node) && !is_range(graph_, input)) stack.push_back(input);
    }
  }
  return sources;
}

void GraphPlacer::link(TensorRef tensor, BoxId to) {
  if (!is_passed_through(tensor.node)) return link_drawn(tensor, to);

  const std::vector<TensorRef> sources = drawn_sources(tensor);
  const TensorFacts& arriving = subject_.facts()[tensor];
  for (const TensorRef source : sources) {
    link_drawn(source, to);
    const TensorFacts& leaving = subject_.facts()[source];
    const bool stays_alike = sources.size() == 1 && leaving.shape == arriving.shape && leaving.dtype == arriving.dtype;
    if (!stays_alike) changed_on_the_way_.emplace(box_of_[source.node], to);
  }
}

void GraphPlacer::link_drawn(TensorRef tensor, BoxId to) { links_.add(box_of_[tensor.node], to, tensor); }

void GraphPlacer::finish_edges(size_t first_edge) {
  for (Edge& edge : std::span(scene_.edges).subspan(first_edge)) {
    if (changed_on_the_way_.contains({edge.from, edge.to})) edge.dashed = true;

    const std::vector<TensorRef> results = edge.tensors;
    for (const TensorRef result : results) {
      for (const uint32_t index : {1U, 2U}) {
        const TensorRef range{.node = result.node, .index = index};
        if (result.index == 0 && ranges_.contains({range, edge.to})) edge.tensors.push_back(range);
      }
    }
    if (edge.tensors.size() == results.size()) continue;
    edge.port.clear();
    edge.name += ", with its minimum and maximum";
  }
}

// The edge starts at a box for the missing tensor, and the likeliest producer lists the names that it does make.
void GraphPlacer::link_missing(const std::string& name, TensorRef guess, BoxId to) {
  const BoxId producer = box_of_[guess.node];
  if (producer == to) return;
  const bool is_new = linked_missing_.emplace(to, name).second;
  if (!is_new) return;

  if (producer != kNoBox && scene_.boxes[producer].kind == Box::Kind::op) {
    scene_.boxes[producer].notes = output_name_lines(graph_[guess.node]);
  }
  const BoxId from = place(missing_tensor_box(name, scene_.boxes[to].group), {});
  missing_names_.emplace(from, name);
  links_.add(from, to, guess);
}

void GraphPlacer::mark_missing(size_t first_edge) {
  for (Edge& edge : std::span(scene_.edges).subspan(first_edge)) {
    const auto missing = missing_names_.find(edge.from);
    if (missing == missing_names_.end()) continue;
    edge = {.from = edge.from, .to = edge.to, .name = missing->second, .dashed = true, .mark = Mark::error};
  }
}

}  // namespace mxviz::views

#include "picture/views/side_by_side_panel.h"

#include <algorithm>
#include <map>

#include "analysis/rewrite/rewrite.h"
#include "ops/onnx_ops/access.h"
#include "picture/views/node_labels.h"
#include "picture/views/short_names.h"

namespace mxviz::views {

PanelPainter::PanelPainter(const Subject& subject, const Blame& blame, Scene& scene, Options options)
    : subject_(subject),
      blame_(blame),
      scene_(scene),
      options_(options),
      placer_(subject, scene, {.show_weights = options.show_weights}),
      first_box_(scene.boxes.size()),
      first_edge_(scene.edges.size()) {}

void PanelPainter::flag(Box& box, std::span<const NodeId> nodes) const {
  blame_.annotate(box, nodes);
  if (options_.greys_matches && !blame_.mentions(nodes)) box.mark = Mark::muted;
}

Box PanelPainter::box_for(NodeId id) const {
  const Node& node = subject_.graph()[id];
  if (node.op == kGapOp)
    return {.kind = Box::Kind::absent, .title = "not exported", .name = abridged(node.name), .tooltip = node.name};
  if (node.op == onnx_ops::kMissingOp)
    return {.kind = Box::Kind::absent, .title = abridged(node.name), .detail = "no such tensor", .tooltip = node.name};
  return node.is_variable() ? variable_box(subject_, id)
                            : operator_box(subject_, id, options_.scope, !options_.show_weights);
}

void PanelPainter::place_open(std::span<const NodeId> nodes, uint32_t pair) {
  GroupId group = kNoGroup;
  if (nodes.size() > 1) {
    group = static_cast<GroupId>(scene_.groups.size());
    scene_.groups.push_back({.seat = {options_.side, pair}});
  }
  for (const NodeId& id : nodes) {
    Box box = box_for(id);
    flag(box, {&id, 1});
    box.group = group;
    box.seat.pair = pair;
    placer_.place(std::move(box), {&id, 1});
  }
}

void PanelPainter::place_closed(Box box, std::span<const NodeId> nodes, uint32_t pair) {
  flag(box, nodes);
  box.seat.pair = pair;
  placer_.place(std::move(box), nodes);
}

void PanelPainter::place_missing(std::string words, uint32_t pair) {
  scene_.boxes.push_back({.kind = Box::Kind::absent, .title = std::move(words), .seat = {.pair = pair}});
}

void PanelPainter::finish(uint32_t rows) {
  placer_.connect();
  pair_outputs(rows);
  cut_dangling_inputs();
  for (Box& box : std::span(scene_.boxes).subspan(first_box_)) box.seat.panel = options_.side;
}

void PanelPainter::pair_outputs(uint32_t rows) {
  std::map<uint32_t, uint32_t> counts;
  for (const Edge& edge : std::span(scene_.edges).subspan(first_edge_)) {
    Box& output = scene_.boxes[edge.to];
    const std::optional<uint32_t> row = scene_.boxes[edge.from].seat.pair;
    if (output.kind != Box::Kind::output) continue;
    if (row) output.seat.pair = *row + rows * ++counts[*row];
    if (options_.greys_matches) output.mark = Mark::muted;
  }
}

// The names that a dangling input could have had, in place of the notes on outputs that nothing reads.
void PanelPainter::note_outputs(NodeId producer, Box& box) const {
  const std::vector<Output>& outputs = subject_.graph()[producer].outputs;
  if (box.kind != Box::Kind::op) return;
  box.notes = {"makes '" + outputs.front().name + "'"};
  if (outputs.size() > 1) box.notes.push_back((outputs.size() > 2 ? "to '" : "and '") + outputs.back().name + "'");
}

// The reader wired such an input to its likeliest source. The picture shows what the file says.
void PanelPainter::cut_dangling_inputs() {
  const Graph& graph = subject_.graph();
  std::map<std::pair<BoxId, uint32_t>, std::string> dangling;  // by reader and tensor
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (size_t port = 0; port < graph[id].inputs.size(); ++port) {
      const auto name = onnx_ops::dangling_name(graph[id], port);
      const TensorRef input = graph[id].inputs[port];
      if (name && graph[input.node].op != onnx_ops::kMissingOp)
        dangling.try_emplace({placer_.box_of(id), graph.tensor_index(input)}, *name);
    }
  }
  for (Edge& edge : std::span(scene_.edges).subspan(first_edge_)) {
    const auto found = dangling.find({edge.to, edge.output});
    if (found == dangling.end()) continue;
    const std::string& name = found->second;
    if (!edge.tensors.empty()) note_outputs(edge.tensors.front().node, scene_.boxes[edge.from]);
    edge = {.from = static_cast<BoxId>(scene_.boxes.size()),
            .to = edge.to,
            .name = name,
            .dashed = true,
            .mark = Mark::error};
    scene_.boxes.push_back({.kind = Box::Kind::absent,
                            .title = "'" + name + "'",
                            .detail = "no such tensor",
                            .tooltip = name,
                            .mark = Mark::error,
                            .group = scene_.boxes[edge.to].group});
  }
}

}  // namespace mxviz::views

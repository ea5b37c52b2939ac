#include "picture/views/side_by_side_panel.h"

#include <map>
#include <optional>
#include <utility>

#include "analysis/rewrite/rewrite.h"
#include "ops/onnx_ops/access.h"
#include "picture/views/node_labels.h"
#include "picture/views/short_names.h"

namespace mxviz::views {

PanelBuilder::PanelBuilder(const Subject& subject, const Blame& blame, Scene& scene, Options options)
    : subject_(subject),
      blame_(blame),
      scene_(scene),
      options_(options),
      placer_(subject, scene, {.show_weights = options.show_weights}),
      first_box_(scene.boxes.size()),
      first_edge_(scene.edges.size()) {}

Box PanelBuilder::box_for(NodeId id) const {
  const Node& node = subject_.graph()[id];
  if (node.op == kHoleOp) {
    return {.kind = Box::Kind::absent, .title = "not exported", .name = abridged(node.name), .tooltip = node.name};
  }
  if (node.op == onnx_ops::kMissingOp) {
    return {.kind = Box::Kind::absent, .title = abridged(node.name), .detail = "no such tensor", .tooltip = node.name};
  }
  if (node.is_variable()) return variable_box(subject_, id);
  return operator_box(subject_, id, options_.scope, !options_.show_weights);
}

void PanelBuilder::place_open(std::span<const NodeId> nodes, uint32_t row) {
  GroupId group = kNoGroup;
  if (nodes.size() > 1) {
    group = static_cast<GroupId>(scene_.groups.size());
    scene_.groups.push_back({.seat = {.panel = options_.side, .pair = row}});
  }

  for (const NodeId id : nodes) {
    Box box = box_for(id);
    box.group = group;
    place_closed(std::move(box), {&id, 1}, row);
  }
}

void PanelBuilder::place_closed(Box box, std::span<const NodeId> nodes, uint32_t row) {
  blame_.annotate(box, nodes);
  if (options_.greys_matches && !blame_.mentions(nodes)) box.mark = Mark::muted;
  box.seat.pair = row;
  placer_.place(std::move(box), nodes);
}

void PanelBuilder::place_missing(std::string words, uint32_t row) {
  scene_.boxes.push_back({.kind = Box::Kind::absent, .title = std::move(words), .seat = {.pair = row}});
}

void PanelBuilder::finish(uint32_t row_count) {
  placer_.connect();
  pair_outputs(row_count);
  for (Box& box : std::span(scene_.boxes).subspan(first_box_)) box.seat.panel = options_.side;
}

// The outputs of a row pair up in their order, with numbers that no row has. With 10 rows, those of row 3 are the
// pairs 13, 23 and so on in both panels.
void PanelBuilder::pair_outputs(uint32_t row_count) {
  std::map<uint32_t, uint32_t> outputs_of_row;
  for (const Edge& edge : std::span(scene_.edges).subspan(first_edge_)) {
    Box& output = scene_.boxes[edge.to];
    if (output.kind != Box::Kind::output) continue;
    if (options_.greys_matches) output.mark = Mark::muted;

    const std::optional<uint32_t> row = scene_.boxes[edge.from].seat.pair;
    if (!row) continue;
    const uint32_t ordinal = ++outputs_of_row[*row];
    output.seat.pair = *row + row_count * ordinal;
  }
}

}  // namespace mxviz::views

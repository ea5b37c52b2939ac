// The picture of one node and what lies near it.
#include <utility>
#include <vector>

#include "picture/views/graph_placer.h"
#include "picture/views/model_view.h"
#include "picture/views/node_labels.h"

namespace mxviz::views {
namespace {

std::vector<NodeId> nodes_before(const Graph& graph, NodeId id) {
  std::vector<NodeId> nodes;
  for (const TensorRef input : graph[id].inputs) {
    if (input.present()) nodes.push_back(input.node);
  }
  return nodes;
}

std::vector<NodeId> nodes_after(const Graph& graph, NodeId id) {
  std::vector<NodeId> nodes;
  for (const Use& use : graph.uses(id)) nodes.push_back(use.node);
  return nodes;
}

using NextNodes = std::vector<NodeId> (*)(const Graph&, NodeId);

// Marks what is up to `depth` steps from `centre`, in one direction.
void mark_near(const Graph& graph, NodeId centre, size_t depth, NextNodes next_nodes, std::vector<bool>& is_near) {
  std::vector<NodeId> ring{centre};
  for (size_t step = 0; step < depth && !ring.empty(); ++step) {
    std::vector<NodeId> next_ring;
    for (const NodeId id : ring) {
      for (const NodeId next : next_nodes(graph, id)) {
        if (is_near[next]) continue;
        is_near[next] = true;
        next_ring.push_back(next);
      }
    }
    ring = std::move(next_ring);
  }
}

}  // namespace

Scene neighbourhood_scene(const Analysis& analysis, NodeId centre, size_t depth, bool show_weights) {
  const Graph& graph = analysis.graph;
  std::vector<bool> is_near(graph.size());
  is_near[centre] = true;
  mark_near(graph, centre, depth, nodes_before, is_near);
  mark_near(graph, centre, depth, nodes_after, is_near);

  const Subject subject(analysis);
  const bool has_weight_boxes = show_weights || subject.is_weight(centre);
  Scene scene;
  GraphPlacer placer(subject, scene, {.show_weights = has_weight_boxes, .is_excerpt = true});
  for (NodeId id = 0; id < graph.size(); ++id) {
    const bool is_variable = graph[id].is_variable();
    if (!is_near[id] || (is_variable && id != centre)) continue;  // the placer adds the other variables

    Box box = is_variable ? variable_box(subject, id) : operator_box(subject, id, {}, !has_weight_boxes);
    if (id == centre && box.mark == Mark::none) box.mark = Mark::focus;
    placer.place(std::move(box), {&id, 1});
  }
  placer.connect();
  dim_unchanged_labels(scene);
  return scene;
}

}  // namespace mxviz::views

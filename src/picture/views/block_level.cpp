#include "picture/views/block_level.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>

#include "picture/views/dangling.h"
#include "picture/views/links.h"
#include "picture/views/node_labels.h"

namespace mxviz::views {
namespace {

// Stands for all that is before a block, or after it. A stub may say "to `name`".
BoxId add_outside_box(Scene& scene, std::string name) {
  scene.boxes.push_back({.kind = Box::Kind::input, .name = std::move(name), .size = Size{8, 8}});
  return static_cast<BoxId>(scene.boxes.size() - 1);
}

// The level around has labelled what comes in.
void clear_labels_from(BoxId box, Scene& scene) {
  for (Edge& edge : scene.edges) {
    if (edge.from != box) continue;
    edge.label.clear();
    edge.port.clear();
  }
}

std::vector<TensorRef> drawn_inputs(const Subject& subject, NodeId id) {
  const Graph& graph = subject.graph();
  const Node& node = graph[id];
  std::vector<TensorRef> inputs;
  for (size_t port = 0; port < node.inputs.size(); ++port) {
    const TensorRef input = node.inputs[port];
    if (!input.present() || subject.is_weight(input.node)) continue;
    if (!name_behind_guess(graph, id, port)) inputs.push_back(input);
  }
  return inputs;
}

}  // namespace

size_t add_level_inside(Levels& all, Level& around, BoxId owner, size_t subject, bool starts_open) {
  const Box& box = around.scene.boxes[owner];
  const std::string title = box.count > 1 ? fmt::format("{} ×{}", box.title, box.count) : box.title;
  Level level{.subject = subject, .depth = around.depth + 1, .starts_open = starts_open};
  level.scene.groups.push_back({.title = title, .detail = box.name, .mark = box.mark, .badge = box.badge});

  const size_t index = all.levels.size();
  around.inside[owner] = index;
  all.levels.push_back(std::move(level));
  return index;
}

std::vector<std::vector<TensorRef>> leaving_tensors(const Scene& scene) {
  std::vector<std::vector<TensorRef>> leaving(scene.boxes.size());
  for (const Edge& edge : scene.edges) {
    leaving[edge.from].insert(leaving[edge.from].end(), edge.tensors.begin(), edge.tensors.end());
  }
  return leaving;
}

void connect_block(const Subject& subject, Scene& scene, std::vector<TensorRef> leaving) {
  std::unordered_map<NodeId, BoxId> box_of;
  for (BoxId box = 0; box < scene.boxes.size(); ++box) {
    for (const NodeId id : scene.boxes[box].nodes) box_of[id] = box;
  }
  const BoxId before = add_outside_box(scene, "");
  const BoxId after = add_outside_box(scene, "the end of this block");

  Links links;
  for (BoxId box = 0; box < before; ++box) {
    for (const NodeId id : scene.boxes[box].nodes) {
      for (const TensorRef input : drawn_inputs(subject, id)) {
        const auto producer = box_of.find(input.node);
        links.add(producer == box_of.end() ? before : producer->second, box, input);
      }
    }
  }
  std::ranges::sort(leaving);
  for (const TensorRef tensor : leaving) links.add(box_of.at(tensor.node), after, tensor);

  links.draw(subject, scene);
  dim_unchanged_labels(scene);
  clear_labels_from(before, scene);
}

}  // namespace mxviz::views

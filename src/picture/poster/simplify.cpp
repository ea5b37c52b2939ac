#include "picture/poster/simplify.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "base/diag/letter_case.h"

namespace mxviz::poster {
namespace {

constexpr size_t kMostSingleEnds = 6;  // inputs, or outputs

// By box: whether an input or a layer comes before it, or it is one.
std::vector<bool> reached_by_data(const Scene& scene, const std::vector<std::set<BoxId>>& readers) {
  std::vector<BoxId> waiting = all_boxes(scene);
  std::erase_if(waiting,
                [&](BoxId id) { return scene.boxes[id].has_header() && scene.boxes[id].family != Family::layer; });

  std::vector<bool> is_reached(scene.boxes.size());
  while (!waiting.empty()) {
    const BoxId id = waiting.back();
    waiting.pop_back();
    if (is_reached[id]) continue;
    is_reached[id] = true;
    waiting.insert(waiting.end(), readers[id].begin(), readers[id].end());
  }
  return is_reached;
}

void stack_ends_of_kind(Scene& scene, Box::Kind kind) {
  const auto count = static_cast<size_t>(std::ranges::count(scene.boxes, kind, &Box::kind));
  if (count <= kMostSingleEnds) return;

  std::vector<std::set<BoxId>> neighbours(scene.boxes.size());
  for (const Edge& edge : scene.edges) {
    neighbours[edge.from].insert(edge.to);
    neighbours[edge.to].insert(edge.from);
  }

  std::vector<BoxId> hosts = all_boxes(scene);
  std::map<std::set<BoxId>, BoxId> stack_beside;
  for (BoxId id = 0; id < scene.boxes.size(); ++id) {
    const Box& box = scene.boxes[id];
    if (box.kind != kind || stands_out(box.mark)) continue;
    hosts[id] = stack_beside.try_emplace(neighbours[id], id).first->second;
    if (hosts[id] == id) continue;

    Box& stack = scene.boxes[hosts[id]];
    stack.count += box.count;
    if (box.title != stack.title) stack.detail = box.count > 1 ? box.detail : "to " + box.title;
  }
  merge_boxes(scene, hosts);
}

}  // namespace

std::vector<BoxId> all_boxes(const Scene& scene) {
  std::vector<BoxId> boxes(scene.boxes.size());
  std::iota(boxes.begin(), boxes.end(), 0);
  return boxes;
}

void merge_boxes(Scene& scene, const std::vector<BoxId>& hosts) {
  std::vector<Box> kept;
  std::vector<BoxId> new_ids(hosts.size());
  for (BoxId id = 0; id < hosts.size(); ++id) {
    if (hosts[id] != id) continue;
    new_ids[id] = static_cast<BoxId>(kept.size());
    kept.push_back(std::move(scene.boxes[id]));
  }
  for (BoxId id = 0; id < hosts.size(); ++id) {
    if (hosts[id] == id) continue;
    new_ids[id] = new_ids[hosts[id]];
    std::vector<NodeId>& nodes = kept[new_ids[id]].nodes;
    nodes.insert(nodes.end(), scene.boxes[id].nodes.begin(), scene.boxes[id].nodes.end());
  }
  scene.boxes = std::move(kept);

  for (Edge& edge : scene.edges) {
    edge.from = new_ids[edge.from];
    edge.to = new_ids[edge.to];
  }
  std::erase_if(scene.edges, [](const Edge& edge) { return edge.from == edge.to; });
}

bool is_background(const Node& node) {
  // By how their names end, as each has several: Reshape, _npx_reshape.
  static constexpr std::array<std::string_view, 15> kEndings = {
      "reshape", "reshape_like", "flatten",  "transpose", "swapaxis",      "swapaxes", "expand_dims",  "squeeze",
      "dropout", "_copy",        "identity", "blockgrad", "stop_gradient", "amp_cast", "amp_multicast"};
  if (node.family == Family::source) return true;
  if (node.family == Family::unknown) return false;

  const std::string name = lower_case(node.op);
  return std::ranges::any_of(kEndings, [&](std::string_view ending) { return name.ends_with(ending); });
}

bool absorb_background(const Graph& graph, Scene& scene) {
  std::vector<std::set<BoxId>> readers(scene.boxes.size());
  for (const Edge& edge : scene.edges) readers[edge.from].insert(edge.to);
  const std::vector<bool> has_data = reached_by_data(scene, readers);

  bool has_absorbed = false;
  std::vector<BoxId> hosts = all_boxes(scene);
  for (BoxId id = 0; id < scene.boxes.size(); ++id) {
    const Box& box = scene.boxes[id];
    if (!box.has_header() || stands_out(box.mark) || readers[id].size() != 1) continue;
    const BoxId reader = *readers[id].begin();
    const bool is_all_background =
        std::ranges::all_of(box.nodes, [&](NodeId node) { return is_background(graph[node]); });
    const bool only_prepares_weights = !has_data[id];
    if (!(is_all_background || only_prepares_weights) || !scene.boxes[reader].has_header()) continue;
    hosts[id] = reader;
    has_absorbed = true;
  }

  for (BoxId& host : hosts) {
    while (hosts[host] != host) host = hosts[host];
  }
  merge_boxes(scene, hosts);
  return has_absorbed;
}

void stack_ends(Scene& scene) {
  stack_ends_of_kind(scene, Box::Kind::input);
  stack_ends_of_kind(scene, Box::Kind::output);
}

void merge_parallel_edges(Scene& scene) {
  std::vector<Edge> merged;
  std::map<std::pair<BoxId, BoxId>, size_t> index_of_pair;
  for (Edge& edge : scene.edges) {
    const auto [entry, is_new] = index_of_pair.try_emplace({edge.from, edge.to}, merged.size());
    if (is_new) {
      merged.push_back(std::move(edge));
      continue;
    }
    Edge& first = merged[entry->second];
    first.tensors.insert(first.tensors.end(), edge.tensors.begin(), edge.tensors.end());
    first.mark = std::max(first.mark, edge.mark);
  }

  // Two edges leave as one line only if they carry the same tensors.
  std::map<std::vector<TensorRef>, uint32_t> outputs;
  for (Edge& edge : merged) {
    std::ranges::sort(edge.tensors);
    const auto repeats = std::ranges::unique(edge.tensors);
    edge.tensors.erase(repeats.begin(), repeats.end());
    edge.output = outputs.try_emplace(edge.tensors, static_cast<uint32_t>(outputs.size())).first->second;
  }
  scene.edges = std::move(merged);
}

}  // namespace mxviz::poster

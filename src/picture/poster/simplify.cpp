#include "picture/poster/simplify.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/structure/data_flow.h"
#include "analysis/structure/operations.h"
#include "base/diag/letter_case.h"

namespace mxviz::poster {
namespace {

constexpr size_t kMostSingleEnds = 6;  // inputs, or outputs

// Masks, slices and reshapes. A split is no such step, as it is where the paths of a cell part.
bool only_moves_numbers(const Node& node) {
  const bool is_top_k = lower_case(node.op) == "topk";
  const bool moves = node.family == Family::reshaping || (node.family == Family::indexing && !is_top_k);
  return is_background(node) || (moves && !structure::stands_alone(node));
}

// It computes nothing that a reader looks for by name.
bool is_plain_arithmetic(const Node& node) {
  return only_moves_numbers(node) || node.family == Family::arithmetic || node.family == Family::reduction ||
         node.family == Family::reshaping;
}

// By box: whether a figure in a paper would leave it out.
std::vector<bool> minor_boxes(const Graph& graph, const std::vector<bool>& is_main, const Scene& scene) {
  std::vector<std::set<BoxId>> main_sources(scene.boxes.size());
  for (const Edge& edge : scene.edges) {
    const auto is_main_tensor = [&](TensorRef tensor) { return is_main[tensor.node]; };
    if (std::ranges::any_of(edge.tensors, is_main_tensor)) main_sources[edge.to].insert(edge.from);
  }

  std::vector<bool> is_minor(scene.boxes.size());
  for (BoxId id = 0; id < scene.boxes.size(); ++id) {
    const Box& box = scene.boxes[id];
    if (!box.has_header() || stands_out(box.mark)) continue;
    const auto is_side_work = [&](NodeId node) { return !is_main[node] && is_plain_arithmetic(graph[node]); };
    const auto is_minor_step = [&](NodeId node) { return is_side_work(node) || only_moves_numbers(graph[node]); };
    const bool only_concatenates =
        box.nodes.size() == 1 && structure::does(graph[box.nodes.front()], structure::Operation::concatenation);
    const bool is_join = only_concatenates || (main_sources[id].size() > 1 && is_main[box.nodes.back()]);
    is_minor[id] = !is_join && std::ranges::all_of(box.nodes, is_minor_step);
  }
  return is_minor;
}

// Such as the clipping and masking of boxes before NMS.
bool prepares_for_detection(const Graph& graph, const Box& box, const Box& reader) {
  const auto is_arithmetic = [&](NodeId id) { return is_plain_arithmetic(graph[id]); };
  if (!box.has_header() || box.count > 1 || stands_out(box.mark) || reader.family != Family::detection) return false;
  return std::ranges::all_of(box.nodes, is_arithmetic);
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
  if (node.family == Family::source) return node.inputs.empty() || structure::takes_only_shape(node, 0);
  if (node.family == Family::unknown) return false;

  const std::string name = lower_case(node.op);
  return std::ranges::any_of(kEndings, [&](std::string_view ending) { return name.ends_with(ending); });
}

std::vector<bool> main_line(const Graph& graph) {
  std::vector<bool> is_main = structure::learned_nodes(graph);
  if (std::ranges::none_of(is_main, std::identity{})) is_main.flip();
  return is_main;
}

bool absorb_background(const Graph& graph, const std::vector<bool>& is_main, Scene& scene) {
  std::vector<std::set<BoxId>> readers(scene.boxes.size());
  std::vector<std::set<BoxId>> sources(scene.boxes.size());
  for (const Edge& edge : scene.edges) {
    readers[edge.from].insert(edge.to);
    sources[edge.to].insert(edge.from);
  }
  const auto has_operators = [&](BoxId id) { return scene.boxes[id].has_header(); };
  const std::vector<bool> is_minor = minor_boxes(graph, is_main, scene);

  // Backwards, so that the readers of a box have found their hosts.
  bool has_absorbed = false;
  std::vector<BoxId> hosts = all_boxes(scene);
  for (auto after = static_cast<BoxId>(scene.boxes.size()); after > 0; --after) {
    const BoxId id = after - 1;
    std::set<BoxId> reading_hosts;
    for (const BoxId reader : readers[id]) reading_hosts.insert(hosts[reader]);
    const bool gives_only_outputs = std::ranges::none_of(reading_hosts, has_operators);
    const std::set<BoxId>& possible_hosts = gives_only_outputs ? sources[id] : reading_hosts;
    if (possible_hosts.size() != 1) continue;

    const BoxId host = *possible_hosts.begin();
    if (!has_operators(host) || (gives_only_outputs && is_minor[host])) continue;
    const bool prepares = !gives_only_outputs && prepares_for_detection(graph, scene.boxes[id], scene.boxes[host]);
    if (!is_minor[id] && !prepares) continue;
    hosts[id] = host;
    has_absorbed = true;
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

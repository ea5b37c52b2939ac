#include "model/cures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "model/typed.h"
#include "model/wording.h"
#include "mxnet_ops/registry.h"

namespace mxviz::model {
namespace {

constexpr size_t kMostConflicts = 3;
constexpr size_t kNearestSuspects = 4;
constexpr int64_t kNodeBudget = 60'000;              // of inference, over all trials: a fraction of a second
constexpr int64_t kSizeReach = 32;                   // most networks shrink an image by this factor at most
constexpr int64_t kLargestInput = int64_t{1} << 40;  // arithmetic on anything less cannot overflow

struct Cure {
  std::string advice;
  std::vector<std::pair<NodeId, Node>> nodes;  // replaced
  Givens givens;                               // replaced
};
using Cures = std::vector<Cure>;

std::string_view text_of(const Node& node, std::string_view key) {
  const auto* text = find_value<std::string>(node.attributes, key);
  return text != nullptr ? *text : std::string_view();
}

// The culprit, then what it depends on, nearest first.
std::vector<NodeId> upstream_of(const Graph& graph, NodeId culprit) {
  std::vector<NodeId> order = {culprit};
  std::vector<bool> seen(graph.size());
  for (size_t next = 0; next < order.size(); ++next) {
    for (const TensorRef input : graph[order[next]].inputs) {
      if (!input.present() || seen[input.node]) continue;
      seen[input.node] = true;
      order.push_back(input.node);
    }
  }
  return order;
}

Node with_attribute(Node node, const std::string& key, std::string value) {
  set(node.attributes, {key, std::move(value)});
  return node;
}

void add_pooling_cures(const Graph& graph, const std::vector<NodeId>& upstream, Cures& cures) {
  const auto can_change = [&](NodeId id, std::string_view convention) {
    return graph[id].op == "Pooling" && text_of(graph[id], "pooling_convention") != convention;
  };
  for (const std::string convention : {"full", "valid"}) {
    const std::string advice =
        fmt::format("round {} with pooling_convention={} in", convention == "full" ? "up" : "down", convention);
    Cure everywhere{.advice = advice + " every Pooling"};
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (can_change(id, convention))
        everywhere.nodes.emplace_back(id, with_attribute(graph[id], "pooling_convention", convention));
    }
    size_t suspects = 0;
    for (const NodeId id : upstream) {
      if (!can_change(id, convention) || ++suspects > kNearestSuspects) continue;
      cures.push_back({.advice = fmt::format("{} {}", advice, described(graph[id])),
                       .nodes = {{id, with_attribute(graph[id], "pooling_convention", convention)}}});
    }
    if (suspects > 0 && everywhere.nodes.size() > 1) cures.push_back(std::move(everywhere));
  }
}

void add_padding_cures(const Analysis& analysis, const std::vector<NodeId>& upstream, Cures& cures) {
  size_t suspects = 0;
  for (const NodeId id : upstream) {
    const Node& node = analysis.graph[id];
    if (node.op != "Convolution" || node.inputs.size() < 2) continue;
    std::optional<Ints> pads = analysis.facts[node.inputs[1]].shape.from(2).numbers();
    if (!pads || std::ranges::count(*pads, 1) == std::ssize(*pads) || ++suspects > kNearestSuspects) continue;
    for (int64_t& pad : *pads) pad = (pad - 1) / 2;
    const std::string tuple = fmt::format("({})", fmt::join(*pads, ", "));
    cures.push_back({.advice = fmt::format("keep the size with pad={} in {}", tuple, described(node)),
                     .nodes = {{id, with_attribute(node, "pad", tuple)}}});
  }
}

void add_broadcast_cure(const Graph& graph, NodeId culprit, Cures& cures) {
  constexpr std::string_view kElementwise = "elemwise_";
  Node node = graph[culprit];
  if (!node.op.starts_with(kElementwise)) return;
  node.op.replace(0, kElementwise.size(), "broadcast_");
  cures.push_back({.advice = fmt::format("use {}, since {} does not broadcast", node.op, graph[culprit].op),
                   .nodes = {{culprit, node}}});
}

Cure input_cure(const Graph& graph, NodeId id, Given given, const Shape& shape, std::string_view why) {
  std::vector<std::string> sizes;
  for (const Dim& dim : shape) sizes.push_back(dim.str());
  given.shape = shape;
  const Typed flag{.flag = "--shape", .after = fmt::format("={}", fmt::join(sizes, ","))};
  return {.advice = fmt::format("{}: {}", why, flag.with(graph[id].name)), .givens = {{id, given}}};
}

void add_layout_cures(const Graph& graph, NodeId id, const Given& given, const Shape& shape, Cures& cures) {
  cures.push_back(input_cure(graph, id, given, shape.inserted(0, 1), "add the batch axis"));
  if (shape.rank() == 4 && shape[3].is_number() && shape[3].number() <= 4) {
    cures.push_back(input_cure(graph, id, given, shape.permuted({0, 3, 1, 2}), "put the channels before the height"));
  }
}

void add_size_cures(const Graph& graph, NodeId id, const Given& given, const Shape& shape, Cures& cures) {
  if (shape.rank() != 4 || !shape[2].is_number() || !shape[3].is_number()) return;
  const auto add = [&](const Shape& other) {
    if (other != shape) cures.push_back(input_cure(graph, id, given, other, "the model fits another input size"));
  };
  for (const int64_t channels : {3, 1}) add(shape.with(1, channels));
  const auto rounded_up = [](const Dim& size) { return ceil_divide(size, kSizeReach) * kSizeReach; };
  add(shape.with(2, rounded_up(shape[2])).with(3, rounded_up(shape[3])));
  for (const int64_t side : {224, 227, 299, 112, 28, 32, 48, 64, 96, 128, 256, 300, 416, 512})
    add(shape.with(2, side).with(3, side));
  for (int64_t step = 1; step <= kSizeReach; ++step) {
    for (const int64_t change : {step, -step}) {
      if (std::min(shape[2].number(), shape[3].number()) + change > 0)
        add(shape.with(2, shape[2] + change).with(3, shape[3] + change));
    }
  }
}

// Likeliest first.
Cures cures_for(const Analysis& analysis, const Givens& givens, NodeId culprit) {
  const Graph& graph = analysis.graph;
  const std::vector<NodeId> upstream = upstream_of(graph, culprit);
  Cures cures;
  const auto for_each_input = [&](const auto add_cures) {
    size_t suspects = 0;
    for (const NodeId id : upstream) {
      const auto given = givens.find(id);
      if (given == givens.end() || !given->second.shape || ++suspects > kNearestSuspects) continue;
      const Shape& shape = *given->second.shape;
      const auto is_huge = [](const Dim& dim) { return dim.maybe_number() > kLargestInput; };
      if (shape.has_rank() && shape.rank() < 5 && std::ranges::none_of(shape, is_huge))
        add_cures(graph, id, given->second, shape, cures);
    }
  };
  if (graph.dialect() != Dialect::onnx) {
    add_broadcast_cure(graph, culprit, cures);
    add_pooling_cures(graph, upstream, cures);
    add_padding_cures(analysis, upstream, cures);
  }
  for_each_input(add_layout_cures);
  for_each_input(add_size_cures);
  return cures;
}

std::set<NodeId> culprits_of(const Findings& findings) {
  std::set<NodeId> culprits;
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::error)
      culprits.insert(finding.node_ids.empty() ? kNoNode : finding.node_ids.front());
  }
  return culprits;
}

// It works if it clears the culprit and brings no new error.
bool works(Cure cure, const Analysis& analysis, const Givens& givens, int64_t version, NodeId culprit) {
  Graph graph = analysis.graph;
  for (auto& [id, node] : cure.nodes) {
    std::erase_if(node.attributes, [](const Attribute& attribute) { return attribute.is_default; });
    const bool is_valid = !has_errors(mxnet_ops::resolve(node, graph.dialect(), version));
    if (!is_valid || node.outputs.size() != graph[id].outputs.size() || node.ports.size() != node.inputs.size())
      return false;
    graph.edit(id) = std::move(node);
  }
  cure.givens.insert(givens.begin(), givens.end());
  const std::set<NodeId> left = culprits_of(analyse(std::move(graph), cure.givens).findings);
  return !left.contains(culprit) && std::ranges::includes(culprits_of(analysis.findings), left);
}

}  // namespace

bool is_shape_conflict(const Finding& finding) {
  return finding.severity == Severity::error && finding.code == "shape" && !finding.node_ids.empty();
}

void suggest_cures(Analysis& analysis, const Givens& givens, int64_t version) {
  int64_t budget = kNodeBudget;
  size_t conflicts = 0;
  for (Finding& finding : analysis.findings) {
    if (!is_shape_conflict(finding) || ++conflicts > kMostConflicts) continue;
    for (const Cure& cure : cures_for(analysis, givens, finding.node_ids.front())) {
      budget -= analysis.graph.size();
      if (budget < 0) return;
      if (!works(cure, analysis, givens, version, finding.node_ids.front())) continue;
      finding.help = cure.advice;
      break;
    }
  }
}

}  // namespace mxviz::model

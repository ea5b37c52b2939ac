#include "analysis/check/labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>

#include "analysis/names/names.h"
#include "base/diag/mention.h"
#include "base/diag/phrases.h"

namespace mxviz::check {
namespace {

// Where a node's result goes.
struct Reach {
  bool layer = false;
  bool loss = false;  // with no layer between: the label of a loss, or any input of one that predicts nothing
};

std::vector<Reach> reach_of_nodes(const Graph& graph) {
  std::vector<Reach> reach(graph.size());
  for (NodeId id = graph.size(); id-- > 0;) {
    const Node& node = graph[id];
    const bool is_layer = node.family == Family::layer;
    const bool is_pure_loss = node.family == Family::loss && !also_predicts(node);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (!node.inputs[i].present()) continue;
      Reach& source = reach[node.inputs[i].node];
      source.layer |= is_layer || reach[id].layer;
      source.loss |= node.slot(i) == Slot::label || is_pure_loss || (reach[id].loss && !is_layer);
    }
  }
  return reach;
}

std::vector<bool> dependent_nodes(const Graph& graph, const std::vector<NodeId>& labels) {
  std::vector<bool> depends(graph.size());
  for (const NodeId id : labels) depends[id] = true;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const bool matters = node.inputs[i].present() && (node.slot(i) != Slot::label || !also_predicts(node));
      if (matters && depends[node.inputs[i].node]) depends[id] = true;
    }
  }
  return depends;
}

// The outputs that need no label or, if all do, the last results before the labels come in.
std::set<TensorRef> heads_without(const Graph& graph, const std::vector<NodeId>& labels) {
  const std::vector<bool> depends = dependent_nodes(graph, labels);
  std::set<TensorRef> heads;
  const auto offer = [&](TensorRef tensor) {
    if (!tensor.present() || depends[tensor.node]) return;
    while (graph[tensor.node].op == "BlockGrad") tensor = graph[tensor.node].inputs.front();
    if (!graph[tensor.node].is_variable()) heads.insert(tensor);
  };
  std::ranges::for_each(graph.heads, offer);
  if (!heads.empty()) return heads;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (depends[id]) std::ranges::for_each(graph[id].inputs, offer);
  }
  return heads;
}

}  // namespace

bool also_predicts(const Node& node) { return node.family == Family::loss && node.op.ends_with("Output"); }

std::vector<NodeId> labels_among(const Analysis& analysis, const std::vector<NodeId>& inputs) {
  const std::vector<Reach> reach = reach_of_nodes(analysis.graph);
  std::vector<NodeId> labels = inputs;
  std::erase_if(labels,
                [&](NodeId id) { return analysis.roles[id] != Role::label && (reach[id].layer || !reach[id].loss); });
  // An autoencoder's data is its label too.
  return labels.size() == inputs.size() ? std::vector<NodeId>() : labels;
}

Finding labels_left_as_inputs(const Graph& graph, const std::vector<NodeId>& labels) {
  constexpr size_t kMostFlags = 12;
  Finding finding{.severity = Severity::warning, .code = "label-input"};
  for (const NodeId id : labels) graph.blame(finding, id);
  const bool is_one = labels.size() == 1;
  finding.message = fmt::format("the export asks for the label{} {}, because an output is computed from {}",
                                is_one ? "" : "s", listed(finding.nodes), is_one ? "it" : "them");
  const std::set<TensorRef> heads = heads_without(graph, labels);
  if (heads.empty() || heads.size() > kMostFlags) {
    finding.help = fmt::format("this graph is for training; choose its outputs with {}, from those that '{}' lists",
                               mention(option::heads), mention(option::list_tensors));
    return finding;
  }
  finding.help = "this graph is for training; to export only what needs no label, add:";
  for (const TensorRef head : heads) finding.help += ' ' + mention(option::heads, names::pickable_name(graph, head));
  return finding;
}

}  // namespace mxviz::check

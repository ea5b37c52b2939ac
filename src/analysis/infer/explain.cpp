#include "analysis/infer/explain.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/diag/mention.h"
#include "base/graph/described.h"

namespace mxviz {
namespace {

Note shape_note(const Graph& graph, const Facts& facts, TensorRef tensor) {
  const NodeId source = facts.shape_source(tensor);
  const Node& node = graph[source];
  std::string origin = fmt::format("{} {}", source == tensor.node ? "made by" : "as needed by", described(node));
  if (node.is_variable()) origin = node.value ? "as stored in the weights" : "as given";
  return {.message = fmt::format("'{}' is {}, {}", graph.name_of(tensor), facts[tensor].shape.str(), origin),
          .place = {.pointer = node.is_variable() ? "" : node.pointer}};
}

Note dtype_note(const Graph& graph, TensorRef tensor, DType dtype) {
  const Node& node = graph[tensor.node];
  return {.message = fmt::format("'{}' is {}{}", graph.name_of(tensor), name_of(dtype),
                                 node.is_variable() ? "" : fmt::format(", made by {}", described(node)))};
}

}  // namespace

void explain(Finding& finding, const Graph& graph, const Facts& facts, NodeId id) {
  constexpr size_t kMostNotes = 4;
  const Node& node = graph[id];
  finding.message = fmt::format("{}: {}", described(node), finding.message);
  graph.blame(finding, id);
  const bool of_shapes = finding.code == "shape";
  if (finding.severity != Severity::error || !(of_shapes || finding.code == "dtype") || !finding.notes.empty()) return;

  // Of many inputs, one of each kind is enough to show the odd one.
  std::vector<std::string> shown;
  for (const TensorRef input : node.inputs) {
    const TensorFacts& known = facts[input];
    if (of_shapes ? !known.shape.has_rank() || facts.shape_source(input) == id : !known.dtype) continue;
    std::string kind = of_shapes ? known.shape.str() : std::string(name_of(*known.dtype));
    if (std::ranges::count(shown, kind) > 0) continue;
    shown.push_back(std::move(kind));
    finding.notes.push_back(of_shapes ? shape_note(graph, facts, input) : dtype_note(graph, input, *known.dtype));
    if (shown.size() == kMostNotes) break;
  }
  if (finding.help.empty()) {
    finding.help =
        of_shapes
            ? fmt::format("check the input shapes given with {}, and this node's attributes", mention(option::shapes))
            : fmt::format("check the dtypes given with {}, or put a Cast before this node", mention(option::dtypes));
  }
}

}  // namespace mxviz

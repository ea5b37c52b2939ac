#include "report/outputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <unordered_map>
#include <unordered_set>

#include "analysis/infer/analysis.h"
#include "analysis/names/names.h"

namespace mxviz::report {
namespace {

Json tensors_json(const Analysis& analysis, const std::vector<TensorRef>& tensors) {
  std::vector<Json> rows;
  rows.reserve(tensors.size());
  for (const TensorRef tensor : tensors) {
    const Node& node = analysis.graph[tensor.node];
    rows.push_back(Json::object({{"name", node.outputs[tensor.index].name},
                                 {"node", node.name},
                                 {"op", node.is_variable() ? Json() : Json(node.op)},
                                 {"index", tensor.index},
                                 {"hidden", node.outputs[tensor.index].hidden},
                                 {"shape", analysis.facts[tensor].shape},
                                 {"dtype", analysis.facts[tensor].dtype}}));
  }
  return Json::rows(rows);
}

// How to pick each tensor whose name is shared: "relu_output@2".
std::unordered_map<TensorRef, std::string> picks_of_by_name(const Graph& graph) {
  std::unordered_map<std::string_view, std::vector<TensorRef>> by_name;
  for (const TensorRef tensor : names::all_tensors(graph)) by_name[graph.name_of(tensor)].push_back(tensor);
  std::unordered_map<TensorRef, std::string> picks;
  for (const auto& [name, tensors] : by_name) {
    for (size_t i = 0; tensors.size() > 1 && i < tensors.size(); ++i)
      picks[tensors[i]] = fmt::format("{}@{}", name, i + 1);
  }
  return picks;
}

}  // namespace

Json::Members outputs_json(const Analysis& analysis, const std::vector<TensorRef>& tensors) {
  const Graph& graph = analysis.graph;
  const std::vector<bool> is_state = auxiliary_states(graph);
  std::vector<std::string_view> arguments;
  std::vector<std::string_view> states;
  std::vector<std::string_view> heads;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].is_variable()) (is_state[id] ? states : arguments).emplace_back(graph[id].name);
  }
  heads.reserve(graph.heads.size());
  for (const TensorRef head : graph.heads) heads.emplace_back(graph.name_of(head));
  return {{"tensors", tensors_json(analysis, tensors)},
          {"arguments", arguments},
          {"auxiliary_states", states},
          {"outputs", heads}};
}

Table outputs_table(const Analysis& analysis, const std::vector<TensorRef>& tensors, bool with_hidden) {
  const Graph& graph = analysis.graph;
  const std::unordered_set<TensorRef> heads(graph.heads.begin(), graph.heads.end());
  const auto picks = picks_of_by_name(graph);
  Table table{.columns = {{"Name"}, {"Operator"}, {"Shape"}, {"Dtype"}, {"Remarks"}}};
  for (const TensorRef tensor : tensors) {
    const Output& output = graph[tensor.node].outputs[tensor.index];
    if (output.hidden && !with_hidden) continue;
    std::vector<std::string> remarks;
    if (heads.contains(tensor)) remarks.emplace_back("head");
    if (output.hidden) remarks.emplace_back("hidden");
    if (picks.contains(tensor)) remarks.push_back("pick as " + picks.at(tensor));
    const TensorFacts& facts = analysis.facts[tensor];
    table.rows.push_back({output.name, kind_of(analysis, tensor.node), facts.shape.str(),
                          std::string(facts.dtype ? name_of(*facts.dtype) : "?"),
                          fmt::to_string(fmt::join(remarks, ", "))});
  }
  return table;
}

}  // namespace mxviz::report

#include "analysis/names/names.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/names/misses.h"
#include "base/diag/mention.h"
#include "base/diag/numbers.h"
#include "base/diag/phrases.h"
#include "base/graph/described.h"

namespace mxviz::names {
namespace {

constexpr size_t kMostNamesakesShown = 10;

// Nodes are searched as their first outputs, so that one kind of list serves all three look-ups.
using Matches = std::vector<TensorRef>;
using Search = Matches (*)(const Graph& graph, std::string_view name);

Matches tensors_named(const Graph& graph, std::string_view name) {
  Matches matches = all_tensors(graph);
  std::erase_if(matches, [&](TensorRef tensor) { return graph.name_of(tensor) != name; });
  return matches;
}

Matches nodes_named(const Graph& graph, std::string_view name) {
  Matches matches;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].name == name) matches.push_back({id, 0});
  }
  return matches.empty() ? tensors_named(graph, name) : matches;
}

Matches variables_named(const Graph& graph, std::string_view name) {
  Matches matches = nodes_named(graph, name);
  std::erase_if(matches, [&](TensorRef tensor) { return !graph[tensor.node].is_variable(); });
  return matches;
}

[[noreturn]] void refuse_name(Finding finding) { throw Failure(Failure::Kind::model, std::move(finding)); }

[[noreturn]] void refuse_namesakes(const Graph& graph, const Typed& typed, std::string_view name,
                                   const Matches& matches) {
  Finding finding{
      .code = "ambiguous-name",
      .message = fmt::format("{} {} the name '{}'", counted(matches.size(), "node"),
                             matches.size() == 1 ? "has" : "have", name),
      .help = fmt::format("pick one, from @1 to @{}, as in: {}", matches.size(), typed.with(fmt::format("{}@1", name))),
      .place = typed.place()};
  for (const TensorRef match : std::span(matches).first(std::min(matches.size(), kMostNamesakesShown))) {
    const Node& node = graph[match.node];
    std::string message = fmt::format("{}@{} is {}", name, finding.notes.size() + 1, described(node));
    if (!node.inputs.empty() && node.inputs[0].present())
      message += fmt::format(", after '{}'", graph.name_of(node.inputs[0]));
    finding.notes.push_back({.message = std::move(message), .place = {.pointer = node.pointer}});
    finding.nodes.push_back(node.name);
  }
  refuse_name(std::move(finding));
}

// All of that name or, for NAME@N, the one that it picks.
Matches picked(const Graph& graph, const Typed& typed, Search search) {
  const std::string& word = typed.word;
  Matches matches = search(graph, word);
  const size_t at = word.rfind('@');
  if (!matches.empty() || at == std::string::npos) return matches;
  const auto number = whole_number<size_t>(std::string_view(word).substr(at + 1));
  if (!number) return {};
  matches = search(graph, word.substr(0, at));
  if (matches.empty()) return {};
  if (*number == 0 || *number > matches.size()) refuse_namesakes(graph, typed, word.substr(0, at), matches);
  return {matches[*number - 1]};
}

TensorRef only_match(const Graph& graph, const Typed& typed, Search search, std::string_view what) {
  Matches matches = picked(graph, typed, search);
  if (matches.empty()) refuse_name(explain_miss(graph, typed, what));
  // The helpers that the ONNX reader adds carry the name of the node that they serve.
  const auto is_helper = [&](TensorRef tensor) {
    return graph.dialect() == Dialect::onnx && std::ranges::all_of(graph[tensor.node].outputs, &Output::hidden);
  };
  if (!std::ranges::all_of(matches, is_helper)) std::erase_if(matches, is_helper);
  if (matches.size() > 1) refuse_namesakes(graph, typed, typed.word, matches);
  return matches.front();
}

bool is_used(const Graph& graph, TensorRef tensor) {
  return std::ranges::count(graph.heads, tensor) > 0 ||
         std::ranges::count(graph.uses(tensor.node), tensor.index, &Use::output) > 0;
}

}  // namespace

std::vector<TensorRef> all_tensors(const Graph& graph) {
  std::vector<TensorRef> tensors;
  tensors.reserve(graph.tensor_count());
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (uint32_t index = 0; index < graph[id].outputs.size(); ++index) tensors.push_back({id, index});
  }
  return tensors;
}

std::string pickable_name(const Graph& graph, TensorRef tensor) {
  const std::string& name = graph.name_of(tensor);
  const Matches namesakes = tensors_named(graph, name);
  if (namesakes.size() == 1) return name;
  return fmt::format("{}@{}", name, std::ranges::find(namesakes, tensor) - namesakes.begin() + 1);
}

TensorRef find_tensor(const Graph& graph, const Typed& typed, Hidden hidden) {
  const TensorRef tensor = only_match(graph, typed, tensors_named, "output");
  if (!graph[tensor.node].outputs[tensor.index].hidden || hidden == Hidden::accept) return tensor;
  if (hidden == Hidden::refuse && is_used(graph, tensor)) return tensor;
  Finding finding = explain_hidden(graph, typed, tensor);
  if (hidden == Hidden::offer)
    finding.help = fmt::format("to list it: {} {}", typed.with(typed.word), mention(option::hidden, "true"));
  refuse_name(std::move(finding));
}

NodeId find_node(const Graph& graph, const Typed& typed) {
  return only_match(graph, typed, nodes_named, "node or output").node;
}

std::vector<NodeId> find_variables(const Graph& graph, const Typed& typed) {
  std::vector<NodeId> variables;
  for (const TensorRef match : picked(graph, typed, variables_named)) variables.push_back(match.node);
  if (variables.empty()) refuse_name(explain_missing_input(graph, typed));
  return variables;
}

}  // namespace mxviz::names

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

[[noreturn]] void refuse_name(Finding finding) { throw Failure(Failure::Kind::model, std::move(finding)); }

[[noreturn]] void refuse_namesakes(const Graph& graph, const Typed& typed, std::string_view name,
                                   const std::vector<TensorRef>& matches) {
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

bool is_used(const Graph& graph, TensorRef tensor) {
  return std::ranges::count(graph.heads, tensor) > 0 ||
         std::ranges::count(graph.uses(tensor.node), tensor.index, &Use::output) > 0;
}

}  // namespace

Resolver::Matches Resolver::tensors_named(std::string_view name) {
  if (!tensors_) tensors_ = NameTable::of_tensors(graph_);
  return tensors_->find(name);
}

Resolver::Matches Resolver::nodes_named(std::string_view name) {
  if (!nodes_) nodes_ = NameTable::of_nodes(graph_);
  Matches matches = nodes_->find(name);
  return matches.empty() ? tensors_named(name) : matches;
}

Resolver::Matches Resolver::variables_named(std::string_view name) {
  Matches matches = nodes_named(name);
  std::erase_if(matches, [&](TensorRef tensor) { return !graph_[tensor.node].is_variable(); });
  return matches;
}

// All of that name or, for NAME@N, the one that it picks.
Resolver::Matches Resolver::picked(const Typed& typed, Search search) {
  const std::string& word = typed.word;
  Matches matches = (this->*search)(word);
  const size_t at = word.rfind('@');
  if (!matches.empty() || at == std::string::npos) return matches;
  const auto number = whole_number<size_t>(std::string_view(word).substr(at + 1));
  if (!number) return {};
  matches = (this->*search)(word.substr(0, at));
  if (matches.empty()) return {};
  if (*number == 0 || *number > matches.size()) refuse_namesakes(graph_, typed, word.substr(0, at), matches);
  return {matches[*number - 1]};
}

TensorRef Resolver::only_match(const Typed& typed, Search search, std::string_view what) {
  Matches matches = picked(typed, search);
  if (matches.empty()) refuse_name(explain_miss(graph_, typed, what));
  // The helpers that the ONNX reader adds carry the name of the node that they serve.
  const auto is_helper = [&](TensorRef tensor) {
    return graph_.dialect() == Dialect::onnx && std::ranges::all_of(graph_[tensor.node].outputs, &Output::hidden);
  };
  if (!std::ranges::all_of(matches, is_helper)) std::erase_if(matches, is_helper);
  if (matches.size() > 1) refuse_namesakes(graph_, typed, typed.word, matches);
  return matches.front();
}

TensorRef Resolver::find_tensor(const Typed& typed, Hidden hidden) {
  const TensorRef tensor = only_match(typed, &Resolver::tensors_named, "output");
  if (!graph_[tensor.node].outputs[tensor.index].hidden || hidden == Hidden::accept) return tensor;
  if (hidden == Hidden::refuse && is_used(graph_, tensor)) return tensor;
  Finding finding = explain_hidden(graph_, typed, tensor);
  if (hidden == Hidden::offer)
    finding.help = fmt::format("to list it: {} {}", typed.with(typed.word), mention(option::hidden, "true"));
  refuse_name(std::move(finding));
}

NodeId Resolver::find_node(const Typed& typed) {
  return only_match(typed, &Resolver::nodes_named, "node or output").node;
}

std::vector<NodeId> Resolver::find_variables(const Typed& typed) {
  std::vector<NodeId> variables;
  for (const TensorRef match : picked(typed, &Resolver::variables_named)) variables.push_back(match.node);
  if (variables.empty()) refuse_name(explain_missing_input(graph_, typed));
  return variables;
}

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
  const std::vector<TensorRef> namesakes = NameTable::of_tensors(graph).find(name);
  if (namesakes.size() == 1) return name;
  return fmt::format("{}@{}", name, std::ranges::find(namesakes, tensor) - namesakes.begin() + 1);
}

}  // namespace mxviz::names

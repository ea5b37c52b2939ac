#include "analysis/names/misses.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/names/guess.h"
#include "analysis/names/inputs.h"
#include "analysis/names/names.h"
#include "base/diag/mention.h"
#include "base/diag/nearest.h"
#include "base/diag/phrases.h"
#include "base/graph/described.h"

namespace mxviz::names {
namespace {

Note outputs_note(const Node& node) {
  std::vector<std::string> visible;
  std::vector<std::string> hidden;
  for (const Output& output : node.outputs) (output.hidden ? hidden : visible).push_back(output.name);
  std::string message = described(node);
  if (node.is_variable()) {
    message += " is listed under its own name";
  } else if (visible.empty()) {
    message += " has no visible output";
  } else {
    message += fmt::format(" has {}, {}", counted(visible.size(), hidden.empty() ? "output" : "visible output"),
                           listed(visible));
  }
  if (!hidden.empty()) message += fmt::format("; {} {} hidden", listed(hidden), hidden.size() == 1 ? "is" : "are");
  return {.message = std::move(message), .place = {.pointer = node.pointer}};
}

void suggest(Finding& finding, const Graph& graph, const Typed& typed, TensorRef tensor) {
  const Node& node = graph[tensor.node];
  finding.notes.push_back(outputs_note(node));
  finding.nodes.push_back(node.name);
  if (node.outputs[tensor.index].hidden) tensor.index = 0;
  finding.help = did_you_mean(typed.with(pickable_name(graph, tensor)));
}

}  // namespace

Finding explain_miss(const Graph& graph, const Typed& typed, std::string_view what) {
  Finding finding{
      .code = "unknown-output", .message = fmt::format("no {} named '{}'", what, typed.word), .place = typed.place()};
  if (const std::optional<Guess> guess = guess_tensor(graph, typed.word)) {
    if (!guess->cause.empty()) finding.notes.push_back({.message = guess->cause});
    suggest(finding, graph, typed, guess->tensor);
    return finding;
  }
  std::vector<std::string> heads;
  heads.reserve(graph.heads.size());
  for (const TensorRef head : graph.heads) heads.push_back(graph.name_of(head));
  finding.notes.push_back({.message = fmt::format("no name is close to it; the model ends in {}", listed(heads))});
  finding.help = "list every name with: " + mention(option::list_tensors);
  return finding;
}

Finding explain_hidden(const Graph& graph, const Typed& typed, TensorRef tensor) {
  Finding finding{
      .code = "hidden-output",
      .message = fmt::format("'{}' exists, but is a hidden output", typed.word),
      .place = typed.place(),
      .notes = {{.message = "the operator keeps it for its own use, and get_internals() does not list it"}}};
  suggest(finding, graph, typed, tensor);
  return finding;
}

Finding explain_missing_input(const Graph& graph, const Typed& typed) {
  Finding finding{
      .code = "unknown-input", .message = fmt::format("no input named '{}'", typed.word), .place = typed.place()};
  std::vector<std::string> variables;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.is_variable()) {
      variables.push_back(node.name);
    } else if (finding.notes.empty() &&
               (node.name == typed.word || std::ranges::count(node.outputs, typed.word, &Output::name) > 0)) {
      finding.notes.push_back(
          {.message = fmt::format("{} is computed; {} is for variables", described(node), mention(typed.option)),
           .place = {.pointer = node.pointer}});
    }
  }
  const std::vector<std::string> inputs = input_names(graph);
  finding.notes.push_back(
      {.message = inputs.empty()
                      ? "the model has no inputs"
                      : fmt::format("the model has {}, {}", counted(inputs.size(), "input"), listed(inputs, 12))});
  std::optional<std::string> meant = nearest_name(typed.word, inputs);
  if (!meant) meant = nearest_name(typed.word, variables);
  if (!meant && !inputs.empty()) meant = inputs.front();
  if (meant) finding.help = did_you_mean(typed.with(*meant));
  return finding;
}

}  // namespace mxviz::names

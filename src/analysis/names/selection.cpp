#include "analysis/names/selection.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "analysis/names/names.h"
#include "base/diag/mention.h"
#include "base/diag/nearest.h"
#include "base/diag/phrases.h"
#include "ops/mxnet_ops/registry.h"

namespace mxviz::names {
namespace {

std::vector<TensorRef> glob_matches(const Graph& graph, const std::string& glob, bool with_hidden) {
  std::vector<TensorRef> matches = all_tensors(graph);
  std::erase_if(matches, [&](TensorRef tensor) {
    return (!with_hidden && graph[tensor.node].outputs[tensor.index].hidden) ||
           ::fnmatch(glob.c_str(), graph.name_of(tensor).c_str(), 0) != 0;
  });
  return matches;
}

[[noreturn]] void refuse_glob(const Graph& graph, const Typed& glob) {
  Finding finding{.code = "unknown-output",
                  .message = fmt::format("no output matches '{}'", glob.word),
                  .help = "list every name with: " + mention(option::list_tensors),
                  .place = glob.place()};
  for (const std::string& wider : {glob.word + '*', '*' + glob.word, '*' + glob.word + '*'}) {
    if (glob_matches(graph, wider, false).empty()) continue;
    finding.notes = {{.message = "a glob must match the whole name"}};
    finding.help = did_you_mean(glob.with(wider));
    break;
  }
  if (!glob_matches(graph, glob.word, true).empty()) {
    finding.notes = {{.message = "only hidden outputs match, which get_internals() does not list"}};
    finding.help = fmt::format("to list them: {} {}", glob.with(glob.word), mention(option::hidden, "true"));
  }
  throw Failure(Failure::Kind::model, std::move(finding));
}

std::vector<TensorRef> pattern_matches(const Graph& graph, Resolver& resolver, const std::string& pattern,
                                       bool hidden) {
  if (pattern.find_first_of("*?[") != std::string::npos && !resolver.has_tensor(pattern)) {
    if (!glob_matches(graph, pattern, hidden).empty()) return glob_matches(graph, pattern, true);
    if (pattern.find_first_of("*?") != std::string::npos) refuse_glob(graph, {.word = pattern});
  }
  return {resolver.find_tensor({.word = pattern}, hidden ? Hidden::accept : Hidden::offer)};
}

std::string operator_in(const Graph& graph, const Typed& typed, const mxnet_ops::Registry& operators) {
  std::set<std::string> present;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!graph[id].is_variable()) present.insert(graph[id].op);
  }
  if (present.contains(typed.word)) return typed.word;
  const mxnet_ops::Definition* definition = operators.find(typed.word);
  if (definition != nullptr && present.contains(definition->name)) return definition->name;

  const std::vector<std::string> names(present.begin(), present.end());
  Finding finding{.code = "absent-operator",
                  .message = fmt::format("the model has no operator '{}'", typed.word),
                  .place = typed.place(),
                  .notes = {{.message = names.empty() ? "it has only variables" : "it has " + listed(names, 40)}}};
  std::optional<std::string> meant = nearest_name(typed.word, names);
  if (const auto next = present.lower_bound(typed.word);
      !meant && next != present.end() && next->starts_with(typed.word))
    meant = *next;
  if (meant) finding.help = did_you_mean(typed.with(*meant));
  throw Failure(Failure::Kind::model, std::move(finding));
}

}  // namespace

std::vector<TensorRef> select(const Graph& graph, const Selection& selection, const mxnet_ops::Registry& operators) {
  std::vector<bool> matches(graph.tensor_count(), selection.patterns.empty());
  Resolver resolver(graph);
  for (const std::string& pattern : selection.patterns) {
    for (const TensorRef tensor : pattern_matches(graph, resolver, pattern, selection.hidden))
      matches[graph.tensor_index(tensor)] = true;
  }
  std::set<std::string> ops;
  for (const std::string& op : selection.ops)
    ops.insert(operator_in(graph, {.option = option::ops, .word = op}, operators));
  std::vector<TensorRef> tensors = all_tensors(graph);
  std::erase_if(tensors, [&](TensorRef tensor) {
    return !matches[graph.tensor_index(tensor)] || (!ops.empty() && !ops.contains(graph[tensor.node].op));
  });
  return tensors;
}

}  // namespace mxviz::names

#include "analysis/names/guess.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "analysis/names/names.h"
#include "base/diag/nearest.h"
#include "base/diag/numbers.h"

namespace mxviz::names {
namespace {

using MaybeGuess = std::optional<Guess>;

// What other versions of MXNet call an output.
struct OtherSpelling {
  std::string_view op, suffix;
  uint32_t index;
  std::string_view versions;
};
constexpr std::array kOtherSpellings = std::to_array<OtherSpelling>({
    {"RNN", "_state", 1, "up to 1.4"},
    {"RNN", "_state_cell", 2, "up to 1.4"},
    {"RNN", "_output0", 0, "1.5"},
    {"RNN", "_output1", 1, "1.5"},
    {"RNN", "_output2", 2, "1.5"},
    {"CTCLoss", "_output", 0, "up to 1.3"},
    {"CTCLoss", "_grad", 1, "up to 1.3"},
});

// The number in `text`, if it is that between `before` and `after`.
std::optional<uint32_t> number_between(std::string_view text, std::string_view before, std::string_view after = {}) {
  if (text.size() <= before.size() + after.size() || !text.starts_with(before) || !text.ends_with(after))
    return std::nullopt;
  return whole_number<uint32_t>(text.substr(before.size(), text.size() - before.size() - after.size()));
}

MaybeGuess by_other_version(const Node& node, NodeId id, std::string_view suffix) {
  if (node.op == "RNN" && node.outputs.size() == 1 && suffix.starts_with("_state")) {
    return Guess{{id, 0}, "an RNN gives its states only with state_outputs=True"};
  }
  for (const OtherSpelling& spelling : kOtherSpellings) {
    if (spelling.op != node.op || spelling.suffix != suffix || spelling.index >= node.outputs.size()) continue;
    return Guess{{id, spelling.index},
                 fmt::format("that is its name in MXNet {}; mxviz uses the names of 1.9", spelling.versions)};
  }
  return std::nullopt;
}

MaybeGuess by_index(const Node& node, NodeId id, std::string_view suffix) {
  const auto visible = static_cast<uint32_t>(std::ranges::count(node.outputs, false, &Output::hidden));
  const bool is_numbered = node.outputs.front().name == node.name + "_output0";
  if (suffix == "_output" && is_numbered) {
    return Guess{{id, 0},
                 fmt::format("the index is missing: {} numbers its outputs{}", node.op,
                             visible == 1 ? ", even when only one is visible" : "")};
  }
  if (const auto index = number_between(suffix, ""); index && *index < visible && (is_numbered || visible > 1)) {
    return Guess{{id, *index}, "that is how MXNet's ONNX exporter spells it"};
  }
  std::optional<uint32_t> index = number_between(suffix, "_output");
  const bool has_usual_form = index.has_value();
  for (const std::string_view before : {"_output_", "_output:", ":"})
    index = index ? index : number_between(suffix, before);
  for (const std::string_view before : {"_output[", "["}) index = index ? index : number_between(suffix, before, "]");
  if (!index || visible == 0) return std::nullopt;
  if (*index >= visible && (is_numbered || visible > 1)) {
    return Guess{
        {id, visible - 1},
        fmt::format("the index {} is out of range: outputs count from 0, so the last is {}", *index, visible - 1)};
  }
  const TensorRef tensor{id, std::min(*index, visible - 1)};
  if (is_numbered && !has_usual_form) return Guess{tensor, "the index follows '_output' directly"};
  return Guess{tensor, fmt::format("the index is surplus: {} does not number its outputs", node.op)};
}

// The mistakes that are certain, once the word is known to begin with this node's name.
MaybeGuess by_suffix(const Graph& graph, NodeId id, const std::string& word) {
  const Node& node = graph[id];
  const std::string_view suffix = std::string_view(word).substr(node.name.size());
  if (node.is_variable())
    return suffix == "_output" ? MaybeGuess({{id, 0}, "a variable's name takes no suffix"}) : std::nullopt;
  if (suffix.empty()) return Guess{{id, 0}, "that is the name of a node, not of its output"};
  if (MaybeGuess guess = by_other_version(node, id, suffix)) return guess;
  if (MaybeGuess guess = by_index(node, id, suffix)) return guess;
  if (suffix == "_output") return Guess{{id, 0}, fmt::format("{} has no output with the suffix '_output'", node.op)};
  for (uint32_t index = 0; index < node.outputs.size(); ++index) {
    if (node.outputs[index].name.starts_with(word)) return Guess{{id, index}};
  }
  return std::nullopt;
}

// The nodes whose names begin `word`, longest first.
std::vector<NodeId> nodes_beginning(const Graph& graph, const std::string& word) {
  std::vector<NodeId> ids;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!graph[id].outputs.empty() && !graph[id].name.empty() && word.starts_with(graph[id].name)) ids.push_back(id);
  }
  std::ranges::sort(ids, {}, [&](NodeId id) { return std::pair(-std::ssize(graph[id].name), id); });
  return ids;
}

MaybeGuess by_node(const Graph& graph, const std::string& word) {
  for (const NodeId id : nodes_beginning(graph, word)) {
    if (MaybeGuess guess = by_suffix(graph, id, word)) return guess;
  }
  return std::nullopt;
}

template <typename Predicate>
MaybeGuess first_tensor(const Graph& graph, std::string cause, Predicate has_name) {
  for (const TensorRef tensor : all_tensors(graph)) {
    if (has_name(graph.name_of(tensor))) return Guess{tensor, std::move(cause)};
  }
  return std::nullopt;
}

MaybeGuess by_letter_case(const Graph& graph, const std::string& word) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  const std::string with_suffix = word + "_output";
  return first_tensor(graph, "letter case counts in a name", [&](const std::string& name) {
    return std::ranges::equal(name, word, {}, lower, lower) || std::ranges::equal(name, with_suffix, {}, lower, lower);
  });
}

MaybeGuess by_gluon_layer(const Graph& graph, const std::string& word) {
  const std::string layer = word.ends_with("_output") ? word.substr(0, word.rfind('_')) : word;
  const std::string meant = layer + "_fwd_output";
  return first_tensor(graph, "Gluon adds '_fwd' to the name of a layer's node",
                      [&](const std::string& name) { return name == meant; });
}

// Gluon numbers each network that a process makes, so a name from one run has the wrong prefix in the next.
MaybeGuess by_gluon_prefix(const Graph& graph, const std::string& word) {
  std::map<std::string, size_t> uses;
  for (NodeId id = 0; id < graph.size(); ++id) ++uses[gluon_prefix(graph[id].name)];
  const std::string typed_prefix = gluon_prefix(word);
  const bool is_foreign = !uses.contains(typed_prefix) && word != typed_prefix + "output";
  for (const auto& [prefix, count] : uses) {
    if (prefix.empty() || 4 * count < graph.size()) continue;
    for (const size_t dropped : {size_t{0}, is_foreign ? typed_prefix.size() : 0}) {
      const std::string meant = prefix + word.substr(dropped);
      MaybeGuess guess =
          first_tensor(graph, "", [&](const std::string& name) { return name == meant || name == meant + "_output"; });
      if (!guess) guess = by_gluon_layer(graph, meant);
      if (!guess) continue;
      guess->cause = dropped == 0
                         ? fmt::format("names in this model have the Gluon prefix '{}'", prefix)
                         : fmt::format("the Gluon prefix differs: this model has '{}', not '{}'", prefix, typed_prefix);
      return guess;
    }
  }
  return std::nullopt;
}

MaybeGuess by_spelling(const Graph& graph, const std::string& word) {
  std::vector<std::string> names;
  const std::vector<TensorRef> tensors = all_tensors(graph);
  names.reserve(tensors.size() * 2);
  for (const TensorRef tensor : tensors) names.push_back(graph.name_of(tensor));
  for (const TensorRef tensor : tensors) names.push_back(graph[tensor.node].name);
  const std::optional<std::string> nearest = nearest_name(word, names);
  if (!nearest) return std::nullopt;
  return Guess{tensors[(std::ranges::find(names, *nearest) - names.begin()) % tensors.size()]};
}

MaybeGuess by_wrong_suffix(const Graph& graph, const std::string& word) {
  for (const NodeId id : nodes_beginning(graph, word)) {
    const std::string suffix = word.substr(graph[id].name.size());
    if (!suffix.starts_with('_') || graph[id].is_variable()) continue;
    return Guess{{id, 0}, fmt::format("{} has no output with the suffix '{}'", graph[id].op, suffix)};
  }
  return std::nullopt;
}

MaybeGuess by_part(const Graph& graph, const std::string& word) {
  return first_tensor(graph, "that is only a part of a name",
                      [&](const std::string& name) { return name.find(word) != std::string::npos; });
}

}  // namespace

std::optional<Guess> guess_tensor(const Graph& graph, const std::string& word) {
  if (word.empty()) return std::nullopt;
  for (const auto guesser :
       {by_node, by_letter_case, by_gluon_layer, by_gluon_prefix, by_spelling, by_wrong_suffix, by_part}) {
    if (MaybeGuess guess = guesser(graph, word)) return guess;
  }
  return std::nullopt;
}

std::string gluon_prefix(std::string_view name) { return std::string(name.substr(0, name.find('_') + 1)); }

}  // namespace mxviz::names

#include "analysis/model/binding.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "analysis/names/guess.h"
#include "base/diag/mention.h"
#include "base/diag/phrases.h"
#include "formats/sources/identify.h"

namespace mxviz::model {
namespace {

using Names = std::vector<std::string>;

bool has_dot(const std::string& name) { return name.find('.') != std::string::npos; }

// What would have to replace what, at the start of the first stored name, for most of them to match.
std::optional<std::pair<std::string, std::string>> prefix_change(const Names& stored, const Names& wanted) {
  const std::unordered_set<std::string> is_wanted(wanted.begin(), wanted.end());
  for (const std::string& from : {names::gluon_prefix(stored.front()), std::string()}) {
    for (const std::string& to : {names::gluon_prefix(wanted.front()), std::string()}) {
      const size_t matches = std::ranges::count_if(stored, [&](const std::string& name) {
        return name.starts_with(from) && is_wanted.contains(to + name.substr(from.size()));
      });
      if (2 * matches > stored.size()) return std::pair(from, to);
    }
  }
  return std::nullopt;
}

}  // namespace

bool needs_weights(Role role) { return role == Role::parameter || role == Role::auxiliary; }

weights::Entries read_weights_file(const io::Input& input, bool was_asked_for) {
  try {
    if (weights::is_weights(input)) return weights::read_weights(input);
    sources::refuse_if_foreign(input, "weights");
    const bool is_model = sources::has_symbol_keys(input.text) || sources::is_onnx_file(input);
    throw Failure(Failure::Kind::unusable, Finding{.code = "wrong-file",
                                                   .message = fmt::format("'{}' is {}not a weights file", input.name,
                                                                          is_model ? "a model, " : ""),
                                                   .help = "weights are a .params, .npz or .npy file"});
  } catch (Failure& failure) {
    if (!was_asked_for) {
      failure.findings.front().notes.push_back(
          {.message =
               fmt::format("it was found beside the model; {} leaves it out", mention(option::no_params, "true"))});
    }
    throw;
  }
}

std::vector<size_t> bind(const weights::Entries& entries, Graph& graph) {
  std::unordered_map<std::string, size_t> by_name;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (entries[i].name) by_name[entries[i].variable_name()] = i;
  }
  std::vector<bool> is_used(entries.size());
  for (NodeId id = 0; id < graph.size() && !by_name.empty(); ++id) {
    const auto found = graph[id].is_variable() ? by_name.find(graph[id].name) : by_name.end();
    if (found == by_name.end()) continue;
    graph.edit(id).value = entries[found->second].array;
    is_used[found->second] = true;
  }
  std::vector<size_t> unused;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (!is_used[i]) unused.push_back(i);
  }
  return unused;
}

std::optional<Finding> explain_unmatched(const weights::Entries& entries, const std::string& source,
                                         const Analysis& analysis) {
  Names stored;
  Names wanted;
  for (const weights::Entry& entry : entries) {
    if (entry.name) stored.push_back(entry.variable_name());
  }
  for (NodeId id = 0; id < analysis.graph.size(); ++id) {
    if (needs_weights(analysis.roles[id]) && !analysis.graph[id].value) wanted.push_back(analysis.graph[id].name);
  }
  if (wanted.empty()) return std::nullopt;

  Finding finding{.code = "unmatched-weights",
                  .message = fmt::format("no array in '{}' has the name of a variable of the model", source)};
  if (stored.empty()) {
    finding.notes = {{.message = "the arrays were saved without names"}};
    finding.help = "save them as a dict from name to array";
    return finding;
  }
  finding.notes = {{.message = fmt::format("the file has {}", listed(stored, 3))},
                   {.message = fmt::format("the model needs {}", listed(wanted, 3))}};
  if (std::ranges::any_of(stored, has_dot) && std::ranges::none_of(wanted, has_dot)) {
    finding.notes.push_back(
        {.message = "names with dots come from Gluon's save_parameters(), and no symbol file records them"});
    finding.help = "load the file into the network in Gluon, and write both files with export()";
  } else if (const auto change = prefix_change(stored, wanted)) {
    finding.notes.push_back(
        {.message = fmt::format("only the Gluon prefix differs: '{}' in the file, '{}' in the model", change->first,
                                change->second)});
    finding.help = "write both files with one call of export()";
  } else {
    finding.help = "check that the two files belong to one model";
  }
  return finding;
}

}  // namespace mxviz::model

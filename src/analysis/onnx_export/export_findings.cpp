#include "analysis/onnx_export/export_findings.h"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "base/diag/mention.h"

namespace mxviz::onnx_export {

Findings blockers_of(const Analysis& model, const Analysis& lowered, const std::vector<Obstacle>& obstacles) {
  Findings findings;
  std::set<NodeId> blamed;
  for (const Obstacle& obstacle : obstacles) {
    const std::vector<NodeId>& origins = lowered.graph[obstacle.node].origins;
    Finding finding{.code = "export-blocked", .message = fmt::format("cannot export: {}", obstacle.reason)};
    if (!origins.empty()) {
      if (!blamed.insert(origins.front()).second) continue;
      const Node& node = model.graph[origins.front()];
      finding.message = fmt::format("cannot export '{}' ({}): {}", node.name, node.op, obstacle.reason);
      model.graph.blame(finding, origins.front());
    }
    if (obstacle.sufficient_opset) {
      finding.notes.push_back(
          {.message = "it can be exported with " + mention(option::opset, std::to_string(*obstacle.sufficient_opset))});
    }
    findings.push_back(std::move(finding));
  }
  return findings;
}

Findings undeclarable_ends(const Analysis& model, const Analysis& lowered) {
  Findings findings;
  for (const NodeId id : lowered.graph.free_variables()) {
    const TensorFacts& facts = lowered.facts[{.node = id}];
    if (facts.shape.has_rank() && facts.dtype) continue;
    const std::string& name = lowered.graph[id].name;
    Finding& finding = findings.emplace_back(Finding{
        .code = "export-blocked",
        .message =
            fmt::format("cannot export: ONNX needs the {} of the input '{}'", facts.dtype ? "rank" : "dtype", name),
        .help = facts.dtype ? fmt::format("add {} {}=..., with a name such as N for a size that varies",
                                          mention(option::shapes), name)
                            : fmt::format("add {} {}=...", mention(option::dtypes), name)});
    for (const NodeId origin : lowered.graph[id].origins) model.graph.blame(finding, origin);
  }
  if (!findings.empty()) return findings;  // the outputs follow from the inputs

  for (size_t index = 0; index < lowered.graph.heads.size(); ++index) {
    const TensorFacts& facts = lowered.facts[lowered.graph.heads[index]];
    if (facts.shape.has_rank() && facts.dtype) continue;
    const TensorRef head = model.graph.heads[index];
    Finding& finding = findings.emplace_back(Finding{
        .code = "export-blocked",
        .message = fmt::format("cannot export '{}' ({}): ONNX needs the {} of the output '{}', which is unknown",
                               model.graph[head.node].name, model.graph[head.node].op, facts.dtype ? "rank" : "dtype",
                               model.graph.name_of(head))});
    model.graph.blame(finding, head.node);
  }
  return findings;
}

Findings restricted_sizes(const Analysis& model) {
  Findings findings;
  for (const auto& [id, left, right] : model.facts.constraints()) {
    if (!left.is_printable() || !right.is_printable()) continue;
    Finding& finding = findings.emplace_back(
        Finding{.severity = Severity::warning,
                .code = "restricted-size",
                .message = fmt::format("the export, like the model, runs only where {} is {}: '{}' ({}) needs that",
                                       left.str(), right.str(), model.graph[id].name, model.graph[id].op)});
    model.graph.blame(finding, id);
  }
  return findings;
}

// Helper tensors may collide as well, but users never knew their names.
Findings renamed_tensors(const Analysis& model, const std::vector<Rename>& renames) {
  constexpr size_t kMostShown = 5;
  if (renames.empty()) return {};
  std::unordered_map<std::string_view, size_t> counts;
  for (NodeId id = 0; id < model.graph.size(); ++id) {
    for (const Output& output : model.graph[id].outputs) ++counts[output.name];
  }
  std::unordered_map<TensorRef, size_t> listings;
  for (const TensorRef head : model.graph.heads) {
    if (++listings[head] > 1) ++counts[model.graph.name_of(head)];
  }

  Finding finding{.severity = Severity::note, .code = "renamed"};
  size_t total = 0;
  for (const auto& [from, to] : renames) {
    if (const auto count = counts.find(from); count == counts.end() || count->second < 2) continue;
    if (++total <= kMostShown) finding.notes.push_back({.message = fmt::format("another '{}' is now '{}'", from, to)});
  }
  if (total == 0) return {};
  finding.message =
      fmt::format("ONNX needs unique names, so {} a number appended",
                  total == 1 ? "1 repeated tensor name has" : fmt::format("{} repeated tensor names have", total));
  return {finding};
}

}  // namespace mxviz::onnx_export

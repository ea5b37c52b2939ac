#include "analysis/rewrite/lower.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/rewrite/rewrite.h"
#include "base/diag/mention.h"
#include "base/graph/operator.h"

namespace mxviz {
namespace {

void lower_node(Emitter& out) {
  const Node& node = out.node();
  if (!node.rule) {
    Emitter::block(node.family == Family::unknown ? "mxviz does not know what it computes"
                                                  : "its attributes or inputs are wrong");
  }
  try {
    node.rule->lower(out);
  } catch (const Fault& fault) {
    if (fault.finding.code != "unknown-size") throw;
    Emitter::block(fault.finding.message + "; give the input shapes with " + mention(option::shapes));
  }
}

// After an unknown operator, others fail only for want of shapes. Naming them would bury the real blocker.
void drop_consequences(Findings& findings, const Analysis& model) {
  const Graph& graph = model.graph;
  std::vector<bool> in_the_dark(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    in_the_dark[id] =
        !graph[id].is_variable() && (!graph[id].rule || std::ranges::any_of(graph[id].inputs, [&](TensorRef input) {
          return input.present() && in_the_dark[input.node] &&
                 !(model.facts[input].shape.is_known() && model.facts[input].dtype);
        }));
  }
  const auto follows = [&](const Finding& finding) {
    return finding.severity == Severity::error &&
           std::ranges::all_of(finding.node_ids, [&](NodeId id) { return graph[id].rule && in_the_dark[id]; });
  };
  const auto is_cause = [&](const Finding& finding) {
    return finding.severity == Severity::error && !follows(finding);
  };
  if (std::ranges::any_of(findings, is_cause)) std::erase_if(findings, follows);
}

// The nearest results before `start` that no blocked node has a part in.
std::set<TensorRef> last_clean_tensors(const Graph& model, const std::vector<bool>& blocked,
                                       std::vector<NodeId> start) {
  std::set<TensorRef> tensors;
  std::vector<bool> seen(model.size());
  while (!start.empty()) {
    const Node& node = model[start.back()];
    start.pop_back();
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const TensorRef input = node.inputs[i];
      if (!input.present() || node.slot(i) != Slot::data || model[input.node].is_variable()) continue;
      if (!blocked[input.node]) tensors.insert(input);
      if (blocked[input.node] && !seen[input.node]) start.push_back(input.node);
      seen[input.node] = true;
    }
  }
  return tensors;
}

std::string heads_help(const Graph& model, const std::set<TensorRef>& tensors) {
  constexpr size_t kMostShown = 12;
  if (tensors.empty()) return "nothing comes before it that could be exported alone";
  std::string help =
      tensors.size() > kMostShown
          ? fmt::format("to export the part before it, name the {} tensors that lead into it, starting with:",
                        tensors.size())
          : "to export the part before it, add:";
  size_t shown = 0;
  for (const TensorRef tensor : tensors) {
    if (shown++ < kMostShown) help += ' ' + mention(option::heads, model.name_of(tensor));
  }
  return help;
}

}  // namespace

void suggest_heads(Findings& blockers, const Graph& model) {
  constexpr size_t kMostSearches = 50;  // each may cross the whole graph
  std::vector<bool> blocked(model.size());
  for (const Finding& finding : blockers) {
    for (const NodeId id : finding.node_ids) blocked[id] = blocked[id] || finding.severity == Severity::error;
  }
  for (NodeId id = 0; id < model.size(); ++id) {
    blocked[id] = blocked[id] || std::ranges::any_of(model[id].inputs, [&](TensorRef input) {
                    return input.present() && blocked[input.node];
                  });
  }
  size_t searches = 0;
  for (Finding& finding : blockers) {
    if (finding.severity != Severity::error || searches++ >= kMostSearches) continue;
    finding.help = heads_help(model, last_clean_tensors(model, blocked, finding.node_ids));
  }
}

Analysis lower(const Analysis& model) {
  Analysis lowered = rewrite(model, lower_node);
  drop_consequences(lowered.findings, model);
  suggest_heads(lowered.findings, model.graph);
  return lowered;
}

}  // namespace mxviz

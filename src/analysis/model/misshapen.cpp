#include "analysis/model/misshapen.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/model/shape_fixes.h"
#include "base/graph/described.h"

namespace mxviz::model {
namespace {

Graph without_values(Graph graph, const std::vector<NodeId>& variables) {
  for (const NodeId id : variables) graph.edit(id).value.reset();
  return graph;
}

// Some operators take other forms of the right size, or one number for all.
bool may_fit(const Array& value, const Shape& needed) {
  return value.size() == 1 || needed.elements() == value.shape().elements();
}

}  // namespace

void blame_misshapen_weights(Analysis& analysis, const Givens& givens) {
  const Graph& graph = analysis.graph;
  std::map<NodeId, const Finding*> conflicts;
  for (const Finding& finding : analysis.findings) {
    if (is_shape_conflict(finding)) conflicts.emplace(finding.node_ids.front(), &finding);
  }
  std::vector<NodeId> valued;
  for (NodeId id = 0; id < graph.size() && !conflicts.empty(); ++id) {
    if (graph[id].value && !graph.uses(id).empty()) valued.push_back(id);
  }
  if (valued.empty()) return;

  const Analysis weightless = analyse(without_values(graph, valued), givens);
  std::vector<NodeId> misshapen;
  Findings findings;
  for (const NodeId id : valued) {
    const Array& value = *graph[id].value;
    const Shape& needed = weightless.facts[{id, 0}].shape;
    const NodeId reader = graph.uses(id).front().node;
    const auto conflict = conflicts.find(reader);
    if (!surely_different(needed, value.shape()) || (conflict == conflicts.end() && may_fit(value, needed))) continue;
    Finding finding{.code = "misshapen-weight",
                    .message = fmt::format("'{}' is {} in the weights, but {} needs {}", graph[id].name,
                                           value.shape().str(), described(graph[reader]), needed.str()),
                    .help = conflict != conflicts.end() ? conflict->second->help : ""};
    if (finding.help.empty()) finding.help = "check that the weights belong to this model, and the input's shape";
    graph.blame(finding, reader);
    graph.blame(finding, id);
    findings.push_back(std::move(finding));
    misshapen.push_back(id);
  }
  if (misshapen.empty()) return;

  Analysis relieved = analyse(without_values(graph, misshapen), givens);
  for (Finding& finding : relieved.findings) {
    const auto before = is_shape_conflict(finding) ? conflicts.find(finding.node_ids.front()) : conflicts.end();
    if (before != conflicts.end()) finding.help = before->second->help;
  }
  append(findings, std::move(relieved.findings));
  relieved.findings = std::move(findings);
  analysis = std::move(relieved);
}

}  // namespace mxviz::model

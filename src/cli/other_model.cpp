#include "cli/other_model.h"

#include <algorithm>
#include <set>

#include "diag/usage.h"
#include "model/sources.h"

namespace mxviz::cli {
namespace {

// What `other` calls the heads of `model`. None if it lacks one, or has them as its outputs already.
std::vector<std::string> same_heads(const Graph& model, const Graph& other) {
  std::set<std::string_view> names;
  for (NodeId id = 0; id < other.size(); ++id) {
    for (const Output& output : other[id].outputs) names.insert(output.name);
  }
  std::vector<std::string> heads;
  for (const TensorRef head : model.heads) {
    const Node& node = model[head.node];
    const std::string bare = node.name + (node.outputs.size() > 1 && head.index > 0 ? std::to_string(head.index) : "");
    heads.push_back(names.contains(model.name_of(head)) ? model.name_of(head) : bare);
    if (!names.contains(heads.back())) return {};
  }
  const auto name = [&](TensorRef head) { return other.name_of(head); };
  return std::ranges::equal(heads, other.heads, {}, {}, name) ? std::vector<std::string>() : heads;
}

// The errors are among the findings of the comparison.
void show_warnings(const Analysis& analysis, const Console& console) {
  Findings findings = analysis.findings;
  std::erase_if(findings, [](const Finding& finding) { return finding.severity == Severity::error; });
  console.show(std::move(findings));
}

}  // namespace

diff::Comparison compare_with(const model::Model& model, const model::Request& request, const std::string& path,
                              const std::optional<std::string>& params, const Console& console) {
  if (request.path == "-" && path == "-") {
    refuse_usage("only one model can come from standard input");
  }
  model::Request other_request{.path = path, .params = params, .no_params = request.no_params && !params};
  const model::Sources sources = model::find_sources(other_request);
  model::Model other = model::load(other_request, sources);
  if (!request.heads.empty()) other_request.heads = same_heads(model.analysis.graph, other.analysis.graph);
  if (!other_request.heads.empty()) other = model::load(other_request, sources);
  model.require_comparable();
  other.require_comparable();

  diff::Comparison comparison = diff::compare(model.analysis, other.analysis, request.no_params);
  show_warnings(comparison.model, console);
  show_warnings(comparison.other, console);
  std::vector<diff::Difference>& findings = comparison.result.findings;
  Findings located(findings.begin(), findings.end());
  console.notice(located);
  model.locate(located);
  for (size_t i = 0; i < findings.size(); ++i) static_cast<Finding&>(findings[i]) = std::move(located[i]);
  return comparison;
}

}  // namespace mxviz::cli

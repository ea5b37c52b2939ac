#include "model/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/binding.h"
#include "model/wording.h"
#include "onnx_ops/access.h"

namespace mxviz::model {
namespace {

// A figure that overflows, or rests on sizes without a name, is unknown.
template <typename Compute>
Dim figure(Compute compute) {
  try {
    const Dim result = compute();
    return result.is_printable() ? result : Dim();
  } catch (const Fault&) {
    return {};
  }
}

Dim add_to(Total& total, const Dim& part, const std::string& name) {
  const Dim sum = figure([&] { return total.known + part; });
  if (sum.is_unknown()) {
    total.lacking.push_back(name);
  } else {
    total.known = sum;
  }
  return part;
}

Dim activation_bytes_of(const Analysis& analysis, NodeId id) {
  const std::vector<Output>& outputs = analysis.graph[id].outputs;
  Dim bytes = 0;
  for (uint32_t index = 0; index < outputs.size(); ++index) {
    if (outputs[index].hidden) continue;
    const TensorFacts& facts = analysis.facts[{id, index}];
    bytes = bytes + facts.shape.elements() * (facts.dtype ? Dim(static_cast<int64_t>(size_of(*facts.dtype))) : Dim());
  }
  return bytes;
}

void report_lack(const Total& total, std::string_view what, Findings& findings) {
  if (total.lacking.empty()) return;
  findings.push_back(
      {.severity = Severity::warning,
       .code = "incomplete-total",
       .message = fmt::format("the total of {} is incomplete: it lacks {}", what, listed(total.lacking, 3)),
       .nodes = total.lacking});
}

}  // namespace

Summary summarise(const Analysis& analysis) {
  const Graph& graph = analysis.graph;
  Summary summary;
  std::vector<Dim> parameters(graph.size(), 0);  // by the node that reads them first
  std::vector<Dim> auxiliary(graph.size(), 0);
  std::set<std::pair<std::string_view, std::string>> counted_already;  // namesakes share one array
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (onnx_ops::is_setting(graph, id)) continue;
    const std::string& name = graph[id].name;
    const Role role = analysis.roles[id];
    if (needs_weights(role)) {
      const Shape& shape = analysis.facts[{id, 0}].shape;
      if (!counted_already.emplace(name, shape.str()).second) continue;
      const bool is_state = role == Role::auxiliary;
      const Dim elements =
          add_to(is_state ? summary.auxiliary : summary.parameters, figure([&] { return shape.elements(); }), name);
      const std::vector<Use> uses = graph.uses(id);
      Dim& of_reader = (is_state ? auxiliary : parameters)[uses.empty() ? id : uses.front().node];
      of_reader = figure([&] { return of_reader + elements; });
    } else if (role != Role::label) {
      summary.layers.push_back(
          {.node = id,
           .parameters = parameters[id],
           .auxiliary = auxiliary[id],
           .macs = add_to(summary.macs, figure([&] { return macs_of(graph, analysis.facts, id); }), name),
           .activation_bytes =
               add_to(summary.activation_bytes, figure([&] { return activation_bytes_of(analysis, id); }), name)});
    }
  }
  report_lack(summary.parameters, "parameters", summary.findings);
  report_lack(summary.auxiliary, "auxiliary states", summary.findings);
  report_lack(summary.macs, "multiply-adds", summary.findings);
  report_lack(summary.activation_bytes, "activation memory", summary.findings);
  return summary;
}

}  // namespace mxviz::model

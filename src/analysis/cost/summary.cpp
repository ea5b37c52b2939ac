#include "analysis/cost/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "analysis/infer/held_arrays.h"
#include "analysis/model/binding.h"
#include "analysis/model/unbound.h"
#include "base/diag/phrases.h"

namespace mxviz::cost {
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

// A variable that an unknown operator reads may be a statistic such as BatchNorm's.
bool may_be_state(const Graph& graph, NodeId id) {
  const std::string_view name = graph[id].name;
  return (name.ends_with("_mean") || name.ends_with("_var")) &&
         std::ranges::any_of(graph.uses(id), [&](const Use& use) { return !graph[use.node].rule; });
}

// What each node holds. It is unknown for a variable that only passes for an input because nothing shows what it is.
std::vector<Held> held_by_nodes(const model::Model& model) {
  const Analysis& analysis = model.analysis;
  const std::vector<model::Unbound> kinds = model::unbound_variables(model);
  HeldArrays arrays(analysis.graph, analysis.facts);
  std::vector<Held> held(analysis.graph.size());
  for (NodeId id = 0; id < held.size(); ++id) {
    const Role role = analysis.roles[id];
    held[id] = arrays.count(id, role);
    const bool may_be_weight =
        kinds[id] == model::Unbound::weight || (kinds[id] == model::Unbound::maybe_weight && !model.has_arrays());
    if (role == Role::input && may_be_weight) held[id].parameters = Dim();
    if (role != Role::operation && role != Role::auxiliary && may_be_state(analysis.graph, id)) {
      held[id] = {.parameters = Dim(), .auxiliary = Dim()};
    }
  }
  return held;
}

}  // namespace

Summary summarise(const model::Model& model) {
  const Analysis& analysis = model.analysis;
  const Graph& graph = analysis.graph;
  Summary summary;
  std::vector<Held> held = held_by_nodes(model);
  for (NodeId id = 0; id < graph.size(); ++id) {
    add_to(summary.parameters, held[id].parameters, graph[id].name);
    add_to(summary.auxiliary, held[id].auxiliary, graph[id].name);
  }
  for (NodeId id = 0; id < graph.size(); ++id) {
    const std::string& name = graph[id].name;
    const Role role = analysis.roles[id];
    if (model::needs_weights(role)) {
      const std::vector<Use> uses = graph.uses(id);
      if (uses.empty()) continue;
      Held& of_reader = held[uses.front().node];
      of_reader.parameters = figure([&] { return of_reader.parameters + held[id].parameters; });
      of_reader.auxiliary = figure([&] { return of_reader.auxiliary + held[id].auxiliary; });
    } else if (role != Role::label) {
      summary.layers.push_back(
          {.node = id,
           .parameters = held[id].parameters,
           .auxiliary = held[id].auxiliary,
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

}  // namespace mxviz::cost

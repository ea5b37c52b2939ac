#include "analysis/diff/side.h"

#include <algorithm>
#include <set>

#include "analysis/infer/inference.h"
#include "analysis/rewrite/lower.h"

namespace mxviz::diff {
namespace {

// A guess for a step whose inputs do not fit, so that inference can go on: Add of 2×8 data and 5 numbers gives 2×8.
// It has only what inference did not find.
TensorFacts likeliest_result(const Graph& graph, const Facts& facts, NodeId step) {
  const Node& node = graph[step];
  if (node.inputs.empty()) return {};

  const TensorRef data = first_data_input(node, facts);
  const TensorFacts& input = facts[data.present() ? data : node.inputs.front()];
  const TensorFacts& known = facts[{step}];
  TensorFacts guess;
  if (!known.shape.has_rank()) guess.shape = input.shape;
  if (!known.dtype) guess.dtype = input.dtype;
  return guess;
}

void run_past_errors(Inference& inference, const Graph& steps) {
  inference.run();
  for (NodeId step = 0; step < steps.size(); ++step) {
    if (!inference.failed(step)) continue;
    inference.overrule({step}, likeliest_result(steps, inference.facts(), step));
    inference.run();
  }
}

// By step: it depends on one of `starts`.
std::vector<bool> steps_after(const Graph& steps, const std::set<NodeId>& starts) {
  std::vector<bool> follows(steps.size());
  const auto leads_back = [&](TensorRef input) {
    return input.present() && (follows[input.node] || starts.contains(input.node));
  };
  for (NodeId step = 0; step < steps.size(); ++step)
    follows[step] = std::ranges::any_of(steps[step].inputs, leads_back);
  return follows;
}

void round_to_float32(AttributeValue& value) {
  if (auto* number = std::get_if<double>(&value)) *number = static_cast<float>(*number);
  if (auto* numbers = std::get_if<std::vector<double>>(&value)) {
    for (double& number : *numbers) number = static_cast<float>(number);
  }
}

// An ONNX file has float32 attributes, so the steps must too, to equal their own export.
void round_attributes(Graph& graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    Node& node = graph.edit(id);
    for (Attribute& attribute : node.attributes) round_to_float32(attribute.value);
    for (Subgraph& subgraph : node.subgraphs) {
      Graph body = *subgraph.graph;
      round_attributes(body);
      subgraph.graph = std::make_shared<const Graph>(std::move(body));
    }
  }
}

// Both sides of a proof have to know the same about shapes, but MXNet can know more than any ONNX file says:
//
//   slice_like to H rows   gives H rows, as MXNet refuses an input with fewer
//   Slice of 8 rows to H   gives min(8, H)
//
// Likewise a while_loop gives as many rows as it may take rounds, and a Loop does not.
bool may_know_more_than_its_steps(const Analysis& lowered) {
  for (NodeId id = 0; id < lowered.graph.size(); ++id) {
    const Node& node = lowered.graph[id];
    if (node.op == "Loop") return true;
    if (node.is_variable() && std::ranges::any_of(lowered.facts[{id}].shape, &Dim::is_symbolic)) return true;
  }
  return false;
}

}  // namespace

bool depends_on_shapes(const Finding& finding, const Graph& graph) {
  if (finding.code == "shape") return !finding.node_ids.empty() && graph[finding.node_ids.front()].rule;
  return finding.code == "misshapen-weight" || finding.code == "missing-shape";
}

TensorRef first_data_input(const Node& node, const Facts& facts) {
  for (const TensorRef input : node.inputs) {
    if (input.present() && !facts[input].value) return input;
  }
  return {};
}

Side::Side(const Analysis& given) : given_(given) {
  if (given.graph.dialect() != Dialect::onnx) {
    lowered_ = lower(given);
    round_attributes(lowered_->graph);
  }
  const bool needs_inference = lowered_ ? may_know_more_than_its_steps(*lowered_) : has_errors(given.findings);
  if (needs_inference) inferred_ = infer();
}

void Side::pin(NodeId step, std::vector<TensorFacts> outputs) {
  true_shapes_[step] = facts()[{step}].shape;
  pins_[step] = std::move(outputs);
}

void Side::unpin_all() {
  if (pins_.empty()) return;
  pins_.clear();
  true_shapes_.clear();
  pinned_facts_.reset();
  inferred_ = infer();
}

// Infers the steps with the pins in place, goes on past each shape error, and records those.
Facts Side::infer() {
  Graph steps = graph();
  for (const auto& [step, outputs] : pins_) steps.edit(step).rule = nullptr;

  // A step without a rule gives what it is pinned to, or else what was known of it.
  Inference inference(steps, &first_facts());
  for (NodeId step = 0; step < steps.size(); ++step) {
    if (steps[step].rule) continue;
    for (uint32_t index = 0; index < steps[step].outputs.size(); ++index) {
      const TensorFacts& known = is_pinned(step) ? pins_.at(step)[index] : first_facts()[{step, index}];
      inference.overrule({step, index}, {.shape = known.shape, .dtype = known.dtype});
    }
  }

  run_past_errors(inference, steps);

  // A pinned step was not inferred this time, so it keeps the error that it had.
  std::erase_if(shape_errors_, [&](const auto& entry) { return !is_pinned(entry.first); });
  for (Finding& finding : inference.take_findings()) {
    if (finding.severity != Severity::error || !depends_on_shapes(finding, steps)) continue;
    finding.help.clear();  // it is advice for one model, not for a comparison
    shape_errors_.emplace(finding.node_ids.front(), std::move(finding));
  }
  return inference.take_facts();
}

void Side::normalise(const InputPositions& inputs, const std::vector<size_t>& heads, const FormOptions& options) {
  if (!pins_.empty()) pinned_facts_ = infer();

  GraphToNormalise steps{.options = options,
                         .graph = graph(),
                         .facts = facts(),
                         .original = lowered_ ? &given_.graph : nullptr,
                         .true_shapes = true_shapes_};
  for (const NodeId id : graph().free_variables()) {
    const auto input = inputs.find(graph()[id].name);
    if (input != inputs.end()) steps.input_positions[id] = input->second;
  }
  for (const size_t head : heads) steps.outputs.push_back(graph().heads[head]);
  for (const auto& [step, error] : shape_errors_) steps.misfits.insert(step);
  form_ = diff::normalise(steps);
}

std::vector<NodeId> Side::origins(Steps steps) const {
  std::vector<NodeId> nodes;
  std::set<NodeId> seen;
  for (const NodeId step : steps) {
    for (const NodeId id : lowered_ ? graph()[step].origins : std::vector{step}) {
      const bool is_new = seen.insert(id).second;
      if (is_new) nodes.push_back(id);
    }
  }
  return nodes;
}

NodeId Side::origin(NodeId step) const {
  if (!lowered_ || step == kNoNode) return step;
  const std::vector<NodeId>& nodes = graph()[step].origins;
  return nodes.empty() ? kNoNode : nodes.front();
}

Findings Side::caveats() const {
  Findings caveats = lowered_ ? lowered_->findings : Findings();
  std::erase_if(caveats, [](const Finding& finding) { return finding.severity == Severity::error; });
  return caveats;
}

// The shape errors of an ONNX file, without those that a pin may have caused. That is so for a Reshape after a pin,
// whose sizes are written into the file, and for any step after a pin on an unknown shape, which is only a guess.
Findings Side::own_shape_errors() const {
  std::set<NodeId> pinned;
  std::set<NodeId> guessed;
  for (const auto& [step, true_shape] : true_shapes_) {
    pinned.insert(step);
    if (!is_printable(true_shape)) guessed.insert(step);
  }
  const std::vector<bool> follows_pin = steps_after(graph(), pinned);
  const std::vector<bool> follows_guess = steps_after(graph(), guessed);

  Findings errors;
  for (const auto& [step, error] : shape_errors_) {
    const bool is_reshape_after_pin = follows_pin[step] && graph()[step].op == "Reshape";
    if (!follows_guess[step] && !is_reshape_after_pin) errors.push_back(error);
  }
  return errors;
}

Findings Side::faults() const {
  Findings faults = given_.findings;
  std::erase_if(faults, [](const Finding& finding) { return finding.severity != Severity::error; });
  // Shape errors that are not among the given findings only come of pins.
  if (is_mxnet() || faults.empty()) return faults;

  // The given findings stop at the first shape error on each way. Ours go on.
  std::erase_if(faults, [&](const Finding& fault) { return depends_on_shapes(fault, graph()); });
  append(faults, own_shape_errors());
  return faults;
}

}  // namespace mxviz::diff

#include "analysis/diff/side.h"

#include <algorithm>

#include "analysis/diff/form/normalise.h"
#include "analysis/infer/inference.h"
#include "analysis/rewrite/lower.h"

namespace mxviz::diff {
namespace {

// The likeliest result of a node whose inputs do not fit is one like its data.
TensorFacts likeliest_result(const Graph& graph, const Facts& facts, NodeId id) {
  const std::vector<TensorRef>& inputs = graph[id].inputs;
  const auto data =
      std::ranges::find_if(inputs, [&](TensorRef input) { return input.present() && !facts[input].value; });
  if (inputs.empty()) return {};
  const TensorFacts& like = facts[data == inputs.end() ? inputs.front() : *data];
  const TensorFacts& known = facts[{id}];
  return {.shape = known.shape.has_rank() ? Shape() : like.shape, .dtype = known.dtype ? std::nullopt : like.dtype};
}

// An ONNX file has float32 attributes, so the steps must too, to equal their own export.
void round_attributes(Graph& graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    Node& node = graph.edit(id);
    for (Attribute& attribute : node.attributes) {
      if (auto* number = std::get_if<double>(&attribute.value)) *number = static_cast<float>(*number);
      if (auto* numbers = std::get_if<std::vector<double>>(&attribute.value)) {
        for (double& number : *numbers) number = static_cast<float>(number);
      }
    }
    for (Subgraph& subgraph : node.subgraphs) {
      Graph body = *subgraph.graph;
      round_attributes(body);
      subgraph.graph = std::make_shared<const Graph>(std::move(body));
    }
  }
}

// MXNet says that slice_like gives H rows, as it refuses fewer, and that a while_loop gives as many as it may take
// steps. Their Slice and Loop say less, here as in any file, and both sides of a proof have to know the same.
bool knows_more_than_its_steps(const Analysis& lowered) {
  for (NodeId id = 0; id < lowered.graph.size(); ++id) {
    const Node& node = lowered.graph[id];
    if (node.op == "Loop" || (node.is_variable() && std::ranges::any_of(lowered.facts[{id}].shape, &Dim::is_symbolic)))
      return true;
  }
  return false;
}

}  // namespace

bool depends_on_shapes(const Finding& finding, const Graph& graph) {
  if (finding.code == "shape") return !finding.node_ids.empty() && graph[finding.node_ids.front()].rule;
  return finding.code == "misshapen-weight" || finding.code == "missing-shape";
}

Side::Side(const Analysis& given) : given_(given) {
  if (given.graph.dialect() != Dialect::onnx) {
    lowered_ = lower(given);
    round_attributes(lowered_->graph);
  }
  if (lowered_ ? knows_more_than_its_steps(*lowered_) : has_errors(given.findings)) inferred_ = infer();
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

Facts Side::infer() {
  const Facts& own = first_facts();
  Graph wiring = graph();
  for (const auto& [step, outputs] : pins_) wiring.edit(step).rule = nullptr;
  Inference inference(wiring, &own);
  for (NodeId id = 0; id < wiring.size(); ++id) {
    const auto pinned = pins_.find(id);
    for (uint32_t index = 0; !wiring[id].rule && index < wiring[id].outputs.size(); ++index) {
      const TensorFacts& known = pinned == pins_.end() ? own[{id, index}] : pinned->second[index];
      inference.overrule({id, index}, {.shape = known.shape, .dtype = known.dtype});
    }
  }
  inference.run();
  for (NodeId id = 0; id < wiring.size(); ++id) {
    if (!inference.failed(id)) continue;
    inference.overrule({id}, likeliest_result(wiring, inference.facts(), id));
    inference.run();
  }
  std::erase_if(conflicts_, [&](const auto& conflict) { return !is_pinned(conflict.first); });
  for (Finding& finding : inference.take_findings()) {
    if (finding.severity != Severity::error || !depends_on_shapes(finding, wiring)) continue;
    finding.help.clear();  // it speaks of flags
    conflicts_.emplace(finding.node_ids.front(), std::move(finding));
  }
  return inference.take_facts();
}

void Side::normalise(const std::map<std::string, size_t>& inputs, const std::vector<size_t>& heads,
                     const FormOptions& reading) {
  if (!pins_.empty()) pinned_facts_ = infer();
  GraphToNormalise source{.options = reading,
                          .graph = graph(),
                          .facts = facts(),
                          .original = lowered_ ? &given_.graph : nullptr,
                          .true_shapes = true_shapes_};
  for (const NodeId id : graph().free_variables()) {
    if (const auto slot = inputs.find(graph()[id].name); slot != inputs.end())
      source.input_positions[id] = slot->second;
  }
  for (const size_t head : heads) source.outputs.push_back(graph().heads[head]);
  for (const auto& [step, finding] : conflicts_) source.misfits.insert(step);
  form_ = diff::normalise(source);
}

std::vector<NodeId> Side::origins(std::span<const NodeId> steps) const {
  std::vector<NodeId> ids;
  std::set<NodeId> seen;
  for (const NodeId step : steps) {
    for (const NodeId id : lowered_ ? graph()[step].origins : std::vector{step}) {
      if (seen.insert(id).second) ids.push_back(id);
    }
  }
  return ids;
}

NodeId Side::origin(NodeId step) const {
  if (!lowered_ || step == kNoNode) return step;
  return graph()[step].origins.empty() ? kNoNode : graph()[step].origins.front();
}

Findings Side::caveats() const {
  Findings caveats = lowered_ ? lowered_->findings : Findings();
  std::erase_if(caveats, [](const Finding& finding) { return finding.severity == Severity::error; });
  return caveats;
}

Findings Side::faults() const {
  Findings faults;
  for (const Finding& finding : given_.findings) {
    if (finding.severity == Severity::error && (lowered_ || !depends_on_shapes(finding, graph())))
      faults.push_back(finding);
  }
  if (lowered_ || !has_errors(given_.findings)) return faults;  // its conflicts only come of pins
  // A shape that is written into the file cannot follow a pin, and a pin on an unknown shape is only a guess.
  std::vector<bool> after_pin(graph().size()), after_guess(graph().size());
  for (NodeId id = 0; id < graph().size(); ++id) {
    for (const TensorRef input : graph()[id].inputs) {
      if (!input.present()) continue;
      const bool pinned = is_pinned(input.node);
      after_pin[id] = after_pin[id] || after_pin[input.node] || pinned;
      after_guess[id] =
          after_guess[id] || after_guess[input.node] || (pinned && !is_printable(true_shapes_.at(input.node)));
    }
  }
  for (const auto& [step, finding] : conflicts_) {
    if (!after_guess[step] && (!after_pin[step] || graph()[step].op != "Reshape")) faults.push_back(finding);
  }
  return faults;
}

}  // namespace mxviz::diff

#include "diff/side.h"

#include <algorithm>

#include "diff/form/normalise.h"
#include "infer/inference.h"
#include "lower/lower.h"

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

}  // namespace

void blame(Finding& finding, const Graph& graph, NodeId id, bool is_other) {
  constexpr size_t kMostBlamed = 256;
  std::vector<NodeId>& ids = is_other ? finding.other_node_ids : finding.node_ids;
  if (id == kNoNode || ids.size() == kMostBlamed || std::ranges::count(ids, id) > 0) return;
  if (!is_other) return graph.blame(finding, id);
  ids.push_back(id);
  if (std::ranges::count(finding.other_nodes, graph[id].name) == 0) finding.other_nodes.push_back(graph[id].name);
}

bool depends_on_shapes(const Finding& finding, const Graph& graph) {
  if (finding.code == "shape") return !finding.node_ids.empty() && graph[finding.node_ids.front()].rule;
  return finding.code == "misshapen-weight" || finding.code == "missing-shape";
}

Side::Side(const Analysis& given) : given_(given) {
  if (given.graph.dialect() != Dialect::onnx) {
    lowered_ = lower(given);
  } else if (has_errors(given.findings)) {
    infer();
  }
}

void Side::pin(NodeId step, std::vector<TensorFacts> outputs) {
  true_shapes_[step] = facts()[{step}].shape;
  pins_[step] = std::move(outputs);
}

void Side::infer() {
  const Facts& own = lowered_ ? lowered_->facts : given_.facts;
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
  inferred_ = inference.take_facts();
}

void Side::normalise(const std::map<std::string, size_t>& inputs, const std::vector<size_t>& heads, bool keep_neutral) {
  if (!pins_.empty()) infer();
  Source source{.graph = graph(),
                .facts = facts(),
                .original = lowered_ ? &given_.graph : nullptr,
                .true_shapes = true_shapes_,
                .keep_neutral = keep_neutral};
  for (const NodeId id : graph().free_variables()) {
    if (const auto slot = inputs.find(graph()[id].name); slot != inputs.end()) source.slots[id] = slot->second;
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

Findings Side::faults() const {
  Findings faults;
  for (const Finding& finding : given_.findings) {
    if (finding.severity == Severity::error && (lowered_ || !depends_on_shapes(finding, graph())))
      faults.push_back(finding);
  }
  if (lowered_) return faults;  // conflicts in a lowering only come of pins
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

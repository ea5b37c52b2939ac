#include "analysis/infer/inference.h"

#include <algorithm>

#include "analysis/infer/explain.h"
#include "analysis/infer/visit.h"
#include "base/diag/limits.h"
#include "base/graph/operator.h"
#include "ops/onnx_ops/access.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz {
namespace {

size_t port_count(const Node& node) { return node.inputs.size() + node.outputs.size(); }

// `preferred`, with what it lacks filled from `fallback`.
Shape overlay(Shape preferred, const Shape& fallback) {
  if (!preferred.has_rank()) return fallback;
  if (!fallback.has_rank() || fallback.rank() != preferred.rank()) return preferred;
  for (int64_t axis = 0; axis < preferred.rank(); ++axis) {
    if (preferred[axis].is_unknown()) preferred[axis] = fallback[axis];
  }
  return preferred;
}

// The constant that a tensor is when each of its elements is a number.
std::optional<Array> value_from_elements(const TensorFacts& facts) {
  if (!facts.elements || !facts.dtype) return std::nullopt;
  const std::optional<Ints> dims = facts.shape.numbers();
  const std::optional<Ints> values = Shape(*facts.elements).numbers();
  if (!dims || !values || facts.shape.elements() != std::ssize(*values)) return std::nullopt;
  return Array::of_integers(*facts.dtype, *dims, *values);
}

}  // namespace

Inference::Inference(const Graph& graph, const Facts* related) : graph_(graph) {
  facts_->fresh_sizes_ = related && related->fresh_sizes_ ? related->fresh_sizes_ : std::make_shared<uint64_t>();
  extend();
}

void Inference::extend() {
  for (auto id = static_cast<NodeId>(progress_.size()); id < graph_.size(); ++id) {
    const Node& node = graph_[id];
    progress_.emplace_back();
    facts_->first_entry_.push_back(facts_->entries_.size());
    facts_->entries_.resize(facts_->entries_.size() + node.outputs.size());
    readers_.resize(facts_->entries_.size());
    for (const TensorRef input : node.inputs) {
      if (input.present()) readers_[graph_.tensor_index(input)].push_back(id);
    }
    steps_.raise(limits::kStepsPerPort * port_count(node));
    wake(id);
    if (!node.is_variable()) continue;
    overrule(output_of(id, 0), {.shape = node.declared_shape, .dtype = node.declared_dtype});
    if (!node.value) continue;
    set_value(output_of(id, 0), *node.value);
    // A hidden constant may be the result of folding, which must not earn more of it.
    if (!node.outputs.front().hidden) folding_.add_stored(node.value->byte_size());
  }
}

void Inference::overrule(TensorRef tensor, const TensorFacts& facts) {
  Facts::Entry& entry = facts_->entry(tensor);
  if (facts.shape.has_rank()) {
    entry.facts.shape = overlay(facts.shape, entry.facts.shape);
    entry.shape_source = tensor.node;
  }
  if (facts.dtype) entry.facts.dtype = facts.dtype;
  if (facts.elements) entry.facts.elements = facts.elements;
  if (facts.value) set_value(tensor, *facts.value);
  wake_neighbours(tensor);
}

void Inference::set_value(TensorRef tensor, const Array& value) {
  overrule(tensor, {.shape = value.shape(), .dtype = value.dtype()});
  if (graph_.dialect() != Dialect::onnx) return;
  TensorFacts& facts = facts_->entry(tensor).facts;
  facts.value = value;
  if (!is_float(value.dtype()) && value.size() <= onnx_ops::kFollowedElements)
    facts.elements = Shape(value.integers()).dims();
}

void Inference::wake(NodeId id) {
  if (progress_[id].pending || !graph_[id].rule) return;
  progress_[id].pending = true;
  pending_.insert(id);
}

void Inference::wake_neighbours(TensorRef tensor) {
  wake(tensor.node);
  for (const NodeId reader : readers_[graph_.tensor_index(tensor)]) wake(reader);
}

// Sweeps forward and backward in turn, as MXNet does, so a conflict is met where the data first runs into it.
void Inference::run() {
  while (!pending_.empty()) {
    for (auto next = pending_.begin(); next != pending_.end();) {
      const NodeId id = *next;
      visit(id);
      next = pending_.upper_bound(id);
    }
    for (auto after = pending_.end(); after != pending_.begin();) {
      const NodeId id = *std::prev(after);
      visit(id);
      after = pending_.lower_bound(id);
    }
  }
}

Findings Inference::infer_last() {
  extend();
  const NodeId id = graph_.size() - 1;
  while (progress_[id].pending) visit(id);
  for (const NodeId other : pending_) progress_[other].pending = false;
  pending_.clear();
  return take_findings();
}

void Inference::visit(NodeId id) {
  progress_[id].pending = false;
  pending_.erase(id);
  steps_.spend(port_count(graph_[id]));
  const auto apply = [&](bool& failed, void (Operator::*rule)(ShapeContext&) const) {
    if (failed) return;
    try {
      Visit context(*this, id);
      (*graph_[id].rule.*rule)(context);
      context.commit();
    } catch (Fault& fault) {
      if (fault.finding.code == "unknown-size") return;  // too early to tell, which is no fault of the model
      failed = true;
      report(id, std::move(fault.finding));
    }
  };
  apply(progress_[id].types_failed, &Operator::infer_types);
  apply(progress_[id].shapes_failed, &Operator::infer_shapes);
  if (graph_.dialect() != Dialect::onnx || failed(id)) return;
  try {
    evaluate(id);
  } catch (Fault& fault) {
    progress_[id].shapes_failed = true;
    report(id, std::move(fault.finding));
  }
}

void Inference::evaluate(NodeId id) {
  const Node& node = graph_[id];
  if (node.outputs.empty() || (*facts_)[output_of(id, 0)].value) return;
  if (const std::optional<Array> value = value_from_elements((*facts_)[output_of(id, 0)]);
      value && node.outputs.size() == 1) {
    return set_value(output_of(id, 0), *value);
  }
  std::vector<const Array*> inputs;
  size_t bytes_in = 0;
  for (const TensorRef input : node.inputs) {
    const std::optional<Array>& value = (*facts_)[input].value;
    if (input.present() && !value) return;
    inputs.push_back(value ? &*value : nullptr);
    if (value) bytes_in += value->byte_size();
  }
  if (!folding_.permits(bytes_in)) return;
  onnx_ops::Cost cost;
  const std::optional<std::vector<Array>> results = onnx_ops::evaluate(node, inputs, &cost);
  if (!results) return folding_.spend(static_cast<size_t>(cost.copying + cost.computing), 0);
  size_t bytes_out = 0;
  for (size_t i = 0; i < std::min(results->size(), node.outputs.size()); ++i) {
    set_value(output_of(id, i), (*results)[i]);
    bytes_out += (*results)[i].byte_size();
  }
  const size_t bytes_read = node.family == Family::reshaping ? bytes_out : bytes_in;  // a slice skips the rest
  // What is made from a grown constant is as large again, so that counts too.
  const bool from_stored = std::ranges::all_of(
      node.inputs, [&](TensorRef input) { return !input.present() || graph_[input.node].is_variable(); });
  folding_.spend(bytes_read + static_cast<size_t>(cost.computing),
                 from_stored ? bytes_out - std::min(bytes_in, bytes_out) : bytes_out);
}

void Inference::report(NodeId id, Finding finding) {
  std::pair key(id, finding.code);
  if (findings_.contains(key)) return;
  explain(finding, graph_, *facts_, id);
  findings_.emplace(std::move(key), std::move(finding));
}

Findings Inference::take_findings() {
  Findings findings;
  for (auto& [key, finding] : findings_) findings.push_back(std::move(finding));
  findings_.clear();
  return findings;
}

// The subgraph keeps its facts between calls, so nesting multiplies no work.
Boundary Inference::infer_subgraph(NodeId id, size_t index, const Boundary& known) {
  const Graph& body = *graph_[id].subgraphs[index].graph;
  const std::vector<NodeId> variables = body.free_variables();
  std::unique_ptr<Inference>& inner = nested_[{id, index}];
  const bool is_new = !inner;
  if (is_new) {
    inner = std::make_unique<Inference>(body, facts_.get());
    facts_->subgraphs_[{id, index}] = inner->facts_;
  }
  for (size_t i = 0; i < std::min(variables.size(), known.inputs.size()); ++i) {
    // What flows in beats what the subgraph's copy of the variable declares.
    if (is_new) inner->overrule(output_of(variables[i], 0), known.inputs[i]);
    inner->learn_from_outside(output_of(variables[i], 0), known.inputs[i]);
  }
  inner->run();
  for (size_t i = 0; i < std::min(body.heads.size(), known.outputs.size()); ++i) {
    inner->learn_from_outside(body.heads[i], known.outputs[i]);
  }
  inner->run();

  for (Finding& finding : inner->take_findings()) {
    finding.message = fmt::format("in its subgraph, {}", finding.message);
    finding.nodes.clear();
    finding.node_ids.clear();
    if (finding.severity == Severity::error) {
      Fault fault("", "");
      fault.finding = std::move(finding);
      throw std::move(fault);
    }
    report(id, std::move(finding));
  }
  for (Constraint& constraint : std::exchange(inner->facts_->constraints_, {})) {
    constraint.node = id;
    facts_->constraints_.push_back(std::move(constraint));
  }
  Boundary found;
  for (const NodeId variable : variables) found.inputs.push_back(inner->facts()[output_of(variable, 0)]);
  for (const TensorRef head : body.heads) found.outputs.push_back(inner->facts()[head]);
  return found;
}

void Inference::learn_from_outside(TensorRef tensor, const TensorFacts& known) {
  Visit context(*this, tensor.node);
  const Port port = Out(tensor.index);
  const Shape& inside = context.facts(port).shape;
  if (surely_different(inside, known.shape)) {
    context.fail("'{}' is {} in its subgraph, but {} outside", graph_.name_of(tensor), inside.str(), known.shape.str());
  }
  context.unify(port, known.shape);
  context.unify(port, known.dtype);
  context.commit();
}

}  // namespace mxviz

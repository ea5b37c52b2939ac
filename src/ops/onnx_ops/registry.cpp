#include "ops/onnx_ops/registry.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/diag/limits.h"
#include "base/graph/operator.h"
#include "ops/onnx_ops/constant_context.h"
#include "ops/onnx_ops/kernels/operands.h"
#include "ops/onnx_ops/signature.h"

namespace mxviz::onnx_ops {
namespace {

constexpr double kMostFoldingSteps = 1 << 24;  // of computing, for one node

bool moves(const Definition& definition, const Node& node) {
  return definition.moves_when ? definition.moves_when(node) : definition.moves;
}

// Follows symbolic sizes through an operator that only rearranges, by evaluating it on their positions in a list.
void move_elements(const Signature& signature, ShapeContext& ctx) {
  const MaybeDType dtype = ctx.dtype(Out());
  if (!dtype || is_float(*dtype)) return;
  for (size_t index = 0; index < ctx.output_count(); ++index) {
    const std::optional<int64_t> count = ctx.shape(Out(index)).elements().maybe_number();
    if (!count || *count < 0 || std::cmp_greater(*count, kFollowedElements)) return;
  }

  Dims pool;
  std::vector<std::optional<Array>> stand_ins(ctx.input_count());
  std::vector<const Array*> inputs(ctx.input_count());
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (!ctx.has(In(index))) continue;
    const TensorFacts& facts = ctx.facts(In(index));
    const std::optional<Ints> dims = facts.shape.numbers();
    const std::optional<Dims> elements = elements_of(facts);
    if (!dims || !elements || !facts.dtype) return;
    if (signature.has_type_of_output(index)) {
      Ints positions(elements->size());
      std::iota(positions.begin(), positions.end(), static_cast<int64_t>(pool.size()));
      pool.insert(pool.end(), elements->begin(), elements->end());
      stand_ins[index] = Array::of_integers(DType::int64, *dims, positions);
    } else if (const std::optional<Ints> values = integers_of(facts)) {
      stand_ins[index] = Array::of_integers(*facts.dtype, *dims, *values);
    } else {
      return;
    }
    inputs[index] = &*stand_ins[index];
  }

  const std::optional<Arrays> results = evaluate(ctx.node(), inputs);
  for (size_t index = 0; results && index < results->size(); ++index) {
    Dims elements;
    for (const int64_t position : (*results)[index].integers()) elements.push_back(pool[position]);
    if (!std::ranges::all_of(elements, &Dim::is_unknown)) ctx.set_elements(Out(index), std::move(elements));
  }
}

class TableRule final : public Operator {
 public:
  TableRule(const Signature& signature, std::string detail) : signature_(signature), detail_(std::move(detail)) {}

  void infer_shapes(ShapeContext& ctx) const override {
    signature_.check_ranks(ctx);
    signature_.definition().infer(ctx);
    // Multiplied up only so that an overflow, also with named sizes, is a fault of this node.
    for (size_t index = 0; index < ctx.output_count(); ++index) ctx.shape(Out(index)).elements();
    if (!moves(signature_.definition(), ctx.node())) return;
    signature_.infer_types(ctx);
    move_elements(signature_, ctx);
  }
  void infer_types(ShapeContext& ctx) const override { signature_.infer_types(ctx); }
  Dim macs(const NodeFacts& facts) const override {
    return signature_.definition().macs ? signature_.definition().macs(facts) : Dim(0);
  }
  std::string detail() const override { return detail_; }

 private:
  const Signature& signature_;
  std::string detail_;
};

bool has_known_outputs(const NodeFacts& node) {
  for (size_t index = 0; index < node.output_count(); ++index) {
    const TensorFacts& output = node.facts(Out(index));
    const auto is_size = [](const Dim& size) { return size.is_number() && size.number() >= 0; };
    if (!output.dtype || !output.shape.has_rank() || !std::ranges::all_of(output.shape, is_size)) return false;
  }
  return true;
}

// By how many elements the outputs outgrow the inputs.
double growth_of(const NodeFacts& node) {
  double growth = 0;
  for (size_t index = 0; index < node.input_count(); ++index) growth -= kernels::element_count(node, In(index));
  for (size_t index = 0; index < node.output_count(); ++index) growth += kernels::element_count(node, Out(index));
  return growth;
}

Cost cost_of(const Signature& signature, const NodeFacts& node) {
  const Definition& definition = signature.definition();
  double elements = 0;
  for (size_t index = 0; index < node.output_count() && definition.evaluate; ++index) {
    elements += kernels::element_count(node, Out(index));
  }
  for (size_t index = 0; index < node.input_count(); ++index) {
    const bool is_picked_from = definition.moves && signature.has_type_of_output(index);  // as a table is by Gather
    if (!is_picked_from) elements += kernels::element_count(node, In(index));
  }
  const int64_t macs = definition.macs && definition.evaluate ? definition.macs(node).maybe_number().value_or(0) : 0;
  return {.copying = kStepsPerNode + kStepsPerElement * elements,
          .computing = static_cast<double>(macs) + (definition.steps ? definition.steps(node) : 0)};
}

// Kernels may then take it that there is something to compute, however long the other axes are.
std::optional<Arrays> outputs_if_empty(const NodeFacts& node) {
  Arrays outputs;
  for (size_t index = 0; index < node.output_count(); ++index) {
    const TensorFacts& output = node.facts(Out(index));
    if (output.shape.elements() != Dim(0)) return std::nullopt;
    outputs.emplace_back(*output.dtype, *output.shape.numbers(), Array::Bytes{});
  }
  return outputs;
}

const Signature* signature_of(const Node& node) { return node.rule ? find_signature(node.op) : nullptr; }

// `affords` is shown the node and its cost before any work is done. Without `steps_left` no metered kernel runs.
template <typename Affords>
// NOLINTNEXTLINE(readability-non-const-parameter): a metered kernel subtracts from it
std::optional<Arrays> run_kernel(const Node& node, std::span<const Array* const> inputs, double* steps_left,
                                 Affords affords) {
  const Signature* signature = signature_of(node);
  if (!signature) return std::nullopt;
  const Definition& definition = signature->definition();
  const bool is_metered = definition.evaluate_metered && steps_left;
  if (!definition.evaluate && !is_metered) return std::nullopt;
  try {
    ConstantContext ctx(node, inputs);
    signature->infer_types(ctx);
    if (definition.family != Family::control) definition.infer(ctx);  // a body checks its nodes as they run
    if (!is_metered && !has_known_outputs(ctx)) return std::nullopt;
    if (!affords(ctx, cost_of(*signature, ctx))) return std::nullopt;
    if (!is_metered) {
      if (std::optional<Arrays> empty = outputs_if_empty(ctx)) return empty;
    }
    Arrays results = is_metered ? definition.evaluate_metered(ctx, *steps_left) : definition.evaluate(ctx);
    if (results.size() < node.outputs.size()) return std::nullopt;
    results.erase(results.begin() + std::ssize(node.outputs), results.end());
    return results;
  } catch (const Fault&) {
    return std::nullopt;  // what is certainly wrong is for inference to report
  }
}

}  // namespace

bool is_known(std::string_view op) { return find_signature(op) != nullptr; }

bool has_attribute(std::string_view op, std::string_view attribute) {
  const Signature* signature = find_signature(op);
  return signature && signature->has_attribute(attribute);
}

bool has_default_value(std::string_view op, const Attribute& attribute) {
  const Signature* signature = find_signature(op);
  return attribute.is_default || (signature && signature->is_default(attribute));
}

void resolve(Node& node) {
  node.rule = nullptr;
  const Signature* signature = find_signature(node.op);
  node.family = signature ? signature->definition().family : Family::unknown;
  if (!signature) return;
  signature->apply(node);
  const auto detail = signature->definition().detail;
  node.rule = std::make_shared<TableRule>(*signature, detail ? detail(node) : std::string());
}

std::optional<std::vector<Array>> evaluate(const Node& node, std::span<const Array* const> inputs, double& steps_left) {
  return run_kernel(node, inputs, &steps_left, [&](const NodeFacts& /*facts*/, Cost cost) {
    if (cost.copying + cost.computing > steps_left) return false;
    steps_left -= cost.copying + cost.computing;
    return true;
  });
}

std::optional<std::vector<Array>> evaluate(const Graph& graph, std::span<const Array> inputs, double& steps_left) {
  std::vector<const Array*> values(graph.tensor_count());
  std::vector<Arrays> computed(graph.size());
  const auto value_of = [&](TensorRef tensor) {
    return tensor.present() ? values[graph.tensor_index(tensor)] : nullptr;
  };
  size_t next_input = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.is_variable()) {
      if (!node.value && next_input == inputs.size()) return std::nullopt;
      values[graph.tensor_index({id})] = node.value ? &*node.value : &inputs[next_input++];
      continue;
    }
    std::vector<const Array*> operands(node.inputs.size());
    std::ranges::transform(node.inputs, operands.begin(), value_of);
    std::optional<Arrays> results = evaluate(node, operands, steps_left);
    if (!results) return std::nullopt;
    computed[id] = std::move(*results);
    for (uint32_t index = 0; index < computed[id].size(); ++index) {
      values[graph.tensor_index({id, index})] = &computed[id][index];
    }
  }
  Arrays heads;
  for (const TensorRef head : graph.heads) heads.push_back(*value_of(head));
  return heads;
}

std::optional<std::vector<Array>> evaluate(const Node& node, std::span<const Array* const> inputs, Cost* spent) {
  if (node.family == Family::quantisation) return std::nullopt;
  return run_kernel(node, inputs, nullptr, [&](const NodeFacts& facts, Cost cost) {
    if (growth_of(facts) > limits::kFoldedElements || cost.computing > kMostFoldingSteps) return false;
    if (spent) *spent = cost;
    return true;
  });
}

bool only_moves_elements(const Node& node) {
  const Signature* signature = signature_of(node);
  return signature && moves(signature->definition(), node);
}

bool is_moved_input(const Node& node, size_t input) {
  return only_moves_elements(node) && signature_of(node)->has_type_of_output(input);
}

}  // namespace mxviz::onnx_ops

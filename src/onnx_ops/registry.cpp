#include "onnx_ops/registry.h"

#include <numeric>
#include <utility>

#include "diag/limits.h"
#include "graph/operator.h"
#include "onnx_ops/constant_context.h"
#include "onnx_ops/signature.h"

namespace mxviz::onnx_ops {
namespace {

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
    signature_.definition().infer(ctx);
    if (!signature_.definition().moves) return;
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

bool fits_folding_limit(const NodeFacts& node) {
  Dim growth = 0;
  for (size_t index = 0; index < node.input_count(); ++index) {
    if (node.has(In(index))) growth = growth - static_cast<int64_t>(node.facts(In(index)).value->size());
  }
  for (size_t index = 0; index < node.output_count(); ++index) {
    const TensorFacts& output = node.facts(Out(index));
    if (!output.dtype || !output.shape.numbers()) return false;
    growth = growth + output.shape.elements();
  }
  return growth.number() <= static_cast<int64_t>(limits::kFoldedElements);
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

}  // namespace

bool is_known(std::string_view op) { return find_signature(op) != nullptr; }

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

std::optional<std::vector<Array>> evaluate(const Node& node, std::span<const Array* const> inputs) {
  const Signature* signature = node.rule ? find_signature(node.op) : nullptr;
  if (!signature || !signature->definition().evaluate) return std::nullopt;
  try {
    ConstantContext ctx(node, inputs);
    signature->infer_types(ctx);
    signature->definition().infer(ctx);
    if (!fits_folding_limit(ctx)) return std::nullopt;
    if (std::optional<Arrays> empty = outputs_if_empty(ctx)) return empty;
    Arrays results = signature->definition().evaluate(ctx);
    if (results.size() != node.outputs.size()) return std::nullopt;
    return results;
  } catch (const Fault&) {
    return std::nullopt;  // what is certainly wrong is for inference to report
  }
}

}  // namespace mxviz::onnx_ops

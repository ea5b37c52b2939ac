// MatMul and Gemm. A product with constant weights is a Dense layer, and any other is a MatMul term.
#include <utility>

#include "analysis/diff/form/rules/layer.h"
#include "analysis/diff/form/rules/rule.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

bool is_weight_matrix(const Builder& terms, const Operand& x) {
  return can_be_weights(terms, x) && x.shape.rank() == 2 && x.is_real();
}

// The weights are stored as N×K, or as K×N if `is_transposed`. The term sees them as N×K either way.
Operand add_dense(const RuleContext& context, const Operand& x, const Operand& weights, bool is_transposed) {
  const Shape weights_view = is_transposed ? weights.shape.permuted({1, 0}) : weights.shape;
  const Shape result = x.shape.with(-1, weights_view[0]);
  const Shape rows = {x.shape.until(-1).elements(), x.shape[-1]};

  Term term{.op = std::string(kDense),
            .operands = {x.seen_as(rows), weights.seen_as(weights_view)},
            .weights_transposed = is_transposed};
  return add_layer(context, std::move(term), result, result.rank() - 1);
}

Operand add_product(Builder& terms, Operand a, Operand b, const Shape& result) {
  const int64_t inner_axis_of_b = b.shape.rank() == 1 ? 0 : -2;
  require(a.shape[-1] == b.shape[inner_axis_of_b]);

  // MatMul(a, b * 2) is MatMul(a * 2, b).
  if (terms.is_factor(b)) {
    const Term& factor = terms[b];
    a = terms.scaled_by(a, factor);
    b = factor.operands[0].seen_as(b.shape);
  }
  return terms.matmul(std::move(a), std::move(b), result);
}

Operands matmul_rule(const RuleContext& context) {
  const Operand& a = context.input(0);
  const Operand& b = context.input(1);
  if (is_weight_matrix(context.terms, b)) return {add_dense(context, a, b, /*is_transposed=*/true)};
  return {add_product(context.terms, a, b, context.result)};
}

// The product alone, without alpha, beta and C.
Operand gemm_product(const RuleContext& context) {
  Builder& terms = context.terms;
  const bool transposes_a = onnx_ops::int_of(context.node, "transA") != 0;
  const bool transposes_b = onnx_ops::int_of(context.node, "transB") != 0;

  Operand a = context.input(0);
  if (transposes_a) a = terms.transpose(a, {1, 0});

  Operand b = context.input(1);
  if (is_weight_matrix(terms, b)) {
    // Data of 1×8×4×4 makes the file invalid. It is read as 1×128, so that the missing Flatten is the only finding.
    if (a.shape.rank() > 2) a.shape = {a.shape[0], a.shape.from(1).elements()};
    return add_dense(context, a, b, /*is_transposed=*/!transposes_b);
  }

  if (transposes_b) b = terms.transpose(b, {1, 0});
  return add_product(terms, a, b, {a.shape[0], b.shape[1]});
}

// A factor of 1 is allowed on integers too.
Operand times_factor(Builder& terms, const Operand& x, double factor) {
  return factor == 1 ? x : scaled(terms, x, factor);
}

// alpha * A * B + beta * C
Operands gemm_rule(const RuleContext& context) {
  Builder& terms = context.terms;
  const double alpha = onnx_ops::float_of(context.node, "alpha");
  const double beta = onnx_ops::float_of(context.node, "beta");

  const Operand product = times_factor(terms, gemm_product(context), alpha);
  if (!context.has(2) || beta == 0) return {product};

  const Operand& c = context.input(2);
  if (beta == 1 || !terms.is(c, kConstant)) return {terms.binary("Add", product, times_factor(terms, c, beta))};

  // beta * C would be no constant term, and so no shift. (product / beta + C) * beta is one Affine map.
  const DType dtype = product.dtype.value_or(DType::float32);
  const Operand divided = terms.affine(product, Affine::uniform(1 / beta, 0, dtype));
  return {scaled(terms, terms.binary("Add", divided, c), beta)};
}

constexpr Rule kProductRules[] = {
    {"MatMul", "", matmul_rule, Rule::Needs::input_shapes},
    {"Gemm", "alpha beta transA transB", gemm_rule, Rule::Needs::input_shapes},
};

}  // namespace

std::span<const Rule> product_rules() { return kProductRules; }

}  // namespace mxviz::diff

// Products, batch normalisation and recurrent layers.
#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/diff/form/site.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

using onnx_ops::float_of;
using onnx_ops::int_of;

// x times weights, which are stored as N×K unless `transposed`.
Operand dense(const Site& site, const Operand& x, const Operand& weights, bool transposed) {
  const Shape seen = transposed ? weights.shape.permuted({1, 0}) : weights.shape;
  const Shape result = x.shape.with(-1, seen[0]);
  Term term{.op = std::string(kDense),
            .operands = {x.seen_as({x.shape.until(-1).elements(), x.shape[-1]}), weights.seen_as(seen)},
            .weights_transposed = transposed};
  return add_layer(site, std::move(term), result, result.rank() - 1, {});
}

bool is_matrix_of_weights(const Site& site, const Operand& x) {
  return is_weights(site, x) && x.shape.rank() == 2 && x.is_real();
}

// A factor on the second operand goes to the first.
Operand product(const Site& site, Operand a, Operand b, const Shape& result) {
  Builder& terms = site.terms;
  require(a.shape[-1] == b.shape[b.shape.rank() == 1 ? 0 : -2]);
  const Term& second = terms[b];
  if (terms.is(b, kAffine) && second.affine.is_factor()) {
    a = terms.scaled_by(a, second);
    b = second.operands[0].seen_as(b.shape);
  }
  return terms.matmul(std::move(a), std::move(b), result);
}

Operands multiplied(const Site& site) {
  if (is_matrix_of_weights(site, site[1])) return {dense(site, site[0], site[1], true)};
  return {product(site, site[0], site[1], site.result)};
}

Operands gemm(const Site& site) {
  Builder& terms = site.terms;
  const auto oriented = [&](size_t input, std::string_view flag) {
    return int_of(site.node, flag) != 0 ? terms.transpose(site[input], {1, 0}) : site[input];
  };
  const auto times = [&](const Operand& x, std::string_view factor) {
    const double number = float_of(site.node, factor);
    require(number == 1 || x.is_real());
    return number == 1 ? x : terms.affine(x, Affine::uniform(number, 0, *x.dtype));
  };
  Operand a = oriented(0, "transA");
  Operand result;
  if (is_matrix_of_weights(site, site[1])) {
    const bool transposed = int_of(site.node, "transB") == 0;
    // Data that was never flattened is read as if it had been.
    if (a.shape.rank() > 2) a.shape = {a.shape[0], a.shape.from(1).elements()};
    result = dense(site, a, site[1], transposed);
  } else {
    const Operand b = oriented(1, "transB");
    result = product(site, a, b, {a.shape[0], b.shape[1]});
  }
  result = times(result, "alpha");
  const double beta = float_of(site.node, "beta");
  if (!site.has(2) || beta == 0) return {result};
  if (beta == 1 || !terms.is(site[2], kConstant)) return {terms.binary("Add", result, times(site[2], "beta"))};
  const Operand shrunk = terms.affine(result, Affine::uniform(1 / beta, 0, result.dtype.value_or(DType::float32)));
  return {times(terms.binary("Add", shrunk, site[2]), "beta")};
}

Operands batch_normalised(const Site& site) {
  const Shape& shape = site[0].shape;
  require(shape.rank() > 1 && shape[1].number() > 0);
  const PerChannel gamma = site.channel_values(1, shape[1]), beta = site.channel_values(2, shape[1]);
  const PerChannel mean = site.channel_values(3, shape[1]), variance = site.channel_values(4, shape[1]);
  Affine map{.inner = shape.from(2).elements(),
             .channels = static_cast<size_t>(shape[1].number()),
             .scale = {},
             .shift = {},
             .bulk = {},
             .tolerance = tolerance_of(site[0].dtype.value_or(DType::float32))};
  const bool known = !gamma.empty() && !beta.empty() && !mean.empty() && !variance.empty();
  const double epsilon = float_of(site.node, "epsilon");
  for (size_t i = 0; known && i < map.channels; ++i) {
    const double scale = at(gamma, i) / std::sqrt(at(variance, i) + epsilon);
    require(std::isfinite(scale));
    map.scale.push_back(scale);
    map.shift.push_back(at(beta, i) - at(mean, i) * scale);
    map.bulk.push_back(std::abs(at(beta, i)) + std::abs(at(mean, i) * scale));
  }
  if (!known) map.recipe = site.recipe(1);
  return {site.terms.affine(site[0], std::move(map))};
}

// The input's bias and the state's are only ever added, except in the last gate of a GRU.
Operand summed_biases(const Site& site, const Shape& shape) {
  const DType dtype = site[1].dtype.value_or(DType::float32);
  if (!site.has(3)) return site.terms.constant(Array::of_integers(dtype, {}, Ints{0}), shape, dtype);
  const std::optional<Array>& stored = site.terms[site[3]].value;
  if (!stored || stored->size() == 1) return site[3];
  site.terms.numbers.spend(stored->size());
  std::vector<double> biases = stored->numbers();
  const size_t half = shape[1].number() / 2;
  for (size_t row = 0; row < biases.size(); row += 2 * half) {
    for (size_t i = row; i < row + (site.node.op == "GRU" ? half / 3 * 2 : half); ++i)
      biases[i] += std::exchange(biases[i + half], 0);
  }
  Operand result =
      site.terms.constant(Array::of_numbers(stored->dtype(), stored->dims(), biases), shape, stored->dtype());
  result.graph_tensor = site[3].graph_tensor;
  return result;
}

bool has_usual_activations(const Node& node) {
  const auto* names = find_value<std::vector<std::string>>(node.attributes, "activations");
  const std::vector<std::string_view> usual = node.op == "RNN" ? std::vector<std::string_view>{"Tanh"}
                                              : node.op == "GRU"
                                                  ? std::vector<std::string_view>{"Sigmoid", "Tanh"}
                                                  : std::vector<std::string_view>{"Sigmoid", "Tanh", "Tanh"};
  for (size_t i = 0; names && i < names->size(); ++i) {
    if ((*names)[i] != usual[i % usual.size()]) return false;
  }
  return true;
}

// Whether `lengths` only says that each sequence has all `steps`.
bool are_full_lengths(const Builder& terms, const Operand& lengths, const Dim& steps) {
  Operand all = lengths;
  if (terms.is(all, "Cast")) all = terms[all].operands[0];
  if (terms.is(all, "Expand")) all = terms[all].operands[0];
  if (const auto length = terms.scalar(all)) return steps.is_number() && static_cast<double>(steps.number()) == *length;
  const Dims& each = terms[all].sizes;
  return terms.is(all, kSizes) && !each.empty() && std::ranges::count(each, steps) == std::ssize(each);
}

Operands recurrent(const Site& site) {
  constexpr size_t kBias = 3, kLengths = 4, kInputs = 8;
  Operands operands = site.inputs;
  operands.resize(kInputs);
  const Shape biases = {site[1].shape[0], site[1].shape[1] * 2};
  require(!site.has(kBias) || site[kBias].shape == biases);
  operands[kBias] = summed_biases(site, biases);
  const Dim steps = site[0].shape[int_of(site.node, "layout")];
  if (site.has(kLengths) && are_full_lengths(site.terms, operands[kLengths], steps)) operands[kLengths] = {};
  for (size_t i = kLengths + 1; i < kInputs; ++i) {
    if (site.terms.scalar(operands[i]) == 0) operands[i] = {};
  }
  Attributes attributes = site.node.attributes;
  unset(attributes, "hidden_size");                // the weights say it
  if (steps == 1) unset(attributes, "direction");  // they also say whether there are two
  if (has_usual_activations(site.node)) unset(attributes, "activations");
  return site.kept(std::move(operands), std::move(attributes));
}

constexpr Rule kLayerRules[] = {
    {"MatMul", "", multiplied, Rule::Needs::input_shapes},
    {"Gemm", "alpha beta transA transB", gemm, Rule::Needs::input_shapes},
    {"BatchNormalization", "epsilon momentum", batch_normalised},
    {"LRN", Rule::kKeepsAll, [](const Site& site) { return site.kept(site.inputs, site.node.attributes); }},
    {"RNN GRU LSTM", Rule::kKeepsAll, recurrent},
};

}  // namespace

std::span<const Rule> layer_rules() { return kLayerRules; }

}  // namespace mxviz::diff

// RNN, GRU and LSTM stay what they are. Their inputs and attributes lose whatever only repeats a default.
#include <algorithm>
#include <utility>

#include "analysis/diff/form/rules/rule.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

constexpr size_t kWeightsInput = 1;
constexpr size_t kBiasInput = 3;
constexpr size_t kLengthsInput = 4;
constexpr size_t kFirstStateInput = 5;  // initial_h, then initial_c and the peepholes
constexpr size_t kRecurrentInputs = 8;

// Each direction has a row with the input's biases, and then the state's. The two are only ever added, so the row
// [a, b | c, d] becomes [a + c, b + d | 0, 0]. That is not so in the last of a GRU's three gates.
Operand summed_biases(const RuleContext& context, const Shape& shape) {
  Builder& terms = context.terms;
  if (!context.has(kBiasInput)) {
    return terms.filled_with(0, shape, context.input(kWeightsInput).dtype.value_or(DType::float32));
  }

  const Operand& bias = context.input(kBiasInput);
  const std::optional<Array>& stored = terms[bias].value;
  if (!stored || stored->size() == 1) return bias;

  terms.number_budget.spend(stored->size());
  std::vector<double> biases = stored->numbers();
  const size_t half_row = shape[1].number() / 2;
  const size_t summed_in_row = context.node.op == "GRU" ? half_row / 3 * 2 : half_row;
  for (size_t row_start = 0; row_start < biases.size(); row_start += 2 * half_row) {
    for (size_t i = row_start; i < row_start + summed_in_row; ++i) {
      biases[i] += biases[i + half_row];
      biases[i + half_row] = 0;
    }
  }

  Operand result = terms.constant(Array::of_numbers(stored->dtype(), stored->dims(), biases), shape, stored->dtype());
  result.graph_tensor = bias.graph_tensor;
  return result;
}

std::vector<std::string_view> default_activations(const std::string& op) {
  if (op == "RNN") return {"Tanh"};
  if (op == "GRU") return {"Sigmoid", "Tanh"};
  return {"Sigmoid", "Tanh", "Tanh"};
}

bool has_default_activations(const Node& node) {
  const auto* names = find_value<std::vector<std::string>>(node.attributes, "activations");
  if (!names) return true;

  const std::vector<std::string_view> defaults = default_activations(node.op);  // of one direction
  for (size_t i = 0; i < names->size(); ++i) {
    if ((*names)[i] != defaults[i % defaults.size()]) return false;
  }
  return true;
}

// Whether `lengths` only says that each sequence has all the time steps: [5, 5], or Cast(Expand([T])).
bool are_full_lengths(const Builder& terms, Operand lengths, const Dim& time_steps) {
  if (terms.is(lengths, "Cast")) lengths = terms[lengths].operands[0];
  if (terms.is(lengths, "Expand")) lengths = terms[lengths].operands[0];

  if (const std::optional<double> length = terms.scalar(lengths)) {
    return time_steps.is_number() && static_cast<double>(time_steps.number()) == *length;
  }
  if (!terms.is(lengths, kSizes)) return false;

  const Dims& sizes = terms[lengths].sizes;
  return !sizes.empty() && std::ranges::count(sizes, time_steps) == std::ssize(sizes);
}

Operands recurrent_rule(const RuleContext& context) {
  const Builder& terms = context.terms;
  Operands operands = context.inputs;
  operands.resize(kRecurrentInputs);

  const Shape& weights = context.input(kWeightsInput).shape;
  const Shape bias_shape = {weights[0], weights[1] * 2};
  require(!context.has(kBiasInput) || operands[kBiasInput].shape == bias_shape);
  operands[kBiasInput] = summed_biases(context, bias_shape);

  const int64_t time_axis = onnx_ops::int_of(context.node, "layout");
  const Dim time_steps = context.input(0).shape[time_axis];
  if (are_full_lengths(terms, operands[kLengthsInput], time_steps)) operands[kLengthsInput] = {};

  for (size_t place = kFirstStateInput; place < kRecurrentInputs; ++place) {
    if (terms.scalar(operands[place]) == 0) operands[place] = {};
  }

  // The shape of the weights tells the hidden size, and whether there are two directions.
  Attributes attributes = context.node.attributes;
  unset(attributes, "hidden_size");
  if (time_steps == 1) unset(attributes, "direction");
  if (has_default_activations(context.node)) unset(attributes, "activations");
  return context.add_own_operator(std::move(operands), std::move(attributes));
}

constexpr Rule kRecurrentRules[] = {{"RNN GRU LSTM", Rule::kAllAttributes, recurrent_rule}};

}  // namespace

std::span<const Rule> recurrent_rules() { return kRecurrentRules; }

}  // namespace mxviz::diff

#include "picture/views/activations.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <unordered_map>
#include <vector>

#include "analysis/structure/operations.h"

namespace mxviz::views {
namespace {

using structure::number_in;
using structure::Operation;

constexpr size_t kLongestActivation = 10;
constexpr double kTolerance = 1e-3;  // GELU's usual approximation with tanh is half as far from it
constexpr auto kSamples =
    std::to_array<double>({-1e4, -40, -7, -3.5, -2.75, -1.5, -0.6, 0, 0.3, 1, 2.25, 2.9, 3.5, 7, 40, 1e4});

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }
double hard_sigmoid(double x) { return std::clamp(x + 3, 0.0, 6.0) / 6; }

struct Known {
  std::string_view name;
  double (*function)(double);
  bool is_gate = false;
};

constexpr auto kKnown = std::to_array<Known>({
    {"GELU", [](double x) { return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2; }},
    {"Swish", [](double x) { return x * sigmoid(x); }},
    {"hard Swish", [](double x) { return x * hard_sigmoid(x); }},
    {"Mish", [](double x) { return x * std::tanh(softplus(x)); }},
    {"hard sigmoid", hard_sigmoid, true},
});

std::optional<double> of_two(const Node& node, double a, double b) {
  const std::string_view op = node.op;
  if (structure::does(node, Operation::sum) || op == "_plus_scalar" || op == "_npi_add_scalar") return a + b;
  if (structure::does(node, Operation::product) || op == "_mul_scalar" || op == "_npi_multiply_scalar") return a * b;
  if (op == "Div" || op == "_div_scalar" || op == "_npi_true_divide_scalar") return a / b;
  if (op == "Pow" || op == "_power_scalar" || op == "_npi_power_scalar") return std::pow(a, b);
  return std::nullopt;
}

std::optional<double> clipped(double x, std::optional<double> low, std::optional<double> high) {
  if (!low || !high) return std::nullopt;
  return std::min(std::max(x, *low), *high);
}

std::optional<double> of_one(const Node& node, double x) {
  if (const std::optional<double> scalar = number_in(node, "scalar")) return of_two(node, x, *scalar);

  const auto* act_type = node.op == "Activation" ? find_value<std::string>(node.attributes, "act_type") : nullptr;
  const std::string_view op = act_type ? *act_type : node.op;
  if (op == "sigmoid" || op == "_npx_sigmoid" || op == "Sigmoid") return sigmoid(x);
  if (op == "tanh" || op == "_npi_tanh" || op == "Tanh") return std::tanh(x);
  if (op == "erf" || op == "Erf") return std::erf(x);
  if (op == "softrelu" || op == "Softplus") return softplus(x);
  if (op == "clip") return clipped(x, number_in(node, "a_min"), number_in(node, "a_max"));
  if (op == "hard_sigmoid" || op == "HardSigmoid") {
    return clipped(number_in(node, "alpha").value_or(0.2) * x + number_in(node, "beta").value_or(0.5), 0, 1);
  }
  return std::nullopt;
}

std::optional<double> result_of(const Node& node, const std::vector<double>& inputs) {
  if (!node.rule || !node.subgraphs.empty()) return std::nullopt;
  if (inputs.size() == 1) return of_one(node, inputs[0]);
  if (inputs.size() == 2) return of_two(node, inputs[0], inputs[1]);
  if (inputs.size() == 3 && node.op == "Clip") return clipped(inputs[0], inputs[1], inputs[2]);
  return std::nullopt;
}

// In MXNet, a variable with a value is a learned weight.
std::optional<double> constant_in(const Graph& graph, TensorRef tensor) {
  const std::optional<Array>& value = graph[tensor.node].value;
  if (graph.dialect() != Dialect::onnx || !value || value->size() != 1) return std::nullopt;
  return value->number(0);
}

// The first tensor that is read gets the value `x`. Empty when the node reads any other that is not in `values`.
std::vector<double> inputs_of(const Graph& graph, const Node& node, double x,
                              std::unordered_map<TensorRef, double>& values) {
  std::vector<double> inputs;
  for (const TensorRef input : node.inputs) {
    if (!input.present()) return {};
    const std::optional<double> constant = constant_in(graph, input);
    if (!constant && values.empty()) values[input] = x;
    if (!constant && !values.contains(input)) return {};
    inputs.push_back(constant ? *constant : values[input]);
  }
  return inputs;
}

// What each of `nodes` gives when the one tensor that they read is `x`. It ends at the first that cannot be computed.
std::vector<double> results_for(const Graph& graph, std::span<const NodeId> nodes, double x) {
  std::unordered_map<TensorRef, double> values;
  std::vector<double> results;
  for (const NodeId id : nodes) {
    const std::optional<double> result = result_of(graph[id], inputs_of(graph, graph[id], x, values));
    if (!result) return results;
    values[{.node = id}] = *result;
    results.push_back(*result);
  }
  return results;
}

// Whether all but the last are read, and only by the others.
bool have_one_result(const Graph& graph, std::span<const NodeId> nodes) {
  const auto is_inside = [&](const Use& use) { return std::ranges::find(nodes, use.node) != nodes.end(); };
  return std::ranges::all_of(nodes.first(nodes.size() - 1), [&](NodeId id) {
    const std::vector<Use> uses = graph.uses(id);
    return !uses.empty() && std::ranges::all_of(uses, is_inside);
  });
}

using Results = std::array<std::vector<double>, kSamples.size()>;

bool agrees(const Known& known, const Results& results, size_t index) {
  for (size_t sample = 0; sample < kSamples.size(); ++sample) {
    const double error = std::abs(results[sample][index] - known.function(kSamples[sample]));
    if (std::isnan(error) || error > kTolerance) return false;
  }
  return true;
}

}  // namespace

std::optional<SpelledActivation> activation_at_start(const Graph& graph, std::span<const NodeId> nodes) {
  if (nodes.size() < 2) return std::nullopt;
  const Family family = graph[nodes.front()].family;
  if (family != Family::arithmetic && family != Family::activation) return std::nullopt;

  nodes = nodes.first(std::min(nodes.size(), kLongestActivation));
  Results results;
  for (size_t sample = 0; sample < kSamples.size(); ++sample) {
    results[sample] = results_for(graph, nodes, kSamples[sample]);
    if (results[sample].size() < 2) return std::nullopt;
  }

  for (size_t count = results.front().size(); count >= 2; --count) {
    for (const Known& known : kKnown) {
      if (!agrees(known, results, count - 1) || !have_one_result(graph, nodes.first(count))) continue;
      return SpelledActivation{.name = known.name, .operators = count, .is_gate = known.is_gate};
    }
  }
  return std::nullopt;
}

}  // namespace mxviz::views

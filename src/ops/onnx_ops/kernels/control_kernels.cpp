// If, Loop and Scan, by running their bodies.
#include <algorithm>
#include <numeric>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/bodies.h"
#include "ops/onnx_ops/kernels/kernels.h"
#include "ops/onnx_ops/kernels/operands.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz::onnx_ops::kernels {
namespace {

Arrays inputs_from(const NodeFacts& node, size_t first, size_t count) {
  Arrays values;
  for (size_t index = first; index < first + count; ++index) values.push_back(input(node, index));
  return values;
}

Arrays run_body(const NodeFacts& node, std::string_view name, Arrays arguments, double& steps_left) {
  const size_t index = subgraph_named(node.node(), name);
  const Subgraph& body = node.node().subgraphs[index];
  constexpr double kStepsPerTensor = 100;  // of being handed on, whether or not a node computes with it
  spend(steps_left,
        kStepsPerNode + kStepsPerTensor * static_cast<double>(body.graph->tensor_count() + body.graph->heads.size()));
  std::ranges::move(inputs_from(node, first_capture(node.node(), index), body.captures), std::back_inserter(arguments));
  std::optional<Arrays> results = evaluate(*body.graph, arguments, steps_left);
  decline_if(!results);
  return std::move(*results);
}

bool is_true(const Array& condition) {
  decline_if(condition.size() != 1);
  return condition.integer(0) != 0;
}

// What one result of the body was in each round.
Array stacked(const std::vector<Arrays>& rounds, size_t result, int64_t axis, bool reversed, double& steps_left) {
  decline_if(rounds.empty());  // nothing tells the shape
  const Array& first = rounds.front()[result];
  spend(steps_left, kStepsPerElement * static_cast<double>(rounds.size()) * static_cast<double>(first.size()));
  Array::Bytes bytes;
  for (size_t round = 0; round < rounds.size(); ++round) {
    const Array& part = rounds[reversed ? rounds.size() - 1 - round : round][result];
    decline_if(part.dims() != first.dims() || part.dtype() != first.dtype());
    bytes.insert(bytes.end(), part.bytes().begin(), part.bytes().end());
  }
  const Array stack(first.dtype(), *first.shape().inserted(0, std::ssize(rounds)).numbers(), std::move(bytes));
  Ints order(first.dims().size());
  std::iota(order.begin(), order.end(), 1);
  order.insert(order.begin() + stack.shape().axis(axis), 0);
  return transposed(stack, order);
}

Array slice_at(const Array& sequence, int64_t axis, int64_t index, double& steps_left) {
  axis = sequence.shape().axis(axis);
  const Ints dims = *sequence.shape().without(axis).numbers();
  spend(steps_left, kStepsPerNode + kStepsPerElement * static_cast<double>(count_of(dims)));
  Ints strides = strides_of(sequence.dims());
  const int64_t offset = index * strides[axis];
  strides.erase(strides.begin() + axis);
  return strided_copy(sequence, dims, offset, strides);
}

}  // namespace

Arrays branch(const NodeFacts& node, double& steps_left) {
  return run_body(node, is_true(input(node, 0)) ? "then_branch" : "else_branch", {}, steps_left);
}

Arrays loop(const NodeFacts& node, double& steps_left) {
  const size_t own = own_input_count(node.node());
  const bool has_condition = own > 1 && node.has(In(1));
  const double most_rounds = own > 0 ? scalar_input(node, 0, kExactInDouble) : kExactInDouble;
  Array goes_on = has_condition ? input(node, 1) : Array::of_integers(DType::boolean, {}, Ints{1});
  const Ints counter_dims = own > 0 && node.has(In(0)) ? input(node, 0).dims() : Ints{};
  Arrays carried = inputs_from(node, 2, carried_count(node.node()));
  std::vector<Arrays> rounds;
  while (static_cast<double>(rounds.size()) < most_rounds) {
    if (!is_true(goes_on)) {
      decline_if(!has_condition);  // the specification then goes on, and ONNX Runtime stops
      break;
    }
    Arrays arguments = {Array::of_integers(DType::int64, counter_dims, Ints{std::ssize(rounds)}), goes_on};
    arguments.insert(arguments.end(), carried.begin(), carried.end());
    const Arrays results = run_body(node, "body", std::move(arguments), steps_left);
    goes_on = results.front();
    std::copy_n(results.begin() + 1, carried.size(), carried.begin());
    rounds.emplace_back(results.begin() + 1 + std::ssize(carried), results.end());
  }
  Arrays outputs = std::move(carried);
  for (size_t result = 0; outputs.size() < node.output_count(); ++result) {
    outputs.push_back(stacked(rounds, result, 0, false, steps_left));
  }
  return outputs;
}

Arrays scan(const NodeFacts& node, double& steps_left) {
  const auto setting = [&](std::string_view name, size_t index) { return scan_setting(node.node(), name, index); };
  Arrays states = inputs_from(node, 0, state_count(node.node()));
  const Arrays sequences = inputs_from(node, states.size(), own_input_count(node.node()) - states.size());
  const int64_t length = sequences.front().shape()[setting("scan_input_axes", 0)].number();
  std::vector<Arrays> rounds;
  for (int64_t round = 0; round < length; ++round) {
    Arrays arguments = states;
    for (size_t index = 0; index < sequences.size(); ++index) {
      const int64_t axis = setting("scan_input_axes", index);
      decline_if(sequences[index].shape()[axis] != Dim(length));
      const bool reversed = setting("scan_input_directions", index) != 0;
      arguments.push_back(slice_at(sequences[index], axis, reversed ? length - 1 - round : round, steps_left));
    }
    const Arrays results = run_body(node, "body", std::move(arguments), steps_left);
    decline_if(!std::ranges::equal(states, std::span(results).first(states.size()), {}, &Array::dims, &Array::dims));
    std::copy_n(results.begin(), states.size(), states.begin());
    rounds.emplace_back(results.begin() + std::ssize(states), results.end());
  }
  Arrays outputs = std::move(states);
  for (size_t result = 0; outputs.size() < node.output_count(); ++result) {
    const bool reversed = setting("scan_output_directions", result) != 0;
    outputs.push_back(stacked(rounds, result, setting("scan_output_axes", result), reversed, steps_left));
  }
  return outputs;
}

}  // namespace mxviz::onnx_ops::kernels

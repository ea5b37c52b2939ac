// RNN, GRU and LSTM.
#include <algorithm>
#include <cmath>

#include "base/diag/letter_case.h"
#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/kernels/kernels.h"
#include "ops/onnx_ops/kernels/matrix.h"
#include "ops/onnx_ops/kernels/operands.h"

namespace mxviz::onnx_ops::kernels {
namespace {

using Activation = double (*)(double);

Activation activation_named(const std::string& name) {
  const std::string word = lower_case(name);
  if (word == "sigmoid") return [](double x) { return 1 / (1 + std::exp(-x)); };
  if (word == "tanh") return [](double x) { return std::tanh(x); };
  decline_if(word != "relu");  // most others have parameters, which runtimes hand out in different ways
  return [](double x) { return std::max(x, 0.0); };
}

std::vector<Activation> activations_of(const Node& node, int64_t direction, int64_t directions) {
  std::vector<std::string> names = {"Tanh"};
  if (node.op == "GRU") names = {"Sigmoid", "Tanh"};
  if (node.op == "LSTM") names = {"Sigmoid", "Tanh", "Tanh"};
  if (const auto* stated = find_value<std::vector<std::string>>(node.attributes, "activations")) {
    decline_if(std::ssize(*stated) != directions * std::ssize(names));
    std::copy_n(stated->begin() + direction * std::ssize(names), names.size(), names.begin());
  }
  std::vector<Activation> activations(names.size());
  std::ranges::transform(names, activations.begin(), activation_named);
  return activations;
}

// One direction of the layer, for one sequence at a time.
class Cell {
 public:
  Cell(const NodeFacts& node, int64_t direction)
      : node_(node.node()),
        weights_(float_input(node, 1)),
        recurrence_(float_input(node, 2)),
        direction_(direction),
        width_(recurrence_.dims()[1]),
        hidden_(recurrence_.dims()[2]),
        activations_(activations_of(node_, direction, recurrence_.dims()[0])),
        biases_(own_part(node, 3, 2 * width_)),
        peepholes_(own_part(node, 7, 3 * hidden_)),
        clip_(find(node_.attributes, "clip") ? float_of(node_, "clip") : HUGE_VAL) {
    decline_if(clip_ <= 0);
  }

  // What the inputs add to the gates, with a row for each.
  Numbers projected(const Numbers& inputs) const {
    const int64_t features = weights_.dims()[2];
    Numbers gates(inputs.size() / features * width_);
    for (size_t index = 0; index < gates.size(); ++index) gates[index] = biases_[index % width_];
    add_product(inputs, {weights_, direction_ * width_ * features, features, width_, true}, gates);
    return gates;
  }

  void step(std::span<double> gates, std::span<double> state, std::span<double> memory) const {
    if (node_.op == "GRU") return step_gru(gates, state);
    add_recurrent(state, 0, gates);
    if (node_.op == "LSTM") return step_lstm(gates, state, memory);
    std::ranges::transform(gates, state.begin(), [&](double sum) { return activated(0, sum); });
  }

 private:
  Numbers own_part(const NodeFacts& node, size_t index, int64_t count) const {
    const Numbers all = listed_input(node, index, recurrence_.dims()[0] * count, 0);
    return {all.begin() + direction_ * count, all.begin() + (direction_ + 1) * count};
  }

  double activated(size_t nth, double sum) const { return activations_[nth](std::clamp(sum, -clip_, clip_)); }

  // Adds the state's share, with its bias, to the gates that begin at `first`.
  void add_recurrent(std::span<const double> state, int64_t first, std::span<double> sums) const {
    add_product(state, {recurrence_, (direction_ * width_ + first) * hidden_, hidden_, std::ssize(sums), true}, sums);
    std::ranges::transform(sums, std::span(biases_).subspan(width_ + first), sums.begin(), std::plus<>());
  }

  // The gates are update, reset and candidate.
  void step_gru(std::span<double> gates, std::span<double> state) const {
    add_recurrent(state, 0, gates.first(2 * hidden_));
    for (double& gate : gates.first(2 * hidden_)) gate = activated(0, gate);
    const auto reset = [&](Numbers& values) {
      std::ranges::transform(values, gates.subspan(hidden_), values.begin(), std::multiplies<>());
    };
    const bool resets_last = int_of(node_, "linear_before_reset") != 0;
    Numbers seen(state.begin(), state.end());
    Numbers share(hidden_);
    if (!resets_last) reset(seen);
    add_recurrent(seen, 2 * hidden_, share);
    if (resets_last) reset(share);
    for (int64_t unit = 0; unit < hidden_; ++unit) {
      state[unit] = std::lerp(activated(1, gates[2 * hidden_ + unit] + share[unit]), state[unit], gates[unit]);
    }
  }

  // The gates are input, output, forget and candidate.
  void step_lstm(std::span<const double> gates, std::span<double> state, std::span<double> memory) const {
    const bool is_coupled = int_of(node_, "input_forget") != 0;
    for (int64_t unit = 0; unit < hidden_; ++unit) {
      const auto gate = [&](int64_t nth) {
        return activated(0, gates[nth * hidden_ + unit] + peepholes_[nth * hidden_ + unit] * memory[unit]);
      };
      const double admitted = gate(0);
      const double kept = is_coupled ? 1 - admitted : gate(2);
      memory[unit] = kept * memory[unit] + admitted * activated(1, gates[3 * hidden_ + unit]);
      state[unit] = gate(1) * activations_[2](memory[unit]);
    }
  }

  const Node& node_;
  const Array& weights_;
  const Array& recurrence_;
  int64_t direction_;
  int64_t width_;  // of all gates together
  int64_t hidden_;
  std::vector<Activation> activations_;
  Numbers biases_;
  Numbers peepholes_;
  double clip_;
};

}  // namespace

Arrays recurrent_layer(const NodeFacts& node) {
  const bool batch_first = int_of(node.node(), "layout") != 0;
  const auto turned = [=](const Array& array) { return batch_first ? transposed(array, {1, 0, 2}) : array; };
  const Array data = turned(float_input(node, 0));
  const int64_t steps = data.dims()[0];
  const int64_t batch = data.dims()[1];
  const int64_t directions = input(node, 2).dims()[0];
  const int64_t width = input(node, 2).dims()[1];
  const int64_t hidden = input(node, 2).dims()[2];
  const auto initial = [&](size_t index) {
    return node.has(In(index)) ? finite_numbers(turned(input(node, index))) : Numbers(directions * batch * hidden);
  };
  const Numbers inputs = finite_numbers(data);
  const Numbers lengths = listed_input(node, 4, batch, static_cast<double>(steps));
  Numbers states = initial(5);
  Numbers memories = initial(6);
  Numbers history(steps * states.size());

  for (int64_t direction = 0; direction < directions; ++direction) {
    const Cell cell(node, direction);
    const bool runs_back = direction == 1 || text_of(node.node(), "direction") == "reverse";
    Numbers gates = cell.projected(inputs);
    for (int64_t sequence = 0; sequence < batch; ++sequence) {
      const auto length = static_cast<int64_t>(lengths[sequence]);
      decline_if(length < 1 || length > steps);
      const int64_t first = (direction * batch + sequence) * hidden;
      const std::span<double> state = std::span(states).subspan(first, hidden);
      for (int64_t step = 0; step < length; ++step) {
        const int64_t time = runs_back ? length - 1 - step : step;
        cell.step(std::span(gates).subspan((time * batch + sequence) * width, width), state,
                  std::span(memories).subspan(first, hidden));
        std::ranges::copy(state, &history[time * states.size() + first]);
      }
    }
  }
  const Array all = Array::of_numbers(data.dtype(), {steps, directions, batch, hidden}, history);
  const auto last = [&](const Numbers& values) {
    return turned(Array::of_numbers(data.dtype(), {directions, batch, hidden}, values));
  };
  return {batch_first ? transposed(all, {2, 0, 1, 3}) : all, last(states), last(memories)};
}

// Each step reads the recurrent weights anew, and activates each gate.
double recurrent_steps(const NodeFacts& node) {
  constexpr double kStepsPerRound = 300;
  const auto rounds = static_cast<double>(node.shape(In(0)).until(2).elements().number());
  const auto gates = static_cast<double>(node.shape(In(2)).until(2).elements().number());
  return rounds * (kStepsPerRound + element_count(node, In(2)) + kStepsPerFunction * gates);
}

}  // namespace mxviz::onnx_ops::kernels

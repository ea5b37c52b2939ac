// The operators that treat each line along one axis by itself.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/kernels/kernels.h"
#include "ops/onnx_ops/kernels/operands.h"

namespace mxviz::onnx_ops::kernels {
namespace {

// `change` turns each line into one of `new_length`.
template <typename Change>
Numbers changed_lines(const Array& data, int64_t axis, int64_t new_length, Change change) {
  const Lines from(data.dims(), axis);
  Lines to = from;
  to.length = new_length;
  const Numbers values = exact_numbers(data);
  Numbers results(to.count() * to.length);
  Numbers line;
  for (int64_t index = 0; index < from.count(); ++index) {
    line.resize(from.length);
    const double* const source = &values[from.start(index)];
    for (int64_t at = 0; at < from.length; ++at) line[at] = source[at * from.inner];
    change(line);
    double* const target = &results[to.start(index)];
    for (int64_t at = 0; at < to.length; ++at) target[at * to.inner] = line[at];
  }
  return results;
}

template <typename Change>
Arrays each_float_line(const NodeFacts& node, Change change) {
  const Array& data = float_input(node, 0);
  const int64_t axis = int_of(node.node(), "axis");
  return {output(node, changed_lines(data, axis, data.shape()[axis].number(), change))};
}

}  // namespace

Arrays arg_extreme(const NodeFacts& node) {
  const bool largest = node.node().op == "ArgMax";
  const bool last = int_of(node.node(), "select_last_index") != 0;
  const auto find_extreme = [=](Numbers& line) {
    decline_nan(line);
    if (last) std::ranges::reverse(line);
    const int64_t found = (largest ? std::ranges::max_element(line) : std::ranges::min_element(line)) - line.begin();
    line.front() = static_cast<double>(last ? std::ssize(line) - 1 - found : found);
  };
  return {output(node, changed_lines(filled_input(node, 0), int_of(node.node(), "axis"), 1, find_extreme))};
}

Arrays cumulative_sum(const NodeFacts& node) {
  const Array& data = input(node, 0);
  decline_if(input(node, 1).size() != 1);
  const int64_t axis = input(node, 1).integer(0);
  const bool exclusive = int_of(node.node(), "exclusive") != 0;
  const bool reverse = int_of(node.node(), "reverse") != 0;
  const auto accumulate = [=](Numbers& line) {
    if (reverse) std::ranges::reverse(line);
    if (exclusive) {
      std::ranges::rotate(line, line.end() - 1);
      line.front() = 0;
    }
    std::partial_sum(line.begin(), line.end(), line.begin());
    if (reverse) std::ranges::reverse(line);
  };
  return {output(node, changed_lines(data, axis, data.shape()[axis].number(), accumulate))};
}

Arrays hardmax(const NodeFacts& node) {
  return each_float_line(node, [](Numbers& line) {
    decline_nan(line);
    const auto largest = std::ranges::max_element(line);
    std::ranges::fill(line, 0);
    *largest = 1;
  });
}

Arrays lp_normalisation(const NodeFacts& node) {
  const int64_t power = int_of(node.node(), "p");
  decline_if(power != 1 && power != 2);
  return each_float_line(node, [=](Numbers& line) {
    double sum = 0;
    for (const double value : line) sum += power == 1 ? std::abs(value) : value * value;
    const double norm = power == 1 ? sum : std::sqrt(sum);
    for (double& value : line) value = norm == 0 ? 0 : value / norm;
  });
}

Arrays softmax(const NodeFacts& node) {
  const bool logarithmic = node.node().op == "LogSoftmax";
  return each_float_line(node, [=](Numbers& line) {
    decline_nan(line);
    const double largest = std::ranges::max(line);
    decline_if(std::isinf(largest));
    double sum = 0;
    for (double& value : line) {
      const double power = std::exp(value - largest);
      sum += power;
      value = logarithmic ? value - largest : power;
    }
    const double logarithm = std::log(sum);
    for (double& value : line) value = logarithmic ? value - logarithm : value / sum;
  });
}

Arrays top_k(const NodeFacts& node) {
  const Array& data = input(node, 0);
  const Ints dims = output_dims(node);
  const int64_t axis = int_of(node.node(), "axis");
  const Lines kept(dims, axis);
  decline_if(int_of(node.node(), "sorted") == 0 && kept.length > 1);  // any order is then right
  const double sign = int_of(node.node(), "largest") != 0 ? -1 : 1;
  std::vector<std::pair<double, double>> ranking;  // of equal values, the earlier comes first
  const Numbers indices = changed_lines(data, axis, kept.length, [&](Numbers& line) {
    decline_nan(line);
    ranking.clear();
    for (const double value : line) ranking.emplace_back(sign * value, static_cast<double>(ranking.size()));
    std::ranges::partial_sort(ranking, ranking.begin() + kept.length);
    for (int64_t place = 0; place < kept.length; ++place) line[place] = ranking[place].second;
  });
  const Array positions = Array::of_numbers(DType::int64, dims, indices);
  return {picked(data, dims, element_positions(data.dims(), positions, axis)), positions};
}

double top_k_steps(const NodeFacts& node) { return steps_to_sort(element_count(node, In(0))); }

}  // namespace mxviz::onnx_ops::kernels

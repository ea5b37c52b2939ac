#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/kernels/kernels.h"
#include "ops/onnx_ops/kernels/operands.h"

namespace mxviz::onnx_ops::kernels {
namespace {

struct Moments {
  double mean = 0;
  double variance = 0;
};

// Subtracts the mean, if `centres`. The variance is around what was subtracted.
Moments centre(std::span<double> values, bool centres = true) {
  const auto count = static_cast<double>(values.size());
  Moments moments;
  if (centres) moments.mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  decline_if(!std::isfinite(moments.mean));
  for (double& value : values) {
    value -= moments.mean;
    moments.variance += value * value;
  }
  moments.variance /= count;
  return moments;
}

// Gives each run of `length` values the variance 1, and returns the means and the factors.
std::pair<Numbers, Numbers> standardise(Numbers& values, size_t length, double epsilon, bool centres = true) {
  Numbers means;
  Numbers factors;
  for (size_t first = 0; first < values.size(); first += length) {
    const std::span<double> run = std::span(values).subspan(first, length);
    const Moments moments = centre(run, centres);
    decline_if(moments.variance + epsilon <= 0);
    means.push_back(moments.mean);
    factors.push_back(1 / std::sqrt(moments.variance + epsilon));
    for (double& value : run) value *= factors.back();
  }
  return {std::move(means), std::move(factors)};
}

void scale_channels(Numbers& values, const Lines& channels, const Numbers& scales, const Numbers& shifts) {
  for (int64_t plane = 0; plane < channels.outer * channels.length; ++plane) {
    const double scale = scales[plane % channels.length];
    const double shift = shifts[plane % channels.length];
    for (double& value : std::span(values).subspan(plane * channels.inner, channels.inner))
      value = value * scale + shift;
  }
}

}  // namespace

Arrays batch_normalisation(const NodeFacts& node) {
  decline_if(int_of(node.node(), "training_mode") != 0);
  const Array& data = float_input(node, 0);
  const Lines channels(data.dims().size() == 1 ? Ints{data.dims()[0], 1} : data.dims(), 1);
  Numbers scales = listed_input(node, 1, channels.length, 1);
  Numbers shifts = listed_input(node, 2, channels.length, 0);
  const Numbers means = listed_input(node, 3, channels.length, 0);
  const Numbers variances = listed_input(node, 4, channels.length, 1);
  const double epsilon = float_of(node.node(), "epsilon");
  for (int64_t channel = 0; channel < channels.length; ++channel) {
    scales[channel] /= std::sqrt(variances[channel] + epsilon);
    decline_if(std::isinf(scales[channel]));
    shifts[channel] -= means[channel] * scales[channel];
  }
  Numbers values = data.numbers();
  scale_channels(values, channels, scales, shifts);
  return {output(node, values)};
}

// InstanceNormalization has a group for each channel.
Arrays group_normalisation(const NodeFacts& node) {
  const Array& data = float_input(node, 0);
  const Lines channels(data.dims(), 1);
  const auto* stated = find_value<int64_t>(node.node().attributes, "num_groups");
  const int64_t groups = stated ? *stated : channels.length;
  decline_if(groups < 1 || channels.length % groups != 0);
  Numbers values = data.numbers();
  standardise(values, channels.length / groups * channels.inner, float_of(node.node(), "epsilon"));
  scale_channels(values, channels, listed_input(node, 1, channels.length, 1),
                 listed_input(node, 2, channels.length, 0));
  return {output(node, values)};
}

Arrays layer_normalisation(const NodeFacts& node) {
  const Array& data = float_input(node, 0);
  const Lines lines(data.dims(), int_of(node.node(), "axis"));
  Numbers values = data.numbers();
  const auto [means, factors] = standardise(values, lines.length * lines.inner, float_of(node.node(), "epsilon"),
                                            node.node().op != "RMSNormalization");
  const auto stretched = [&](size_t index) { return broadcast_to(input(node, index), data.dims()).numbers(); };
  std::ranges::transform(values, stretched(1), values.begin(), std::multiplies<>());
  if (node.has(In(2))) std::ranges::transform(values, stretched(2), values.begin(), std::plus<>());
  Arrays outputs = {output(node, values)};
  if (node.has(Out(1))) outputs.push_back(output(node, means, 1));
  if (node.has(Out(2))) outputs.push_back(output(node, factors, 2));
  return outputs;
}

Arrays local_response_normalisation(const NodeFacts& node) {
  const Array& data = float_input(node, 0);
  const int64_t size = int_of(node.node(), "size");
  decline_if(size < 1 || size % 2 == 0);  // runtimes disagree about where an even window lies
  const double factor = float_of(node.node(), "alpha") / static_cast<double>(size);
  const double beta = float_of(node.node(), "beta");
  const double bias = float_of(node.node(), "bias");
  const Lines channels(data.dims(), 1);
  const Numbers values = data.numbers();
  Numbers results(values.size());
  for (int64_t line = 0; line < channels.count(); ++line) {
    const int64_t start = channels.start(line);
    for (int64_t channel = 0; channel < channels.length; ++channel) {
      const int64_t last = std::min(channel + size / 2, channels.length - 1);
      double squares = 0;
      for (int64_t near = std::max<int64_t>(channel - size / 2, 0); near <= last; ++near) {
        squares += values[start + near * channels.inner] * values[start + near * channels.inner];
      }
      decline_if(!std::isfinite(squares));  // a running sum would carry it on to other channels
      const int64_t at = start + channel * channels.inner;
      results[at] = values[at] * std::pow(bias + factor * squares, -beta);
    }
  }
  return {output(node, results)};
}

double local_response_steps(const NodeFacts& node) {
  return element_count(node, In(0)) * (kStepsPerFunction + std::abs(static_cast<double>(int_of(node.node(), "size"))));
}

Arrays mean_variance_normalisation(const NodeFacts& node) {
  const Array& data = float_input(node, 0);
  const Ints axes = ints_of(node.node(), "axes", {0, 2, 3});
  decline_if(axes.empty() || find(node.node().attributes, "epsilon"));
  const Ints order = marked_axes_last(axis_mask(axes, std::ssize(data.dims())));
  const Array rows = transposed(data, order);
  const auto length = static_cast<size_t>(count_of(std::span(rows.dims()).last(axes.size())));
  Numbers values = rows.numbers();
  for (size_t first = 0; first < values.size(); first += length) {
    const std::span<double> run = std::span(values).subspan(first, length);
    const double deviation = std::sqrt(centre(run).variance);
    decline_if(deviation < 1e-3);  // the specification adds 1e-9 to it, and ONNX Runtime does not
    for (double& value : run) value /= deviation;
  }
  Ints back(order.size());
  for (int64_t axis = 0; axis < std::ssize(order); ++axis) back[order[axis]] = axis;
  return {transposed(Array::of_numbers(data.dtype(), rows.dims(), values), back)};
}

}  // namespace mxviz::onnx_ops::kernels

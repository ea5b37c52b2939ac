// The functions of one element that have attributes, or that take only floats.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/kernels/kernels.h"
#include "ops/onnx_ops/kernels/operands.h"

namespace mxviz::onnx_ops::kernels {
namespace {

template <typename Function>
Arrays each_element(const NodeFacts& node, Function function) {
  const Array& data = float_input(node, 0);
  return {computed_in_pieces(*node.dtype(Out()), data.dims(), [&](size_t first, std::span<double> values) {
    data.read(first, values);
    std::ranges::transform(values, values.begin(), function);
  })};
}

// For the functions whose runtimes disagree about NaN, by the way in which they compare.
double number_only(double x) {
  decline_if(std::isnan(x));
  return x;
}

double alpha_of(const NodeFacts& node) { return float_of(node.node(), "alpha"); }
double softplus_of(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

}  // namespace

Arrays celu(const NodeFacts& node) {
  const double alpha = alpha_of(node);
  decline_if(alpha <= 0);
  return each_element(node, [=](double x) { return number_only(x) > 0 ? x : alpha * std::expm1(x / alpha); });
}

Arrays dropout(const NodeFacts& node) {
  const bool trains = scalar_input(node, 2, 0) != 0;
  decline_if(trains && scalar_input(node, 1, 0.5) != 0);
  const Array& data = input(node, 0);
  if (!node.has(Out(1))) return {data};
  decline_if(!node.has(In(2)));  // it may be from before opset 12, where the mask of inference is undefined
  return {data, broadcast_to(Array::of_integers(DType::boolean, {}, Ints{1}), data.dims())};
}

Arrays elu(const NodeFacts& node) {
  return each_element(node, [alpha = alpha_of(node)](double x) { return x >= 0 ? x : alpha * std::expm1(x); });
}

Arrays gelu(const NodeFacts& node) {
  if (text_of(node.node(), "approximate") == "none") {
    return each_element(node, [](double x) { return x / 2 * std::erfc(-x / std::numbers::sqrt2); });
  }
  constexpr double kSlope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return each_element(node, [](double x) { return x / 2 * (1 + std::tanh(kSlope * (x + 0.044715 * x * x * x))); });
}

Arrays hard_sigmoid(const NodeFacts& node) {
  const double alpha = alpha_of(node);
  const double beta = float_of(node.node(), "beta");
  return each_element(node, [=](double x) { return std::clamp(number_only(alpha * x + beta), 0.0, 1.0); });
}

Arrays hard_swish(const NodeFacts& node) {
  return each_element(node, [](double x) { return x * std::clamp(x / 6 + 0.5, 0.0, 1.0); });
}

Arrays is_inf(const NodeFacts& node) {
  const bool negative = int_of(node.node(), "detect_negative") != 0;
  const bool positive = int_of(node.node(), "detect_positive") != 0;
  return each_element(node, [=](double x) { return std::isinf(x) && (x < 0 ? negative : positive) ? 1.0 : 0.0; });
}

Arrays leaky_relu(const NodeFacts& node) {
  return each_element(node, [alpha = alpha_of(node)](double x) { return x >= 0 ? x : alpha * x; });
}

Arrays mish(const NodeFacts& node) {
  return each_element(node, [](double x) { return x * std::tanh(softplus_of(x)); });
}

Arrays prelu(const NodeFacts& node) {
  const Array& data = float_input(node, 0);
  return {zip_numbers(data, input(node, 1), data.dtype(), data.dims(), [](double x, double slope) {
    decline_if(x == 0 && !std::isfinite(slope));
    return x > 0 ? x : slope * x;
  })};
}

Arrays selu(const NodeFacts& node) {
  const double alpha = alpha_of(node);
  const double gamma = float_of(node.node(), "gamma");
  return each_element(node, [=](double x) { return gamma * (x > 0 ? x : alpha * std::expm1(x)); });
}

Arrays shrink(const NodeFacts& node) {
  const double bias = float_of(node.node(), "bias");
  const double bound = float_of(node.node(), "lambd");
  return each_element(node, [=](double x) {
    if (number_only(x) < -bound) return x + bias;
    return x > bound ? x - bias : 0;
  });
}

Arrays softplus(const NodeFacts& node) { return each_element(node, softplus_of); }

Arrays swish(const NodeFacts& node) {
  return each_element(node, [alpha = alpha_of(node)](double x) { return x / (1 + std::exp(-alpha * x)); });
}

Arrays thresholded_relu(const NodeFacts& node) {
  return each_element(node, [alpha = alpha_of(node)](double x) { return x > alpha ? x : 0; });
}

}  // namespace mxviz::onnx_ops::kernels

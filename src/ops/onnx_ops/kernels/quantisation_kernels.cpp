// What is rounded to an integer is computed in float32, as in ONNX Runtime, so that a tie falls the same way.
#include <algorithm>
#include <cmath>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/kernels/kernels.h"
#include "ops/onnx_ops/kernels/layers.h"

namespace mxviz::onnx_ops::kernels {
namespace {

// A scale or a zero point for each element of a tensor, from one for all, one for each index of `axis`, or one for each
// block along it. A zero point that is left out is 0.
Numbers for_each_element(const NodeFacts& node, size_t index, const Ints& dims, int64_t axis, int64_t block = 0) {
  if (!node.has(In(index)) || input(node, index).size() == 1)
    return Numbers(count_of(dims), scalar_input(node, index, 0));
  const Array& given = input(node, index);
  axis = normal_axis(axis, std::ssize(dims));
  if (block == 0) {
    decline_if(given.dims() != Ints{dims[axis]});
    Ints aligned(dims.size(), 1);
    aligned[axis] = dims[axis];
    return broadcast_to(given.reshaped(aligned), dims).numbers();
  }
  decline_if(block < 0 || given.shape() != Shape(dims).with(axis, ceil_divide(dims[axis], block)));
  Ints blocks(dims[axis]);
  for (int64_t at = 0; at < dims[axis]; ++at) blocks[at] = at / block;
  return taken(given, axis, blocks).numbers();
}

// For QuantizeLinear and DequantizeLinear.
Numbers for_each_input_element(const NodeFacts& node, size_t index) {
  const auto* block = find_value<int64_t>(node.node().attributes, "block_size");
  return for_each_element(node, index, input(node, 0).dims(), int_of(node.node(), "axis"), block ? *block : 0);
}

// `steps` are in units of the scale.
Array quantised(const NodeFacts& node, Numbers steps, const Numbers& zero_points) {
  const DType dtype = *node.dtype(Out());
  decline_if(!is_integer(dtype) || size_of(dtype) > 2);
  for (size_t index = 0; index < steps.size(); ++index) {
    decline_if(!std::isfinite(steps[index]));
    steps[index] = std::nearbyint(static_cast<float>(steps[index])) + zero_points[index];
  }
  return Array::of_numbers(dtype, output_dims(node), steps);  // which saturates
}

// An operand of a product, less its zero point. Only the second may have several, one for each channel of the result.
Array centred(const NodeFacts& node, size_t operand, size_t zero_point) {
  const Array& data = filled_input(node, operand);
  decline_if(!is_integer(data.dtype()) || size_of(data.dtype()) > 1);
  decline_if((operand == 0 || data.dims().size() == 1) && element_count(node, In(zero_point)) > 1);
  Numbers values = data.numbers();
  const Numbers zeros =
      for_each_element(node, zero_point, data.dims(), node.node().op.find("Conv") == std::string::npos ? -1 : 0);
  std::ranges::transform(values, zeros, values.begin(), std::minus<>());
  return Array::of_numbers(DType::int16, data.dims(), values);
}

// The sums of a QLinear operator, in the scale of its output.
Array requantised(const NodeFacts& node, Numbers sums, int64_t channel_axis) {
  decline_if(!are_in_range(sums, DType::int32));
  const auto data_scale = static_cast<float>(scalar_input(node, 1, 1));
  const auto output_scale = static_cast<float>(scalar_input(node, 6, 1));
  const Numbers weight_scales = for_each_element(node, 4, output_dims(node), channel_axis);
  std::ranges::transform(sums, weight_scales, sums.begin(), [=](double sum, double weight_scale) {
    return static_cast<float>(sum) * (data_scale * static_cast<float>(weight_scale) / output_scale);
  });
  const Numbers zero_points(sums.size(), scalar_input(node, 7, 0));
  return quantised(node, std::move(sums), zero_points);
}

}  // namespace

Arrays quantize(const NodeFacts& node) {
  const auto* precision = find_value<int64_t>(node.node().attributes, "precision");
  decline_if(precision && *precision != 0);
  Numbers values = float_input(node, 0).numbers();
  std::ranges::transform(values, for_each_input_element(node, 1), values.begin(), std::divides<>());
  return {quantised(node, std::move(values), for_each_input_element(node, 2))};
}

Arrays dequantize(const NodeFacts& node) {
  decline_if(!is_integer(input(node, 0).dtype()));
  Numbers values = input(node, 0).numbers();
  std::ranges::transform(values, for_each_input_element(node, 2), values.begin(), std::minus<>());
  decline_if(!are_in_range(values, DType::int32));
  std::ranges::transform(values, for_each_input_element(node, 1), values.begin(), std::multiplies<>());
  return {output(node, values)};
}

Arrays dynamic_quantize(const NodeFacts& node) {
  Numbers values = finite_numbers(float_input(node, 0));
  const auto low = static_cast<float>(std::min(std::ranges::min(values), 0.0));
  const auto high = static_cast<float>(std::max(std::ranges::max(values), 0.0));
  const float scale = (high - low) / UINT8_MAX;
  decline_if(!std::isnormal(scale));
  const double zero_point = std::nearbyint(-low / scale);
  for (double& value : values) value /= scale;
  const Numbers zero_points(values.size(), zero_point);
  return {quantised(node, std::move(values), zero_points), Array::of_numbers(DType::float32, {}, Numbers{scale}),
          Array::of_numbers(DType::uint8, {}, Numbers{zero_point})};
}

Arrays integer_matmul(const NodeFacts& node) {
  return {output(node, matmul_sums(node, centred(node, 0, 2), centred(node, 1, 3)))};
}

Arrays integer_convolution(const NodeFacts& node) {
  return {output(node, convolution_sums(node, centred(node, 0, 2), centred(node, 1, 3)))};
}

Arrays quantised_matmul(const NodeFacts& node) {
  decline_if(input(node, 3).dims().size() == 1 && input(node, 4).size() > 1);
  return {requantised(node, matmul_sums(node, centred(node, 0, 2), centred(node, 3, 5)), -1)};
}

Arrays quantised_convolution(const NodeFacts& node) {
  Numbers sums = convolution_sums(node, centred(node, 0, 2), centred(node, 3, 5));
  std::ranges::transform(sums, for_each_element(node, 8, output_dims(node), 1), sums.begin(), std::plus<>());
  return {requantised(node, std::move(sums), 1)};
}

}  // namespace mxviz::onnx_ops::kernels

// Resize, one axis at a time. Coordinates are float32, as in ONNX Runtime, because a tie picks another element.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/onnx_ops/kernels/interpolation.h"
#include "ops/onnx_ops/kernels/kernels.h"
#include "ops/onnx_ops/kernels/operands.h"

namespace mxviz::onnx_ops::kernels {
namespace {

struct ResizedAxis {
  int64_t axis;
  int64_t from;
  int64_t to;
  float scale;
};

// Those that change. The ones that shrink come first, so that nothing on the way is larger than both ends.
std::vector<ResizedAxis> resized_axes(const NodeFacts& node) {
  const Ints& from = input(node, 0).dims();
  const Ints to = output_dims(node);
  Ints all(from.size());
  std::iota(all.begin(), all.end(), 0);
  const Ints listed = ints_of(node.node(), "axes", all);
  axis_mask(listed, std::ssize(from));
  const bool has_sizes = element_count(node, In(3)) > 0;
  decline_if(has_sizes && element_count(node, In(2)) > 0);
  std::vector<ResizedAxis> axes;
  for (size_t index = 0; index < listed.size(); ++index) {
    const int64_t axis = normal_axis(listed[index], std::ssize(from));
    const float scale = has_sizes ? static_cast<float>(to[axis]) / static_cast<float>(from[axis])
                                  : static_cast<float>(input(node, 2).number(index));
    decline_if(scale == 1 && from[axis] != to[axis]);
    if (scale != 1) axes.push_back({axis, from[axis], to[axis], scale});
  }
  decline_if(from == to && !axes.empty());  // ONNX Runtime then ignores the scales, and the specification does not
  std::ranges::sort(axes, {}, &ResizedAxis::scale);
  return axes;
}

float source_coordinate(std::string_view mode, const ResizedAxis& axis, int64_t index) {
  const auto at = static_cast<float>(index);
  const auto from = static_cast<float>(axis.from);
  const auto to = static_cast<float>(axis.to);
  if (mode == "asymmetric") return at / axis.scale;
  if (mode == "align_corners") return axis.to == 1 ? 0 : at * (from - 1) / (to - 1);
  if (mode == "tf_half_pixel_for_nn") return (at + 0.5F) / axis.scale;
  if (mode == "half_pixel_symmetric") {
    const float offset = from / 2 * (1 - to / (axis.scale * from));
    return static_cast<float>(offset + (at + 0.5) / axis.scale - 0.5);
  }
  if (mode == "pytorch_half_pixel" && axis.to == 1) return 0;
  return (at + 0.5F) / axis.scale - 0.5F;
}

double rounded_coordinate(std::string_view mode, double coordinate) {
  if (mode == "floor") return std::floor(coordinate);
  if (mode == "ceil") return std::ceil(coordinate);
  constexpr double kHalf = 0.5 + 1e-6;  // ONNX Runtime takes what is this near to a tie for one
  if (mode == "round_prefer_ceil") return std::floor(coordinate + kHalf);
  return std::ceil(coordinate - kHalf);
}

Array nearest_along(const Node& node, const Array& data, const ResizedAxis& axis) {
  const std::string& transformation = text_of(node, "coordinate_transformation_mode");
  const std::string& rounding = text_of(node, "nearest_mode");
  Ints sources(axis.to);
  for (int64_t index = 0; index < axis.to; ++index) {
    const double nearest = rounded_coordinate(rounding, source_coordinate(transformation, axis, index));
    sources[index] = std::clamp<int64_t>(static_cast<int64_t>(nearest), 0, axis.from - 1);
  }
  return taken(data, axis.axis, sources);
}

Shares resize_shares(const Node& node, double coordinate, const ResizedAxis& axis) {
  const double width = int_of(node, "antialias") != 0 ? std::max(1.0 / axis.scale, 1.0) : 1;
  Shares shares = text_of(node, "mode") == "linear" ? linear_shares(coordinate, width)
                                                    : cubic_shares(coordinate, float_of(node, "cubic_coeff_a"), width);
  const bool excludes_outside = int_of(node, "exclude_outside") != 0;
  shares = excludes_outside ? without_outside(std::move(shares), axis.from) : clamped(std::move(shares), axis.from);
  double sum = 0;
  for (const Share& share : shares) sum += share.weight;
  decline_if(sum == 0);
  for (Share& share : shares) share.weight /= sum;
  return shares;
}

Numbers interpolated_along(const Node& node, const Numbers& values, const Lines& lines, const ResizedAxis& axis) {
  const std::string& transformation = text_of(node, "coordinate_transformation_mode");
  Numbers results(lines.count() * axis.to);
  for (int64_t index = 0; index < axis.to; ++index) {
    const Shares shares = resize_shares(node, source_coordinate(transformation, axis, index), axis);
    for (int64_t row = 0; row < lines.outer; ++row) {
      double* const target = &results[(row * axis.to + index) * lines.inner];
      for (const Share& share : shares) {
        const double* const source = &values[(row * axis.from + share.index) * lines.inner];
        for (int64_t at = 0; at < lines.inner; ++at) target[at] += share.weight * source[at];
      }
    }
  }
  return results;
}

}  // namespace

Arrays resize(const NodeFacts& node) {
  decline_if(text_of(node.node(), "coordinate_transformation_mode") == "tf_crop_and_resize");
  Array data = filled_input(node, 0);
  const std::vector<ResizedAxis> axes = resized_axes(node);
  if (text_of(node.node(), "mode") == "nearest") {
    for (const ResizedAxis& axis : axes) data = nearest_along(node.node(), data, axis);
    return {data};
  }
  // An infinity that counts for nothing still spoils its neighbours in some runtimes.
  Numbers values = finite_numbers(float_input(node, 0));
  Ints dims = data.dims();
  for (const ResizedAxis& axis : axes) {
    values = interpolated_along(node.node(), values, Lines(dims, axis.axis), axis);
    dims[axis.axis] = axis.to;
  }
  return {output(node, values)};
}

double resize_steps(const NodeFacts& node) {
  const double largest = std::max(element_count(node, In(0)), element_count(node, Out()));
  double steps = 0;
  for (const ResizedAxis& axis : resized_axes(node)) {
    steps += kStepsPerElement * largest + kStepsPerCoordinate * static_cast<double>(axis.to);
  }
  return steps;
}

}  // namespace mxviz::onnx_ops::kernels

// The operators that keep as many elements as the data decides.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/kernels/kernels.h"
#include "ops/onnx_ops/kernels/operands.h"

namespace mxviz::onnx_ops::kernels {
namespace {

Array listed(const Ints& values) { return Array::of_integers(DType::int64, {std::ssize(values)}, values); }

Ints non_zero_positions(const Array& array) {
  const Numbers values = array.numbers();
  Ints positions;
  for (int64_t position = 0; position < std::ssize(values); ++position) {
    if (values[position] != 0) positions.push_back(position);
  }
  return positions;
}

// Without an axis, Compress and Unique take the data as one row.
std::pair<Array, int64_t> data_and_axis(const NodeFacts& node) {
  const Array& data = filled_input(node, 0);
  if (const auto* axis = find_value<int64_t>(node.node().attributes, "axis")) return {data, data.shape().axis(*axis)};
  return {data.reshaped({static_cast<int64_t>(data.size())}), 0};
}

// In float32, as an overlap may lie right on the threshold.
class Box {
 public:
  Box(std::span<const double> values, bool is_centred) {
    for (const size_t axis : {0, 1}) {
      const auto first = static_cast<float>(values[axis]);
      const auto second = static_cast<float>(values[axis + 2]);
      low_[axis] = is_centred ? first - second / 2 : std::min(first, second);
      high_[axis] = is_centred ? first + second / 2 : std::max(first, second);
    }
  }

  float overlap(const Box& other) const {
    float common = 1;
    for (const size_t axis : {0, 1}) {
      common *= std::max(std::min(high_[axis], other.high_[axis]) - std::max(low_[axis], other.low_[axis]), 0.0F);
    }
    return common > 0 ? common / (area() + other.area() - common) : 0;
  }

 private:
  float area() const { return (high_[0] - low_[0]) * (high_[1] - low_[1]); }

  std::array<float, 2> low_{};
  std::array<float, 2> high_{};
};

// The boxes of one image that are kept for one class.
Ints unsuppressed(const NodeFacts& node, std::span<const Box> boxes, std::span<const double> scores,
                  double& steps_left) {
  const double most = scalar_input(node, 2, 0);
  const double most_overlap = scalar_input(node, 3, 0);
  const double least_score = scalar_input(node, 4, -HUGE_VAL);
  decline_if(most_overlap < 0 || most_overlap > 1);
  Ints ranking(boxes.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::sort(ranking, {}, [&](int64_t box) { return std::pair(-scores[box], box); });
  Ints kept;
  for (const int64_t box : ranking) {
    if (static_cast<double>(kept.size()) >= most || scores[box] <= least_score) break;
    spend(steps_left, kStepsPerElement * static_cast<double>(kept.size()));
    const auto suppresses = [&](int64_t better) { return boxes[box].overlap(boxes[better]) > most_overlap; };
    if (std::ranges::none_of(kept, suppresses)) kept.push_back(box);
  }
  return kept;
}

}  // namespace

Arrays compress(const NodeFacts& node, double& /*steps_left*/) {
  const auto [data, axis] = data_and_axis(node);
  decline_if(input(node, 1).dims().size() != 1);
  return {taken(data, axis, non_zero_positions(input(node, 1)))};
}

Arrays non_zero(const NodeFacts& node, double& steps_left) {
  const Ints& dims = input(node, 0).dims();
  decline_if(dims.empty());
  const Ints positions = non_zero_positions(input(node, 0));
  spend(steps_left, kStepsPerElement * static_cast<double>(dims.size() * positions.size()));
  const Ints strides = strides_of(dims);
  Ints indices;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    for (const int64_t position : positions) indices.push_back(position / strides[axis] % dims[axis]);
  }
  return {listed(indices).reshaped({std::ssize(dims), std::ssize(positions)})};
}

Arrays non_max_suppression(const NodeFacts& node, double& steps_left) {
  const Ints& dims = filled_input(node, 1).dims();  // images, classes, boxes
  const Numbers corners = finite_numbers(input(node, 0));
  const Numbers scores = finite_numbers(input(node, 1));
  const bool is_centred = int_of(node.node(), "center_point_box") != 0;
  std::vector<Box> boxes;
  for (size_t first = 0; first < corners.size(); first += 4)
    boxes.emplace_back(std::span(corners).subspan(first, 4), is_centred);
  Ints selected;
  for (int64_t row = 0; row < dims[0] * dims[1]; ++row) {
    spend(steps_left, kStepsPerNode + steps_to_sort(static_cast<double>(dims[2])));
    const int64_t image = row / dims[1];
    const Ints kept = unsuppressed(node, std::span(boxes).subspan(image * dims[2], dims[2]),
                                   std::span(scores).subspan(row * dims[2], dims[2]), steps_left);
    for (const int64_t box : kept) selected.insert(selected.end(), {image, row % dims[1], box});
  }
  return {listed(selected).reshaped({std::ssize(selected) / 3, 3})};
}

Arrays unique(const NodeFacts& node, double& steps_left) {
  const auto [data, axis] = data_and_axis(node);
  const int64_t length = data.dims()[axis];
  spend(steps_left, 2 * steps_to_sort(static_cast<double>(data.size())));
  std::vector<bool> others(data.dims().size(), true);
  others[axis] = false;
  const Numbers values = exact_numbers(transposed(data, marked_axes_last(others)));
  decline_nan(values);
  const int64_t width = std::ssize(values) / length;
  std::map<Numbers, Ints> places;
  for (int64_t index = 0; index < length; ++index) {
    places[Numbers(values.begin() + index * width, values.begin() + (index + 1) * width)].push_back(index);
  }
  std::vector<Ints> groups;
  groups.reserve(places.size());
  for (auto& [slice, indices] : places) groups.push_back(std::move(indices));
  if (int_of(node.node(), "sorted") == 0) std::ranges::sort(groups);

  Ints firsts;
  Ints counts;
  Ints inverse(length);
  for (const Ints& group : groups) {
    for (const int64_t index : group) inverse[index] = std::ssize(firsts);
    firsts.push_back(group.front());
    counts.push_back(std::ssize(group));
  }
  return {taken(data, axis, firsts), listed(firsts), listed(inverse), listed(counts)};
}

}  // namespace mxviz::onnx_ops::kernels

#include "analysis/diff/trial/crop.h"

#include <algorithm>
#include <set>

#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

int64_t count_cropped(const CroppedAxes& axes) { return std::ranges::count(axes, true); }

// A negative axis counts from the end.
bool is_cropped_at(const CroppedAxes& axes, int64_t axis) {
  const int64_t index = axis < 0 ? axis + std::ssize(axes) : axis;
  return index >= 0 && index < std::ssize(axes) && axes[index];
}

bool is_cropped_from(const CroppedAxes& axes, int64_t first) {
  const int64_t end = first < 0 ? 0 : std::ssize(axes);
  for (int64_t axis = first; axis < end; ++axis) {
    if (is_cropped_at(axes, axis)) return true;
  }
  return false;
}

// For the operators that hide a sum, and so may give as many cropped axes as they read.
bool sums_over_crop(const Node& node, const std::vector<CroppedAxes>& inputs) {
  const std::string& op = node.op;
  if (op == "Softmax" || op == "LogSoftmax" || op == "LpNormalization") {
    return is_cropped_at(inputs[0], onnx_ops::int_of(node, "axis"));
  }
  if (op == "Gemm") return is_cropped_at(inputs[0], onnx_ops::int_of(node, "transA") == 0 ? 1 : 0);
  if (op.starts_with("MatMul")) return is_cropped_at(inputs[0], -1);
  if (op.starts_with("Conv")) return is_cropped_from(inputs[1], 1);  // filters that are data
  return op == "Einsum" || op == "CumSum";
}

bool averages_over_crop(const Node& node, const CroppedAxes& data, const CroppedAxes& result) {
  const std::string& op = node.op;
  if (op == "ReduceMean" || op == "GlobalAveragePool") return count_cropped(result) < count_cropped(data);
  if (op == "InstanceNormalization" || op == "GroupNormalization") return is_cropped_from(data, 1);
  if (op == "LayerNormalization" || op == "RMSNormalization") {
    return is_cropped_from(data, onnx_ops::int_of(node, "axis"));
  }
  return op == "MeanVarianceNormalization";
}

}  // namespace

Ints Crop::applied_to(const Ints& dims) const {
  if (kind_ == Kind::none) return dims;

  // 56 becomes 4, and 57 becomes 5. So strides of 2 and 4 leave as much over as on the whole.
  constexpr int64_t kPeriod = 4;
  const size_t channel_axis = kind_ == Kind::channels_first ? 1 : dims.size() - 1;
  Ints cropped = dims;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const auto remembered = cropped_sizes_.find({dims.size() - axis, dims[axis]});
    if (remembered != cropped_sizes_.end()) {
      cropped[axis] = remembered->second;
    } else if (axis != channel_axis && dims[axis] >= 2 * kPeriod) {
      cropped[axis] = kPeriod + dims[axis] % kPeriod;
    }
  }
  return cropped;
}

void Crop::remember(const Ints& dims, const Ints& cropped) {
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] != cropped[axis]) cropped_sizes_.try_emplace({dims.size() - axis, dims[axis]}, cropped[axis]);
  }
}

bool Crop::keeps_windows(const Node& node, const Ints& dims, const Ints& cropped) {
  constexpr size_t kFirstSpatialAxis = 2;
  const auto* padding = find_value<std::string>(node.attributes, "auto_pad");
  if (!padding || !padding->starts_with("SAME")) return true;
  const auto* strides = find_value<Ints>(node.attributes, "strides");
  if (!strides || strides->size() + kFirstSpatialAxis != dims.size()) return true;

  for (size_t axis = kFirstSpatialAxis; axis < dims.size(); ++axis) {
    const int64_t removed = dims[axis] - cropped[axis];
    if (removed % (*strides)[axis - kFirstSpatialAxis] != 0) return false;
  }
  return true;
}

bool Crop::suits(const Node& node, const std::vector<CroppedAxes>& inputs, const CroppedAxes& result) {
  // Their results do not grow with the length of an axis, as a sum does.
  static const std::set<std::string_view> kMeansAndExtremes = {"GlobalAveragePool", "GlobalMaxPool", "ReduceMean",
                                                               "ReduceMax", "ReduceMin"};
  static const std::set<std::string_view> kMovesOfWholeAxes = {"Identity", "Transpose", "Concat", "Pad", "Unsqueeze"};
  static const std::set<Family> kFamiliesWithSizes = {Family::reshaping, Family::indexing, Family::source,
                                                      Family::control, Family::detection};

  if (kMeansAndExtremes.contains(node.op)) return true;
  const auto loses_an_axis = [&](const CroppedAxes& input) { return count_cropped(result) < count_cropped(input); };
  if (std::ranges::any_of(inputs, loses_an_axis)) return false;
  return !kFamiliesWithSizes.contains(node.family) || kMovesOfWholeAxes.contains(node.op);
}

bool Crop::add_step(const Node& node, const std::vector<CroppedAxes>& inputs, const CroppedAxes& result) {
  const bool sums = sums_over_crop(node, inputs);
  const bool averages = averages_over_crop(node, inputs[0], result);
  if ((sums && has_mean_) || (averages && has_sum_)) return false;
  has_sum_ = has_sum_ || sums;
  has_mean_ = has_mean_ || averages;
  return true;
}

}  // namespace mxviz::diff

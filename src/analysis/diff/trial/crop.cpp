#include "analysis/diff/trial/crop.h"

#include <set>

namespace mxviz::diff {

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

bool Crop::suits(const Node& node, size_t cropped_before, size_t cropped_after) {
  // Their results do not grow with the length of an axis, as a sum does.
  static const std::set<std::string_view> kMeansAndExtremes = {"GlobalAveragePool", "GlobalMaxPool", "ReduceMean",
                                                               "ReduceMax", "ReduceMin"};
  static const std::set<std::string_view> kMovesOfWholeAxes = {"Identity", "Transpose", "Concat", "Pad", "Unsqueeze"};
  static const std::set<Family> kFamiliesWithSizes = {Family::reshaping, Family::indexing, Family::source,
                                                      Family::control, Family::detection};

  if (cropped_before == 0 || kMeansAndExtremes.contains(node.op)) return true;
  if (cropped_after < cropped_before) return false;
  return !kFamiliesWithSizes.contains(node.family) || kMovesOfWholeAxes.contains(node.op);
}

}  // namespace mxviz::diff

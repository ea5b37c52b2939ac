#include "analysis/diff/trial/crop.h"

#include <set>

namespace mxviz::diff {

Ints Crop::applied_to(const Ints& dims) const {
  constexpr int64_t kPeriod = 4;  // what is left over after strides of 2 and 4 stays the same
  Ints cropped = dims;
  for (size_t axis = 0; kind_ != Kind::none && axis < dims.size(); ++axis) {
    const bool holds_channels = axis == (kind_ == Kind::channels_first ? 1 : dims.size() - 1);
    if (const auto known = sizes_.find({dims.size() - axis, dims[axis]}); known != sizes_.end()) {
      cropped[axis] = known->second;
    } else if (!holds_channels && dims[axis] >= 2 * kPeriod) {
      cropped[axis] = kPeriod + dims[axis] % kPeriod;
    }
  }
  return cropped;
}

void Crop::remember(const Ints& dims, const Ints& cropped) {
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] != cropped[axis]) sizes_.try_emplace({dims.size() - axis, dims[axis]}, cropped[axis]);
  }
}

bool Crop::keeps_windows(const Node& node, const Ints& dims, const Ints& cropped) {
  const auto* padding = find_value<std::string>(node.attributes, "auto_pad");
  const auto* strides = find_value<Ints>(node.attributes, "strides");
  if (!padding || !padding->starts_with("SAME") || !strides || strides->size() + 2 != dims.size()) return true;
  for (size_t axis = 2; axis < dims.size(); ++axis) {
    if ((dims[axis] - cropped[axis]) % (*strides)[axis - 2] != 0) return false;
  }
  return true;
}

bool Crop::is_faithful(const Node& node, size_t before, size_t after) {
  static const std::set<std::string_view> kSummaries = {"GlobalAveragePool", "GlobalMaxPool", "ReduceMean", "ReduceMax",
                                                        "ReduceMin"};
  static const std::set<std::string_view> kMovesOfWholeAxes = {"Identity", "Transpose", "Concat", "Pad", "Unsqueeze"};
  if (before == 0 || kSummaries.contains(node.op)) return true;
  const bool states_sizes = node.family == Family::reshaping || node.family == Family::indexing ||
                            node.family == Family::source || node.family == Family::control ||
                            node.family == Family::detection;
  return after >= before && (!states_sizes || kMovesOfWholeAxes.contains(node.op));
}

}  // namespace mxviz::diff

// Resize has many ways to say where each output reads the input, so its term lists the places.
#include <algorithm>
#include <cmath>

#include "diff/form/site.h"
#include "onnx_ops/access.h"

namespace mxviz::diff {
namespace {

using onnx_ops::int_of;
using onnx_ops::text_of;

// Where output position `at` reads the input.
double source_position(const std::string& mode, double at, double scale, double input, double output) {
  if (mode == "asymmetric") return at / scale;
  if (mode == "align_corners") return output == 1 ? 0 : at * (input - 1) / (output - 1);
  if (mode == "tf_half_pixel_for_nn") return (at + 0.5) / scale;
  require(mode == "half_pixel" || mode == "pytorch_half_pixel");
  return mode != "half_pixel" && output == 1 ? 0 : (at + 0.5) / scale - 0.5;
}

double nearest_position(const std::string& mode, double position) {
  if (mode == "floor") return std::floor(position);
  if (mode == "ceil") return std::ceil(position);
  return mode == "round_prefer_ceil" ? std::floor(position + 0.5) : std::ceil(position - 0.5);
}

// Nearest neighbours at a whole scale repeat each element, which is an Expand.
std::optional<Operand> as_repetition(const Site& site) {
  const std::string& coordinates = text_of(site.node, "coordinate_transformation_mode");
  const std::string& rounding = text_of(site.node, "nearest_mode");
  const bool centred = coordinates == "half_pixel" || coordinates == "pytorch_half_pixel";
  if (centred ? !rounding.starts_with("round") : coordinates != "asymmetric" || rounding != "floor")
    return std::nullopt;
  Dims seen, repeated;
  for (int64_t axis = 0; axis < site.result.rank(); ++axis) {
    const Dim& size = site[0].shape[axis];
    const Dim times = site.result[axis] / size;
    if (!times.is_number() || times * size != site.result[axis]) return std::nullopt;
    seen.insert(seen.end(), {size, 1});
    repeated.insert(repeated.end(), {size, times});
  }
  return site.terms.expand(site[0].seen_as(seen), repeated);
}

// Where each of `count` outputs reads an axis of `size`. They count from 1, as tolerances are relative.
std::vector<double> positions_along(const Node& node, int64_t size, int64_t count, std::optional<double> scale) {
  const auto input = static_cast<double>(size), output = static_cast<double>(count);
  const std::string &coordinates = text_of(node, "coordinate_transformation_mode"),
                    &rounding = text_of(node, "nearest_mode");
  const bool nearest = text_of(node, "mode") == "nearest";
  std::vector<double> positions;
  for (int64_t i = 0; i < count; ++i) {
    const double position =
        source_position(coordinates, static_cast<double>(i), scale.value_or(output / input), input, output);
    require(!std::isnan(position));
    positions.push_back(1 + std::clamp(nearest ? nearest_position(rounding, position) : position, 0.0, input - 1));
  }
  return positions;
}

bool stay_in_place(const std::vector<double>& positions) {
  for (size_t i = 0; i < positions.size(); ++i) {
    if (positions[i] != static_cast<double>(i + 1)) return false;
  }
  return true;
}

Operands resized(const Site& site) {
  constexpr int64_t kLongestAxis = 1 << 16;
  const std::string& mode = text_of(site.node, "mode");
  require(mode != "cubic" && int_of(site.node, "antialias") == 0 && !find(site.node.attributes, "axes"));
  require(text_of(site.node, "keep_aspect_ratio_policy") == "stretch");
  const bool has_scales = site.has(2) && site[2].shape.elements() != 0;
  const PerChannel scales = has_scales ? site.channel_values(2, site.result.rank()) : PerChannel();
  require(has_scales != scales.empty());
  if (mode == "nearest" && std::ranges::all_of(scales, [](double scale) { return scale == std::floor(scale); })) {
    if (auto repeated = as_repetition(site)) return {*repeated};
  }
  const std::string& coordinates = text_of(site.node, "coordinate_transformation_mode");
  Ints axes;
  std::vector<double> positions;
  for (int64_t axis = 0; axis < site.result.rank(); ++axis) {
    const bool unscaled = site.result[axis] == site[0].shape[axis] && (!has_scales || at(scales, axis) == 1);
    if (unscaled && coordinates != "tf_half_pixel_for_nn") continue;  // that one moves everything by half a place
    const int64_t size = site[0].shape[axis].number(), count = site.result[axis].number();
    require(size > 0 && count <= kLongestAxis);
    site.terms.numbers.spend(count);
    const std::vector<double> own =
        positions_along(site.node, size, count, has_scales ? std::optional(at(scales, axis)) : std::nullopt);
    if (size == count && stay_in_place(own)) continue;
    axes.push_back(axis);
    positions.insert(positions.end(), own.begin(), own.end());
  }
  if (axes.empty()) return {site[0]};
  return {site.terms.add({.op = "Resize",
                          .attributes = {{"positions", positions}, {"resized_axes", axes}},
                          .sizes = site.result.dims(),
                          .operands = {site[0]}},
                         site.result, site.dtype)};
}

constexpr Rule kResizeRules[] = {{"Resize", resized}};

}  // namespace

std::span<const Rule> resize_rules() { return kResizeRules; }

}  // namespace mxviz::diff

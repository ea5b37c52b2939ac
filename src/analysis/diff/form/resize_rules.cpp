// Resize has many ways to say where each output reads the input, so its term lists the places.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/diff/form/site.h"
#include "ops/onnx_ops/access.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz::diff {
namespace {

using onnx_ops::text_of;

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

// Where each of `count` outputs reads an axis of `size`: what the node makes of 0, 1, 2, ... along it.
std::vector<double> positions_along(const Node& node, int64_t size, int64_t count, std::optional<double> scale) {
  std::vector<double> counting(size);
  std::iota(counting.begin(), counting.end(), 0);
  const Array ramp = Array::of_numbers(DType::float32, {size}, counting);
  const Array target =
      scale ? Array::of_numbers(DType::float32, {1}, {&*scale, 1}) : Array::of_integers(DType::int64, {1}, {&count, 1});
  Node alone = node;
  alone.inputs = {node.inputs[0], {}, scale ? node.inputs[0] : TensorRef{}, scale ? TensorRef{} : node.inputs[0]};
  const std::vector<const Array*> inputs = {&ramp, nullptr, scale ? &target : nullptr, scale ? nullptr : &target};
  const std::optional<std::vector<Array>> positions = onnx_ops::evaluate(alone, inputs);
  require(positions.has_value());
  return positions->front().numbers();
}

Operands resized(const Site& site) {
  constexpr int64_t kLongestAxis = 1 << 16;
  const std::string& mode = text_of(site.node, "mode");
  const std::string& coordinates = text_of(site.node, "coordinate_transformation_mode");
  require(mode != "cubic" && !coordinates.starts_with("tf_"));  // those move even an axis that keeps its size
  const bool has_scales = site.has(2) && site[2].shape.elements() != 0;
  const PerChannel scales = has_scales ? site.channel_values(2, site.result.rank()) : PerChannel();
  require(has_scales != scales.empty());
  if (mode == "nearest" && std::ranges::all_of(scales, [](double scale) { return scale == std::floor(scale); })) {
    if (auto repeated = as_repetition(site)) return {*repeated};
  }
  Ints axes;
  std::vector<double> positions;
  for (int64_t axis = 0; axis < site.result.rank(); ++axis) {
    const bool unscaled = site.result[axis] == site[0].shape[axis] && (!has_scales || at(scales, axis) == 1);
    if (unscaled) continue;
    const int64_t size = site[0].shape[axis].number();
    const int64_t count = site.result[axis].number();
    require(size > 0 && std::max(size, count) <= kLongestAxis);
    site.terms.numbers.spend(size + count);
    const std::vector<double> own =
        positions_along(site.node, size, count, has_scales ? std::optional(at(scales, axis)) : std::nullopt);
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

constexpr Rule kResizeRules[] = {
    {"Resize", "mode coordinate_transformation_mode nearest_mode cubic_coeff_a exclude_outside", resized}};

}  // namespace

std::span<const Rule> resize_rules() { return kResizeRules; }

}  // namespace mxviz::diff

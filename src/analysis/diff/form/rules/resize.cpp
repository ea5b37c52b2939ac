// Resize has many ways to say where each output reads the input, so its term lists those positions.
// From 2 elements to 3, linear with align_corners, they are [0, 0.5, 1].
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "analysis/diff/form/rules/rule.h"
#include "ops/onnx_ops/access.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz::diff {
namespace {

constexpr size_t kScalesInput = 2;
constexpr size_t kSizesInput = 3;

// With these settings, nearest neighbours at a whole scale repeat each element equally often.
bool repeats_evenly(const Node& node) {
  const std::string& coordinates = onnx_ops::text_of(node, "coordinate_transformation_mode");
  const std::string& rounding = onnx_ops::text_of(node, "nearest_mode");
  if (coordinates == "half_pixel" || coordinates == "pytorch_half_pixel") return rounding.starts_with("round");
  return coordinates == "asymmetric" && rounding == "floor";
}

// From [a, b] to [a, a, b, b] is an Expand from 2×1 to 2×2.
std::optional<Operand> resize_as_expand(const RuleContext& context, const PerChannel& scales) {
  const auto is_whole = [](double scale) { return scale == std::floor(scale); };
  if (onnx_ops::text_of(context.node, "mode") != "nearest") return std::nullopt;
  if (!std::ranges::all_of(scales, is_whole) || !repeats_evenly(context.node)) return std::nullopt;

  const Operand& x = context.input(0);
  Dims view;
  Dims expanded;
  for (int64_t axis = 0; axis < context.result.rank(); ++axis) {
    const Dim& size = x.shape[axis];
    const Dim times = context.result[axis] / size;
    if (!times.is_number() || times * size != context.result[axis]) return std::nullopt;

    view.insert(view.end(), {size, 1});
    expanded.insert(expanded.end(), {size, times});
  }
  return context.terms.expand(x.seen_as(view), expanded);
}

// Where each of `count` outputs reads an axis of `size`. That is what the node makes of 0, 1, 2, ... along it.
std::vector<double> positions_along(const Node& node, int64_t size, int64_t count, std::optional<double> scale) {
  std::vector<double> counting(size);
  std::iota(counting.begin(), counting.end(), 0);
  const Array ramp = Array::of_numbers(DType::float32, {size}, counting);

  const size_t target_input = scale ? kScalesInput : kSizesInput;
  const Array target =
      scale ? Array::of_numbers(DType::float32, {1}, {&*scale, 1}) : Array::of_integers(DType::int64, {1}, {&count, 1});

  std::vector<const Array*> inputs(kSizesInput + 1);
  inputs[0] = &ramp;
  inputs[target_input] = &target;

  // The evaluator only asks which inputs the node has, not which tensors they are.
  Node on_one_axis = node;
  on_one_axis.inputs.assign(inputs.size(), TensorRef{});
  on_one_axis.inputs[0] = node.inputs[0];
  on_one_axis.inputs[target_input] = node.inputs[0];

  const std::optional<std::vector<Array>> positions = onnx_ops::evaluate(on_one_axis, inputs);
  require(positions.has_value());
  return positions->front().numbers();
}

// By axis. Empty if the node gives sizes instead.
PerChannel given_scales(const RuleContext& context) {
  const bool has_scales = context.has(kScalesInput) && context.input(kScalesInput).shape.elements() != 0;
  if (!has_scales) return {};

  PerChannel scales = context.channel_values(kScalesInput, context.result.rank());
  require(!scales.empty());
  return scales;
}

Operands resize_rule(const RuleContext& context) {
  constexpr int64_t kLongestAxis = 1 << 16;
  const Operand& x = context.input(0);

  // A list of positions does not describe a cubic, and the tf_ modes move even an axis that keeps its size.
  require(onnx_ops::text_of(context.node, "mode") != "cubic");
  require(!onnx_ops::text_of(context.node, "coordinate_transformation_mode").starts_with("tf_"));

  const PerChannel scales = given_scales(context);
  if (const auto expanded = resize_as_expand(context, scales)) return {*expanded};

  Ints resized_axes;
  std::vector<double> positions;
  for (int64_t axis = 0; axis < context.result.rank(); ++axis) {
    std::optional<double> scale;
    if (!scales.empty()) scale = at(scales, axis);
    // A scale of 1.1 leaves 5 elements 5, but moves them.
    const bool is_unchanged = context.result[axis] == x.shape[axis] && scale.value_or(1) == 1;
    if (is_unchanged) continue;

    const int64_t size = x.shape[axis].number();
    const int64_t count = context.result[axis].number();
    require(size > 0 && std::max(size, count) <= kLongestAxis);
    context.terms.number_budget.spend(size + count);

    const std::vector<double> along_axis = positions_along(context.node, size, count, scale);
    positions.insert(positions.end(), along_axis.begin(), along_axis.end());
    resized_axes.push_back(axis);
  }
  if (resized_axes.empty()) return {x};

  Term term{.op = "Resize",
            .attributes = {{"positions", positions}, {"resized_axes", resized_axes}},
            .sizes = context.result.dims(),
            .operands = {x}};
  return {context.terms.add(std::move(term), context.result, context.dtype)};
}

constexpr Rule kResizeRules[] = {
    {"Resize", "mode coordinate_transformation_mode nearest_mode cubic_coeff_a exclude_outside", resize_rule},
};

}  // namespace

std::span<const Rule> resize_rules() { return kResizeRules; }

}  // namespace mxviz::diff

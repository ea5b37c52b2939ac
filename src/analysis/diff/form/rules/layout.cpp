// Operators that move, cut or repeat elements.
#include <algorithm>
#include <map>

#include "analysis/diff/form/rules/rule.h"
#include "analysis/diff/form/view.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

Operands identity_rule(const RuleContext& context) { return {context.input(0)}; }

Operands dropout_rule(const RuleContext& context) {
  constexpr size_t kTrainingMode = 2;
  require(!context.has(kTrainingMode) || context.scalar(kTrainingMode) == 0);
  return {context.input(0)};
}

// It makes no term: its readers see the same elements in their own view. For that, they must know the new shape.
Operands reshape_rule(const RuleContext& context) {
  require(is_printable(context.result));
  return {context.input(0)};
}

Operands transpose_rule(const RuleContext& context) {
  const Operand& x = context.input(0);
  Ints reversed = axes_from(0, x.shape.rank());
  std::ranges::reverse(reversed);
  return {context.terms.transpose(x, onnx_ops::ints_of(context.node, "perm", reversed))};
}

// DepthToSpace and SpaceToDepth are Transposes of a view with six axes.
Operands block_rule(const RuleContext& context) {
  const Operand& x = context.input(0);
  const Dim& batch = x.shape[0];
  const Dim& height = x.shape[2];
  const Dim& width = x.shape[3];
  const Dim block = onnx_ops::int_of(context.node, "blocksize");
  const bool blocks_before_channels = onnx_ops::text_of(context.node, "mode") == "DCR";

  Shape view;
  Ints axes;
  if (context.node.op == "SpaceToDepth") {
    view = {batch, x.shape[1], height / block, block, width / block, block};
    axes = blocks_before_channels ? Ints{0, 3, 5, 1, 2, 4} : Ints{0, 1, 3, 5, 2, 4};
  } else if (blocks_before_channels) {
    view = {batch, block, block, context.result[1], height, width};
    axes = {0, 3, 4, 1, 5, 2};
  } else {
    view = {batch, context.result[1], block, block, height, width};
    axes = {0, 1, 4, 2, 5, 3};
  }
  return {context.terms.transpose(x.seen_as(view), axes)};
}

// Where a Slice really starts. On an axis of 10, -3 is 7, and 99 is 10, or 9 if it steps backwards.
Dim clamped_start(const Dim& start, const Dim& size, int64_t step) {
  if (surely_less(start, 0)) return max(size + start, 0);
  require(surely_at_most(0, start));

  const Dim furthest = step < 0 ? size - 1 : size;
  const bool is_past_any_end = surely_at_most(INT32_MAX, start);
  return is_past_any_end ? furthest : min(start, furthest);
}

// One Slice term for each axis, in the order of the axes. The shape of the result tells where each ends.
Operands slice_rule(const RuleContext& context) {
  Operand x = context.input(0);
  const Dims starts = context.sizes(1);
  const Ints axes = context.has(3) ? context.integers(3) : axes_from(0, std::ssize(starts));
  const Ints steps = context.has(4) ? context.integers(4) : Ints(starts.size(), 1);

  std::map<int64_t, size_t> entry_by_axis;
  for (size_t entry = 0; entry < axes.size(); ++entry) entry_by_axis[x.shape.axis(axes[entry])] = entry;

  for (const auto& [axis, entry] : entry_by_axis) {
    const int64_t step = steps.at(entry);
    const Dim start = clamped_start(starts.at(entry), x.shape[axis], step);
    x = context.terms.slice(x, axis, start, context.result[axis], step);
  }
  return {x};
}

// One Slice for each output.
Operands split_rule(const RuleContext& context) {
  const int64_t axis = onnx_ops::int_of(context.node, "axis");
  Operands parts;
  Dim start = 0;
  for (size_t index = 0; index < context.node.outputs.size(); ++index) {
    const Dim count = context.facts.shape(Out(index))[axis];
    require(count.is_printable());
    parts.push_back(context.terms.slice(context.input(0), axis, start, count, 1));
    start = start + count;
  }
  return parts;
}

Operands concat_rule(const RuleContext& context) {
  return {context.terms.concat(context.inputs, onnx_ops::int_of(context.node, "axis"), context.result)};
}

Operands expand_rule(const RuleContext& context) { return {context.terms.expand(context.input(0), context.result)}; }

// Tiling 3×4 by [2, 5] is expanding 1×3×1×4 to 2×3×5×4.
Operands tile_rule(const RuleContext& context) {
  const Operand& x = context.input(0);
  Dims view;
  Dims expanded;
  for (int64_t axis = 0; axis < context.result.rank(); ++axis) {
    const Dim times = context.sizes(1).at(axis);
    view.insert(view.end(), {1, x.shape[axis]});
    expanded.insert(expanded.end(), {times, x.shape[axis]});
  }
  return {context.terms.expand(x.seen_as(view), expanded)};
}

Operands constant_of_shape_rule(const RuleContext& context) {
  const auto* given = find_value<Array>(context.node.attributes, "value");
  const Array value = given ? *given : Array::of_integers(DType::float32, {}, Ints{0});
  return {context.terms.constant(value, context.result, context.dtype)};
}

// The term lists the pads of all axes, as attributes: first those before each axis, then those after.
Operands pad_rule(const RuleContext& context) {
  const Operand& x = context.input(0);
  const int64_t rank = x.shape.rank();
  const Ints given = context.integers(1);
  const Ints axes = context.has(3) ? context.integers(3) : axes_from(0, rank);

  Ints pads(2 * rank);
  for (size_t entry = 0; entry < axes.size(); ++entry) {
    const int64_t axis = normal_axis(axes[entry], rank);
    pads[axis] = given.at(entry);
    pads[axis + rank] = given.at(entry + axes.size());
  }
  const bool pads_nothing = std::ranges::count(pads, 0) == 2 * rank;
  if (pads_nothing) return {x};

  const std::string& mode = onnx_ops::text_of(context.node, "mode");
  const double value = mode == "constant" && context.has(2) ? context.scalar(2) : 0;
  return context.add_own_operator({x}, {{"mode", mode}, {"pads", pads}, {"value", value}});
}

constexpr Rule kLayoutRules[] = {
    {"Identity", "", identity_rule, Rule::Needs::nothing},
    {"Dropout", "seed", dropout_rule, Rule::Needs::nothing},
    {"Reshape Flatten Squeeze Unsqueeze", "allowzero axis", reshape_rule, Rule::Needs::input_shapes},
    {"Transpose", "perm", transpose_rule},
    {"DepthToSpace SpaceToDepth", "blocksize mode", block_rule},
    {"Slice", "", slice_rule},
    {"Split", "axis num_outputs", split_rule},
    {"Concat", "axis", concat_rule},
    {"Expand", "", expand_rule},
    {"Tile", "", tile_rule},
    {"ConstantOfShape", "value", constant_of_shape_rule},
    {"Pad", "mode", pad_rule},
};

}  // namespace

std::span<const Rule> layout_rules() { return kLayoutRules; }

}  // namespace mxviz::diff

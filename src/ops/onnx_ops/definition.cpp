#include "ops/onnx_ops/definition.h"

#include <fmt/ranges.h>

namespace mxviz::onnx_ops {

void like_first_input(ShapeContext& ctx) { ctx.unify(Out(), ctx.shape(In(0))); }

Arrays reshape_first_input(const NodeFacts& node) {
  return {node.facts(In(0)).value->reshaped(*node.shape(Out()).numbers())};
}

std::string axis_detail(const Node& node) {
  if (const auto* axis = find_value<int64_t>(node.attributes, "axis")) return fmt::format("axis {}", *axis);
  const Ints axes = ints_of(node, "axes");
  return axes.empty() ? "" : fmt::format("{} {}", axes.size() == 1 ? "axis" : "axes", fmt::join(axes, ", "));
}

void require_at_least(const Node& node, std::string_view attribute, int64_t least) {
  const auto* single = find_value<int64_t>(node.attributes, attribute);
  for (const int64_t value : single ? Ints{*single} : ints_of(node, attribute)) {
    if (value < least) {
      throw Fault("attribute", fmt::format("{} holds {}, but must be at least {}", attribute, value, least));
    }
  }
}

void require_stretches_to(ShapeContext& ctx, const Shape& operand, const Shape& target, std::string_view what) {
  if (!operand.has_rank() || !target.has_rank()) return;
  bool fits = operand.rank() <= target.rank();
  for (int64_t axis = -1; fits && axis >= -operand.rank(); --axis) {
    fits = !surely_different(operand[axis], 1) || !surely_different(operand[axis], target[axis]);
  }
  if (!fits) {
    ctx.fail("{} has the shape {}, which does not broadcast to {}: ONNX lines shapes up from the last axis", what,
             operand.str(), target.str());
  }
}

void require_rank_at_least(ShapeContext& ctx, int64_t least) {
  const Shape data = ctx.shape(In(0));
  if (data.has_rank() && data.rank() < least)
    ctx.fail("the input has {} axes, but needs at least {}", data.rank(), least);
}

std::vector<bool> axis_mask(const Ints& axes, int64_t rank) {
  std::vector<bool> mask(static_cast<size_t>(rank));
  for (const int64_t axis : axes) {
    const auto index = static_cast<size_t>(normal_axis(axis, rank));
    if (mask[index]) throw Fault("shape", fmt::format("the axes {} repeat axis {}", fmt::join(axes, ", "), index));
    mask[index] = true;
  }
  return mask;
}

}  // namespace mxviz::onnx_ops

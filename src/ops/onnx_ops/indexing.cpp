#include <algorithm>
#include <numeric>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/definition.h"
#include "ops/onnx_ops/kernels/kernels.h"

namespace mxviz::onnx_ops {
namespace {

// The `axes` input of Slice and Pad, which by default are the first `count`.
std::optional<Ints> listed_axes(const NodeFacts& node, size_t input, size_t count) {
  if (node.has(In(input))) return integers_of(node.facts(In(input)));
  Ints axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

// Where a bound of a slice falls in an axis of `length`, kept within [low, high].
Dim slice_position(const Dim& bound, const Dim& length, const Dim& low, const Dim& high) {
  // Exporters say "to the end" with the largest int32 or int64.
  if (bound.is_number() && !length.is_number()) {
    if (bound.number() >= INT32_MAX) return high;
    if (bound.number() <= -INT32_MAX) return low;
  }
  if (surely_at_most(0, bound)) return min(bound, high);
  if (surely_less(bound, 0)) return max(bound + length, low);
  return {};
}

struct Cut {
  int64_t axis;
  Dim first, count;
  int64_t step;
};

Cut cut_along(int64_t axis, const Dim& length, const Dim& start, const Dim& end, int64_t step) {
  if (step == 0) throw Fault("shape", fmt::format("the step of axis {} is 0", axis));
  // Going backwards, such an end leaves nothing by the specification, and is the start to ONNX Runtime.
  if (step < 0 && (end == Dim(INT32_MAX) || end == Dim(INT64_MAX))) return {axis, {}, {}, step};
  step = std::clamp<int64_t>(step, -INT32_MAX, INT32_MAX);
  if (length == Dim(0)) return {axis, 0, 0, step};
  const Dim high = step > 0 ? length : length - 1;
  const Dim first = slice_position(start, length, 0, high);
  const Dim last = slice_position(end, length, step > 0 ? 0 : -1, high);
  return {axis, first, ceil_divide(max(step > 0 ? last - first : first - last, 0), std::abs(step)), step};
}

std::optional<std::vector<Cut>> slice_cuts(const NodeFacts& node) {
  const Shape data = node.shape(In(0));
  const std::optional<Dims> starts = elements_of(node.facts(In(1)));
  const std::optional<Dims> ends = elements_of(node.facts(In(2)));
  if (!starts || !ends) return std::nullopt;
  const size_t count = starts->size();
  const std::optional<Ints> axes = listed_axes(node, 3, count);
  const std::optional<Ints> steps = node.has(In(4)) ? integers_of(node.facts(In(4))) : Ints(count, 1);
  if (!axes || !steps) return std::nullopt;
  if (ends->size() != count || axes->size() != count || steps->size() != count) {
    throw Fault("shape", fmt::format("there are {} starts, {} ends, {} axes and {} steps", count, ends->size(),
                                     axes->size(), steps->size()));
  }
  axis_mask(*axes, data.rank());
  std::vector<Cut> cuts;
  for (size_t index = 0; index < count; ++index) {
    const int64_t axis = data.axis((*axes)[index]);
    cuts.push_back(cut_along(axis, data[axis], (*starts)[index], (*ends)[index], (*steps)[index]));
  }
  return cuts;
}

void infer_slice(ShapeContext& ctx) {
  Shape shape = ctx.shape(In(0));
  if (!shape.has_rank()) return;
  ctx.ranked(Out(), shape.rank());
  const std::optional<std::vector<Cut>> cuts = slice_cuts(ctx);
  if (!cuts) return;
  for (const Cut& cut : *cuts) shape[cut.axis] = cut.count;
  ctx.unify(Out(), shape);
}

Arrays evaluate_slice(const NodeFacts& node) {
  const Array& data = *node.facts(In(0)).value;
  const std::optional<std::vector<Cut>> cuts = slice_cuts(node);
  Ints strides = strides_of(data.dims());
  int64_t offset = 0;
  for (const Cut& cut : *cuts) {
    offset += cut.first.number() * strides[cut.axis];
    if (cut.count != Dim(1)) strides[cut.axis] *= cut.step;
  }
  return {strided_copy(data, *node.shape(Out()).numbers(), offset, strides)};
}

void infer_pad(ShapeContext& ctx) {
  Shape shape = ctx.shape(In(0));
  if (!shape.has_rank()) return;
  ctx.ranked(Out(), shape.rank());
  const std::optional<Dims> pads = elements_of(ctx.facts(In(1)));
  const std::optional<Ints> axes = listed_axes(ctx, 3, shape.rank());
  if (!pads || !axes) return;
  if (pads->size() != 2 * axes->size()) ctx.fail("there are {} pads for {} axes", pads->size(), axes->size());
  axis_mask(*axes, shape.rank());
  for (size_t index = 0; index < axes->size(); ++index) {
    Dim& size = shape[(*axes)[index]];
    size = size + (*pads)[index] + (*pads)[index + axes->size()];
    if (surely_less(size, 0)) ctx.fail("axis {} would have the size {}", (*axes)[index], size.str());
  }
  ctx.unify(Out(), shape);
}

bool pads_with_inputs(const Node& node) {
  return text_of(node, "mode") != "constant" || (node.inputs.size() > 2 && node.inputs[2].present());
}

void require_index(int64_t index, int64_t length) {
  if (index < -length || index >= length) {
    throw Fault("shape", fmt::format("the index {} is outside an axis of length {}", index, length));
  }
}

void check_known_indices(const NodeFacts& node, const Dim& length) {
  if (!length.is_number()) return;
  for (const Dim& index : elements_of(node.facts(In(1))).value_or(Dims())) {
    if (index.is_number()) require_index(index.number(), length.number());
  }
}

void infer_gather(ShapeContext& ctx) {
  const Shape data = ctx.shape(In(0));
  if (!data.has_rank()) return;
  const int64_t axis = data.axis(int_of(ctx.node(), "axis"));
  check_known_indices(ctx, data[axis]);
  ctx.unify(Out(), data.until(axis) + ctx.shape(In(1)) + data.from(axis + 1));
}

// GatherElements and ScatterElements have one index for each element that they move.
void check_element_indices(ShapeContext& ctx) {
  const Shape data = ctx.shape(In(0));
  if (!data.has_rank()) return;
  const int64_t along = data.axis(int_of(ctx.node(), "axis"));
  const Shape indices = ctx.ranked(In(1), data.rank());
  for (int64_t axis = 0; axis < data.rank(); ++axis) {
    if (axis == along || !surely_less(data[axis], indices[axis])) continue;
    ctx.fail("on axis {}, the indices are {} long, but the data only {}", axis, indices[axis].str(), data[axis].str());
  }
  check_known_indices(ctx, data[along]);
}

void infer_gather_elements(ShapeContext& ctx) {
  check_element_indices(ctx);
  ctx.unify(Out(), ctx.shape(In(1)));
}

void infer_scatter_elements(ShapeContext& ctx) {
  check_element_indices(ctx);
  ctx.same_shape({In(1), In(2)});
  like_first_input(ctx);
}

// The shape of what the index tuples of GatherND and ScatterND select.
Shape selected_shape(ShapeContext& ctx, int64_t batch_axes) {
  const Shape data = ctx.shape(In(0));
  const Shape indices = ctx.shape(In(1));
  if (!data.has_rank() || !indices.has_rank() || !indices[-1].is_number()) return {};
  if (batch_axes < 0 || batch_axes >= indices.rank() || indices[-1].number() > data.rank() - batch_axes) {
    ctx.fail("tuples of {} indices after {} batch axes do not fit data of rank {}", indices[-1].str(), batch_axes,
             data.rank());
  }
  return indices.until(-1) + data.from(batch_axes + indices[-1].number());
}

void infer_gather_nd(ShapeContext& ctx) { ctx.unify(Out(), selected_shape(ctx, int_of(ctx.node(), "batch_dims"))); }

void infer_scatter_nd(ShapeContext& ctx) {
  ctx.unify(In(2), selected_shape(ctx, 0));
  like_first_input(ctx);
}

bool replaces(const Node& scatter) { return text_of(scatter, "reduction") == "none"; }

void infer_one_hot(ShapeContext& ctx) {
  ctx.unify(In(2), Shape{2});
  const TensorFacts& depth = ctx.facts(In(1));
  const Dim size = depth.value && depth.value->size() == 1 ? Dim(depth.value->integer(0)) : scalar_of(depth);
  if (surely_less(size, 0)) ctx.fail("the depth is {}", size.str());
  ctx.unify(Out(), ctx.shape(In(0)).inserted(int_of(ctx.node(), "axis"), size));
}

void infer_triangle(ShapeContext& ctx) {
  require_rank_at_least(ctx, 2);
  like_first_input(ctx);
}

void infer_top_k(ShapeContext& ctx) {
  ctx.unify(In(1), Shape{1});
  const Shape data = ctx.shape(In(0));
  if (!data.has_rank()) return;
  const int64_t axis = int_of(ctx.node(), "axis");
  const Dim k = scalar_of(ctx.facts(In(1)));
  if (surely_less(k, 0) || surely_less(data[axis], k)) ctx.fail("k is {} on an axis of {}", k.str(), data[axis].str());
  for (const size_t output : {0, 1}) ctx.unify(Out(output), data.with(axis, k));
}

// Compress and Unique keep some of the slices along an axis, or without one some of the elements.
Shape shape_of_kept(ShapeContext& ctx) {
  const auto* axis = find_value<int64_t>(ctx.node().attributes, "axis");
  return axis ? ctx.shape(In(0)).with(*axis, ctx.data_dependent()) : Shape{ctx.data_dependent()};
}

void infer_compress(ShapeContext& ctx) {
  require_rank_at_least(ctx, 1);
  ctx.unify(Out(), shape_of_kept(ctx));
}

void infer_unique(ShapeContext& ctx) {
  const Shape data = ctx.shape(In(0));
  const auto* axis = find_value<int64_t>(ctx.node().attributes, "axis");
  ctx.unify(Out(0), shape_of_kept(ctx));
  ctx.unify(Out(1), Shape{ctx.data_dependent()});
  ctx.unify(Out(2), Shape{axis && data.has_rank() ? data[*axis] : data.elements()});
  ctx.unify(Out(3), Shape{ctx.data_dependent()});
}

void infer_non_zero(ShapeContext& ctx) {
  const Shape data = ctx.shape(In(0));
  // Runtimes disagree about a scalar.
  ctx.unify(Out(), Shape{data.has_rank() && data.rank() > 0 ? Dim(data.rank()) : Dim(), ctx.data_dependent()});
}

void infer_suppression(ShapeContext& ctx) {
  const Shape boxes = ctx.unify(In(0), Shape{Dim(), Dim(), 4});
  ctx.unify(In(1), Shape{boxes[0], Dim(), boxes[1]});
  ctx.unify(Out(), Shape{ctx.data_dependent(), 3});
}

constexpr Family kIndexing = Family::indexing;

constexpr Definition selects(std::string_view name, Family family, std::string_view ports, std::string_view attributes,
                             void (*infer)(ShapeContext&), Arrays (*evaluate)(const NodeFacts&, double&)) {
  return {.name = name,
          .family = family,
          .ports = ports,
          .attributes = attributes,
          .infer = infer,
          .evaluate_metered = evaluate};
}

// clang-format off
constexpr Definition kIndexingOperators[] = {
    {"Slice", Family::reshaping,
     "data:T starts:index:list ends:index:list axes?:index:list steps?:index:list -> output:T", "",
     infer_slice, evaluate_slice, true},
    {.name = "Pad", .family = Family::reshaping,
     .ports = "data:T pads:int64:list constant_value?:T:single axes?:index:list -> output:T",
     .attributes = "mode:string=constant|reflect|edge|wrap", .infer = infer_pad, .evaluate = kernels::pad,
     .detail = [](const Node& node) { return text_of(node, "mode"); }, .moves_when = pads_with_inputs},
    {.name = "Gather", .family = kIndexing, .ports = "data:T indices:index -> output:T", .attributes = "axis:int=0",
     .infer = infer_gather, .evaluate = kernels::gather, .moves = true, .detail = axis_detail},
    {"GatherElements", kIndexing, "data:T indices:index -> output:T", "axis:int=0", infer_gather_elements,
     kernels::gather_elements, true},
    {"GatherND", kIndexing, "data:T indices:index -> output:T", "batch_dims:int=0", infer_gather_nd,
     kernels::gather_nd, true},
    {.name = "ScatterElements", .family = kIndexing, .ports = "data:T indices:index updates:T -> output:T",
     .attributes = "axis:int=0 reduction:string=none", .infer = infer_scatter_elements,
     .evaluate = kernels::scatter_elements, .moves_when = replaces},
    {.name = "ScatterND", .family = kIndexing, .ports = "data:T indices:index updates:T -> output:T",
     .attributes = "reduction:string=none", .infer = infer_scatter_nd, .evaluate = kernels::scatter_nd,
     .moves_when = replaces},
    {"OneHot", kIndexing, "indices:* depth:*:single values:T -> output:T", "axis:int=-1", infer_one_hot,
     kernels::one_hot, true},
    {"Trilu", kIndexing, "input:T k?:int64:single -> output:T", "upper:int=1", infer_triangle, kernels::triangle},
    {.name = "TopK", .family = kIndexing, .ports = "X:T K:int64 -> Values:T Indices:int64",
     .attributes = "axis:int=-1 largest:int=1 sorted:int=1", .infer = infer_top_k, .evaluate = kernels::top_k,
     .steps = kernels::top_k_steps},
    selects("Compress", kIndexing, "input:T condition:bool -> output:T", "axis:int", infer_compress, kernels::compress),
    selects("Unique", kIndexing, "X:T -> Y:T indices?:int64 inverse_indices?:int64 counts?:int64", "axis:int sorted:int=1",
            infer_unique, kernels::unique),
    selects("NonZero", kIndexing, "X:* -> Y:int64", "", infer_non_zero, kernels::non_zero),
    selects("NonMaxSuppression", Family::detection,
            "boxes:float32 scores:float32 max_output_boxes_per_class?:int64 iou_threshold?:float32 "
            "score_threshold?:float32 -> selected_indices:int64",
            "center_point_box:int=0|1", infer_suppression, kernels::non_max_suppression),
};
// clang-format on

}  // namespace

Definitions indexing_operators() { return kIndexingOperators; }

}  // namespace mxviz::onnx_ops

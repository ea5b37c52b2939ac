#include <cmath>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/definition.h"
#include "ops/onnx_ops/kernels/kernels.h"

namespace mxviz::onnx_ops {
namespace {

Shape listed_sizes(const NodeFacts& node) {
  const auto* end = find_value<int64_t>(node.node().attributes, "end");
  return node.shape(In(0)).slice(int_of(node.node(), "start"), end ? *end : INT64_MAX);
}

void infer_shape_of(ShapeContext& ctx) {
  ctx.ranked(Out(), 1);
  const Shape sizes = listed_sizes(ctx);
  if (!sizes.has_rank()) return;
  ctx.unify(Out(), Shape{sizes.rank()});
  ctx.set_elements(Out(), sizes.dims());
}

Arrays evaluate_shape_of(const NodeFacts& node) {
  const Ints sizes = *listed_sizes(node).numbers();
  return {Array::of_integers(DType::int64, {std::ssize(sizes)}, sizes)};
}

void infer_size_of(ShapeContext& ctx) {
  ctx.unify(Out(), Shape::scalar());
  ctx.set_elements(Out(), {ctx.shape(In(0)).elements()});
}

Arrays evaluate_size_of(const NodeFacts& node) {
  return {Array::of_integers(DType::int64, {}, Ints{node.shape(In(0)).elements().number()})};
}

Array fill_value(const Node& node) {
  const auto* value = find_value<Array>(node.attributes, "value");
  if (!value) return Array::of_integers(DType::float32, {}, Ints{0});
  if (value->size() != 1) throw Fault("attribute", fmt::format("value has {} elements, not one", value->size()));
  return value->reshaped({});
}

void infer_filled(ShapeContext& ctx) {
  const std::optional<Dims> sizes = elements_of(ctx.facts(In(0)));
  if (!sizes) return;
  for (const Dim& size : *sizes) {
    if (surely_less(size, 0)) ctx.fail("the shape holds {}", size.str());
  }
  ctx.unify(Out(), *sizes);
}

Arrays evaluate_filled(const NodeFacts& node) {
  return {broadcast_to(fill_value(node.node()), *node.shape(Out()).numbers())};
}

Dim range_length(ShapeContext& ctx) {
  const auto& [start, limit, delta] = std::tie(ctx.facts(In(0)), ctx.facts(In(1)), ctx.facts(In(2)));
  if (delta.value && delta.value->number(0) == 0) ctx.fail("the step is 0");
  if (start.value && limit.value && delta.value && is_float(start.value->dtype())) {
    const double length = std::ceil((limit.value->number(0) - start.value->number(0)) / delta.value->number(0));
    constexpr double kLongest = 0x1p62;
    return length < kLongest ? Dim(static_cast<int64_t>(std::max(length, 0.0))) : Dim();
  }
  const Dim step = scalar_of(delta);
  if (surely_less(0, step)) return max(ceil_divide(scalar_of(limit) - scalar_of(start), step), 0);
  if (surely_less(step, 0)) return max(ceil_divide(scalar_of(start) - scalar_of(limit), -step), 0);
  return {};
}

void infer_range(ShapeContext& ctx) { ctx.unify(Out(), Shape{range_length(ctx)}); }

Arrays evaluate_range(const NodeFacts& node) {
  const Array& start = *node.facts(In(0)).value;
  const Array& delta = *node.facts(In(2)).value;
  const int64_t length = node.shape(Out())[0].number();
  const auto steps = [length](auto first, auto step) {
    std::vector<decltype(first)> values(length);
    for (int64_t index = 0; index < length; ++index) values[index] = first + static_cast<decltype(step)>(index) * step;
    return values;
  };
  if (is_float(start.dtype())) {
    return {Array::of_numbers(start.dtype(), {length}, steps(start.number(0), delta.number(0)))};
  }
  return {Array::of_integers(start.dtype(), {length}, steps(start.integer(0), delta.integer(0)))};
}

void infer_from_shape_attribute(ShapeContext& ctx) {
  require_at_least(ctx.node(), "shape", 0);
  ctx.unify(Out(), Shape(ints_of(ctx.node(), "shape")));
}

void infer_eye(ShapeContext& ctx) { ctx.unify(Out(), ctx.ranked(In(0), 2)); }

void infer_multinomial(ShapeContext& ctx) {
  require_at_least(ctx.node(), "sample_size", 0);
  ctx.unify(Out(), Shape{ctx.ranked(In(0), 2)[0], int_of(ctx.node(), "sample_size")});
}

constexpr Family kSource = Family::source;
constexpr std::string_view kLike = "input:T -> output:@dtype|T";

// clang-format off
constexpr Definition kSources[] = {
    {"Shape", kSource, "data:* -> shape:int64", "start:int=0 end:int", infer_shape_of, evaluate_shape_of},
    {"Size", kSource, "data:* -> size:int64", "", infer_size_of, evaluate_size_of},
    {.name = "ConstantOfShape", .family = kSource, .ports = "input:int64 -> output:@value|float32",
     .attributes = "value:tensor", .infer = infer_filled, .evaluate = evaluate_filled,
     .detail = [](const Node& node) { return shortest_text(fill_value(node).number(0)); }},
    {"Range", kSource, "start:T:single limit:T:single delta:T:single -> output:T", "stash_type:int",
     infer_range, evaluate_range},
    {"EyeLike", kSource, kLike, "dtype:int k:int=0", infer_eye, kernels::eye_like},
    {"RandomNormal", kSource, "-> output:@dtype", "dtype:int=1 mean:float=0 scale:float=1 seed:float shape:ints!",
     infer_from_shape_attribute},
    {"RandomUniform", kSource, "-> output:@dtype", "dtype:int=1 low:float=0 high:float=1 seed:float shape:ints!",
     infer_from_shape_attribute},
    {"RandomNormalLike", kSource, kLike, "dtype:int mean:float=0 scale:float=1 seed:float", like_first_input},
    {"RandomUniformLike", kSource, kLike, "dtype:int low:float=0 high:float=1 seed:float", like_first_input},
    {"Bernoulli", kSource, kLike, "dtype:int seed:float", like_first_input},
    {"Multinomial", kSource, "input:* -> output:@dtype", "dtype:int=6 sample_size:int=1 seed:float", infer_multinomial},
};
// clang-format on

}  // namespace

Definitions source_operators() { return kSources; }

}  // namespace mxviz::onnx_ops

#include "ops/mxnet_ops/array/rules.h"

#include <algorithm>

#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

// A bound of a span as a position. Going backwards, -1 is the place before the first element.
Dim clamp_bound(int64_t bound, const Dim& length, int64_t step) {
  const int64_t lowest = step > 0 ? 0 : -1;
  return bound < 0 ? max(length + bound, lowest) : min(bound, length + lowest);
}

}  // namespace

double read_typed_number(AttrReader& attrs, const std::array<std::string_view, 3>& keys) {
  attrs.ignore({keys[0], keys[1], keys[2]});
  const auto kind = attrs.value_or<int64_t>("value_type", 0, {.low = 0, .high = 2});
  return attrs.required<double>(keys.at(kind));
}

DType read_output_dtype(AttrReader& attrs, DType fallback) {
  attrs.ignore({"ctx"});
  return attrs.optional_or<DType>("dtype", fallback).value_or(fallback);
}

Dim Span::first(const Dim& length) const {
  if (begin) return clamp_bound(*begin, length, step);
  return step > 0 ? Dim(0) : length - 1;
}

Dim Span::count(const Dim& length) const {
  if (is_whole()) return length;
  const Dim open_end = step > 0 ? length : Dim(-1);
  const Dim distance = (end ? clamp_bound(*end, length, step) : open_end) - first(length);
  return max(step > 0 ? ceil_divide(distance, step) : ceil_divide(-distance, -Dim(step)), 0);
}

std::string Span::str() const {
  const auto text = [](const MaybeInt& bound) { return bound ? std::to_string(*bound) : ""; };
  return text(begin) + ":" + text(end) + (step == 1 ? "" : ":" + std::to_string(step));
}

Shape at_least_rank(const Shape& shape, int64_t rank) {
  if (!shape.has_rank() || shape.rank() >= rank) return shape;
  return rank == 3 ? raised_to_rank(shape, 2).inserted(2, 1) : raised_to_rank(shape, rank);
}

Shape indexed_shape(const Shape& data, const Shape& indices) {
  if (!indices.has_rank()) return {};
  if (indices.rank() < 2) {
    throw Fault("shape", fmt::format("the indices must have at least 2 axes, but are {}", indices.str()));
  }
  if (!data.has_rank() || !indices[0].is_number()) return {};
  const int64_t depth = indices[0].number();
  if (depth > data.rank()) {
    throw Fault("shape", fmt::format("the indices give {} coordinates for an array of {} axes", depth, data.rank()));
  }
  return indices.from(1) + data.from(depth);
}

void deduce_input_size(ShapeContext& ctx) {
  const Shape data = ctx.shape(In(0));
  const Dim total = ctx.shape(Out()).elements();
  if (total.is_unknown() || std::ranges::count_if(data, &Dim::is_unknown) != 1) return;
  const int64_t axis = std::ranges::find_if(data, &Dim::is_unknown) - data.begin();
  const Dim others = data.without(axis).elements();
  if (surely_equal(others, 0)) return;
  ctx.unify(In(0), data.with(axis, ctx.divide_evenly(total, others, "the output's number of elements")));
}

}  // namespace mxviz::mxnet_ops::arrays

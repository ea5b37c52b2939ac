#include "ops/mxnet_ops/array/lowering.h"

#include "ops/mxnet_ops/shared/expr.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::arrays {

Expr input_along(Emitter& out, const MaybeInt& axis) {
  return axis ? Expr::input(out) : Expr::input(out).reshape({out.shape(In(0)).elements()});
}

Expr coordinates(Emitter& out, const Shape& shape, int64_t axis) {
  return positions(out, shape[axis]).along(axis, shape.rank()).expand(shape);
}

Expr is_among(const Dim& count, const Expr& indices) {
  Emitter& out = indices.out();
  if (is_empty(indices.shape())) return {out, out.filled({count}, 0, DType::boolean)};
  const Expr column = indices.cast(DType::int64).reshape({indices.shape().elements(), 1});
  return equal(column, positions(out, count)).cast(DType::int32).reduce("ReduceMax", {0}).truth();
}

Expr overwrite(const Expr& data, Value places, Value updates) {
  return data.flat().apply("ScatterElements", {places, updates}, {{"axis", 0}}).reshape(data.shape());
}

Expr coordinates_last(const Expr& indices) {
  return indices.cast(DType::int64).transpose(moved_last({0}, indices.rank()));
}

Expr slice_spans(const Expr& data, const std::vector<Span>& spans) {
  Emitter& out = data.out();
  Ints begins;
  Ints ends;
  Ints axes;
  Ints steps;
  for (size_t axis = 0; axis < spans.size(); ++axis) {
    const Span& span = spans[axis];
    if (span.is_whole()) continue;
    begins.push_back(span.begin.value_or(span.step > 0 ? 0 : -1));
    ends.push_back(span.end.value_or(span.step > 0 ? INT64_MAX : INT64_MIN));
    axes.push_back(static_cast<int64_t>(axis));
    steps.push_back(span.step);
  }
  if (axes.empty()) return data;
  Values inputs = {out.ints(begins), out.ints(ends), out.ints(axes)};
  if (steps != Ints(steps.size(), 1)) inputs.push_back(out.ints(steps));
  return data.apply("Slice", inputs);
}

Expr flip(const Expr& data, const Ints& axes) {
  const int64_t rank = data.rank();
  std::vector<Span> spans(rank);
  for (const int64_t axis : axes) spans[normal_axis(axis, rank)].step *= -1;
  return slice_spans(data, spans);
}

Expr crop(const Expr& data, const Dims& corner, const Shape& to) {
  Emitter& out = data.out();
  const Shape from = data.shape();
  Dims begins;
  Dims ends;
  Ints axes;
  for (int64_t axis = 0; axis < to.rank(); ++axis) {
    if (surely_equal(from[axis], to[axis])) continue;
    begins.push_back(corner[axis]);
    ends.push_back(corner[axis] + to[axis]);
    axes.push_back(axis);
  }
  return axes.empty() ? data : data.apply("Slice", {out.sizes(begins), out.sizes(ends), out.ints(axes)});
}

}  // namespace mxviz::mxnet_ops::arrays

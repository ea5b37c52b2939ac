#include "ops/mxnet_ops/array/lowering.h"

#include "ops/mxnet_ops/shared/shapes.h"
#include "ops/mxnet_ops/shared/term.h"

namespace mxviz::mxnet_ops::arrays {

Term input_along(Emitter& out, const MaybeInt& axis) {
  return axis ? Term::input(out) : Term::input(out).reshape({out.shape(In(0)).elements()});
}

Term coordinates(Emitter& out, const Shape& shape, int64_t axis) {
  return positions(out, shape[axis]).along(axis, shape.rank()).expand(shape);
}

Term is_among(const Dim& count, const Term& indices) {
  Emitter& out = indices.out();
  if (is_empty(indices.shape())) return {out, out.filled({count}, 0, DType::boolean)};
  const Term column = indices.cast(DType::int64).reshape({indices.shape().elements(), 1});
  return equal(column, positions(out, count)).cast(DType::int32).reduce("ReduceMax", {0}).truth();
}

Term overwrite(const Term& data, Value places, Value updates) {
  return data.flat().apply("ScatterElements", {places, updates}, {{"axis", 0}}).reshape(data.shape());
}

Term coordinates_last(const Term& indices) {
  return indices.cast(DType::int64).transpose(moved_last({0}, indices.rank()));
}

Term slice_spans(const Term& data, const std::vector<Span>& spans) {
  Emitter& out = data.out();
  Ints begins, ends, axes, steps;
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

Term flip(const Term& data, const Ints& axes) {
  const int64_t rank = data.rank();
  std::vector<Span> spans(rank);
  for (const int64_t axis : axes) spans[normal_axis(axis, rank)].step *= -1;
  return slice_spans(data, spans);
}

Term crop(const Term& data, const Dims& corner, const Shape& to) {
  Emitter& out = data.out();
  const Shape from = data.shape();
  Dims begins, ends;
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

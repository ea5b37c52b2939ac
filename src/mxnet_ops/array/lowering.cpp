#include "mxnet_ops/array/lowering.h"

#include <algorithm>

#include "diag/limits.h"
#include "mxnet_ops/shared/idioms.h"
#include "mxnet_ops/shared/inference.h"

namespace mxviz::mxnet_ops::arrays {

bool lower_if_empty(Emitter& out) {
  const Shape shape = out.shape(Out());
  if (!surely_equal(shape.elements(), 0)) return false;
  out.set_output(out.filled(shape, 0, output_dtype(out)));
  return true;
}

Value input_along(Emitter& out, const MaybeInt& axis) {
  return out.reshape(out.input(0), flat_unless(axis, out.shape(In(0))));
}

Value widened(Emitter& out, Value value) {
  const DType dtype = out.dtype(value);
  if (is_float(dtype) || dtype == DType::int32) return value;
  return out.cast(value, size_of(dtype) < 4 ? DType::int32 : DType::int64);
}

Value tabulate(Emitter& out, const Shape& shape, DType dtype, const std::function<double(int64_t)>& element) {
  const int64_t count = out.fixed(shape.elements(), "the size of its table of values");
  if (static_cast<size_t>(count) > limits::kFoldedBytes / sizeof(double)) {
    Emitter::block(fmt::format("it would take a constant of {} elements", count));
  }
  std::vector<double> values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = element(i);
  Ints sizes;
  for (const Dim& dim : shape) sizes.push_back(out.fixed(dim, "the size of its table of values"));
  return out.constant(Array::of_numbers(dtype, sizes, values));
}

Value coordinates(Emitter& out, const Shape& shape, int64_t axis) {
  const Shape line = Shape::of_rank(shape.rank(), 1).with(axis, shape[axis]);
  return out.expand(out.reshape(positions(out, shape[axis]), line), shape);
}

Value is_among(Emitter& out, const Dim& count, Value indices) {
  const Dim listed = out.shape(indices).elements();
  if (surely_equal(listed, 0)) return out.filled({count}, 0, DType::boolean);
  const Value column = out.reshape(out.cast(indices, DType::int64), {listed, 1});
  const Value hits = out.cast(out.emit("Equal", {column, positions(out, count)}), DType::int32);
  return out.cast(out.emit("ReduceMax", {hits}, {{"axes", Ints{0}}, {"keepdims", 0}}), DType::boolean);
}

Value where(Emitter& out, Value condition, Value if_true, Value if_false) {
  const Value chosen = out.emit("Where", {condition, widened(out, if_true), widened(out, if_false)});
  return out.cast(chosen, out.dtype(if_false));
}

Value overwrite(Emitter& out, Value data, Value places, Value updates) {
  const Shape shape = out.shape(data);
  const Value flat = out.reshape(data, {shape.elements()});
  return out.reshape(out.emit("ScatterElements", {flat, places, updates}, {{"axis", 0}}), shape);
}

Value coordinates_last(Emitter& out, Value indices) {
  Ints axes = all_axes(out.rank(indices));
  if (!axes.empty()) std::ranges::rotate(axes, axes.begin() + 1);
  return out.transpose(out.cast(indices, DType::int64), axes);
}

Value slice_spans(Emitter& out, Value data, const std::vector<Span>& spans) {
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
  Values inputs = {data, out.ints(begins), out.ints(ends), out.ints(axes)};
  if (steps != Ints(steps.size(), 1)) inputs.push_back(out.ints(steps));
  return out.emit("Slice", inputs);
}

Value flip(Emitter& out, Value data, const Ints& axes) {
  const int64_t rank = out.rank(data);
  std::vector<Span> spans(rank);
  for (const int64_t axis : axes) spans[normal_axis(axis, rank)].step *= -1;
  return slice_spans(out, data, spans);
}

Value crop(Emitter& out, Value data, const Dims& corner, const Shape& to) {
  const Shape from = out.shape(data);
  Dims begins, ends;
  Ints axes;
  for (int64_t axis = 0; axis < to.rank(); ++axis) {
    if (surely_equal(from[axis], to[axis])) continue;
    begins.push_back(corner[axis]);
    ends.push_back(corner[axis] + to[axis]);
    axes.push_back(axis);
  }
  return axes.empty() ? data : out.emit("Slice", {data, out.sizes(begins), out.sizes(ends), out.ints(axes)});
}

}  // namespace mxviz::mxnet_ops::arrays

#include "base/graph/emitter.h"

#include <algorithm>
#include <array>

namespace mxviz {
namespace {

// TensorProto.DataType, by DType.
constexpr std::array<int64_t, 13> kOnnxTypeCodes{1, 11, 10, 2, 6, 3, 7, 9, 5, 4, 12, 13, 16};

// Reshape's constant target, where one exists that is right at every size: 0 copies an axis, and -1 takes the rest.
std::optional<Ints> constant_target(const Shape& from, const Shape& to) {
  Ints target;
  for (int64_t axis = 0; axis < to.rank(); ++axis) {
    const bool copied = from.has_rank() && axis < from.rank() && surely_equal(from[axis], to[axis]);
    target.push_back(to[axis].maybe_number().value_or(copied ? 0 : -1));
  }
  return std::ranges::count(target, -1) <= 1 ? std::optional(target) : std::nullopt;
}

}  // namespace

int64_t onnx_code_of(DType dtype) { return kOnnxTypeCodes[static_cast<size_t>(dtype)]; }

Values Emitter::inputs() const {
  Values values;
  for (size_t i = 0; i < input_count(); ++i) values.push_back(input(i));
  return values;
}

void Emitter::fit_output(size_t index, Value value) {
  const TensorFacts& wanted = facts(Out(index));
  if (wanted.dtype) value = cast(value, *wanted.dtype);
  const Shape have = shape(value);
  // Sizes that differ only in form are left alone: a Reshape would add nothing.
  const bool reshapes = have.has_rank() ? surely_different(have, wanted.shape) : wanted.shape.is_known();
  set_output(index, reshapes ? reshape(value, wanted.shape) : value);
}

DType Emitter::dtype(Value value) const {
  const MaybeDType known = facts(value).dtype;
  if (!known) block("the dtype of a tensor that it needs is unknown");
  return *known;
}

int64_t Emitter::rank(Value value) const {
  const Shape& known = facts(value).shape;
  if (!known.has_rank()) block("the shape of a tensor that it needs is unknown");
  return known.rank();
}

int64_t Emitter::fixed(const Dim& size, std::string_view what) const {
  if (!size.is_number()) block(fmt::format("{} has to be a number in ONNX, and is {}", what, size.str()));
  return size.number();
}

Value Emitter::emit(std::string op, Values inputs, Attributes attributes) {
  return emit(std::move(op), std::move(inputs), std::move(attributes), 1).front();
}

Value Emitter::ints(const Ints& values) {
  return constant(Array::of_integers(DType::int64, {std::ssize(values)}, values));
}

Value Emitter::scalar(double value, DType dtype) { return constant(Array::of_numbers(dtype, {}, {&value, 1})); }

Value Emitter::size(const Dim& dim) { return squeeze(sizes({dim}), {0}); }

Value Emitter::cast(Value value, DType to) {
  return facts(value).dtype == to ? value : emit("Cast", {value}, {{"to", onnx_code_of(to)}});
}

Value Emitter::reshape(Value value, const Shape& to) {
  if (!to.has_rank()) block("the shape of its result is unknown");
  const Shape from = shape(value);
  if (surely_equal(from, to)) return value;
  if (to.elements() == 0) return emit("Reshape", {value, sizes(to.dims())}, {{"allowzero", 1}});
  const std::optional<Ints> target = constant_target(from, to);
  return emit("Reshape", {value, target ? ints(*target) : sizes(to.dims())});
}

Value Emitter::expand(Value value, const Shape& to) {
  if (!to.has_rank()) block("the shape of its result is unknown");
  const Shape from = shape(value);
  if (surely_equal(from, to)) return value;
  // An axis that already has its size needs none computed.
  Shape target = to;
  for (int64_t axis = -1; from.has_rank() && -axis <= std::min(from.rank(), to.rank()); --axis) {
    if (!to[axis].is_number() && surely_equal(from[axis], to[axis])) target[axis] = 1;
  }
  return emit("Expand", {value, sizes(target.dims())});
}

Value Emitter::transpose(Value value, const Ints& axes) {
  Ints order;
  for (const int64_t axis : axes) order.push_back(normal_axis(axis, std::ssize(axes)));
  return std::ranges::is_sorted(order) ? value : emit("Transpose", {value}, {{"perm", order}});
}

Value Emitter::unsqueeze(Value value, const Ints& axes) {
  return axes.empty() ? value : emit("Unsqueeze", {value, ints(axes)});
}

Value Emitter::squeeze(Value value, const Ints& axes) {
  return axes.empty() ? value : emit("Squeeze", {value, ints(axes)});
}

Value Emitter::slice(Value value, int64_t axis, const Dim& begin, const Dim& end, int64_t step) {
  const Shape from = shape(value);
  const Dim extent = from.has_rank() ? from[axis] : Dim();
  if (begin == 0 && step == 1 && (end == INT64_MAX || surely_at_most(extent, end))) return value;
  // A bound at a fixed distance from the end is written as that distance.
  const auto bound = [&](const Dim& position) {
    if (position.is_symbolic() && (position - extent).is_number()) {
      const int64_t offset = (position - extent).number();
      return ints({offset < 0 ? offset : INT64_MAX});
    }
    return sizes({position});
  };
  Values operands{value, bound(begin), bound(end), ints({axis})};
  if (step != 1) operands.push_back(ints({step}));
  return emit("Slice", std::move(operands));
}

Value Emitter::concat(const Values& values, int64_t axis) {
  return values.size() == 1 ? values.front() : emit("Concat", values, {{"axis", axis}});
}

Value Emitter::filled(const Shape& shape, double value, DType dtype) {
  if (!shape.has_rank()) block("the shape of its result is unknown");
  if (shape.rank() == 0) return scalar(value, dtype);
  return emit("ConstantOfShape", {sizes(shape.dims())}, {{"value", Array::of_numbers(dtype, {1}, {&value, 1})}});
}

void Emitter::block(std::string reason) { throw Fault("export-blocked", std::move(reason)); }

}  // namespace mxviz

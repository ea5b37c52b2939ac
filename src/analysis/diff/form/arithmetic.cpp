// Terms that compute.
#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/diff/form/builder.h"

namespace mxviz::diff {
namespace {

constexpr double kTinyEpsilon = 1e-8F;  // lost in float32's rounding beside any ordinary sum of squares

// Every value of `from` is one of `to`.
bool holds(DType to, DType from) {
  if (to == from || from == DType::boolean) return true;
  if (size_of(to) <= size_of(from) || to == DType::bfloat16) return false;
  return is_float(to) || (!is_float(from) && (is_signed(to) || !is_signed(from)));
}

// `x` as reductions see it, with the `axes` attribute that fits.
Term over_axes(std::string op, const Operand& x, const Ints& axes) {
  std::vector<int> reduced(x.shape.rank());
  for (const int64_t axis : axes) reduced[x.shape.axis(axis)] = 1;
  const Grouped groups = grouped(x.shape, reduced);
  Ints seen_axes;
  for (size_t i = 0; i < groups.kinds.size(); ++i) {
    if (groups.kinds[i] == 1) seen_axes.push_back(static_cast<int64_t>(i));
  }
  return {.op = std::move(op), .attributes = {{"axes", seen_axes}}, .operands = {x.seen_as(groups.sizes)}};
}

// x op constant, or with `reversed` constant op x.
std::optional<Affine> map_of(const Builder& terms, const std::string& op, const Operand& x, const Operand& constant,
                             bool reversed) {
  const std::optional<Array>& value = terms[constant].value;
  const bool filled = value && value->size() == 1;
  auto map = Affine::along(filled ? Shape::scalar() : constant.shape, x.shape, constant.dtype.value_or(*x.dtype));
  if (!map) return std::nullopt;
  terms.numbers.spend(value ? map->channels : 0);
  PerChannel values = value ? spread(*value, constant.shape, x.shape) : PerChannel();
  for (double& each : values) {
    if (op == "Div") each = 1 / each;
    if (op == "Sub" && !reversed) each = -each;
    if (!std::isfinite(each)) return std::nullopt;
  }
  (op == "Mul" || op == "Div" ? map->scale : map->shift) = std::move(values);
  if (op == "Sub" && reversed) map->scale = {-1};
  if (!value) map->recipe = recipe_of(op + (reversed ? " from " : " by ") + text_of(terms[constant].recipe));
  return map;
}

// The one element that a constant is filled with.
Operand as_scalar(Builder& terms, const Operand& filled) {
  const Array& all = terms[filled].value.value();
  const auto first = all.bytes().first(size_of(all.dtype()));
  Operand one =
      terms.constant(Array(all.dtype(), {}, Array::Bytes(first.begin(), first.end())), Shape::scalar(), all.dtype());
  one.graph_tensor = filled.graph_tensor;
  return one;
}

// The same map on the input of a Transpose, if its channels are one axis of it.
std::optional<Affine> before_transpose(Affine map, const Term& transpose) {
  if (map.channels == 1) return map;
  const Ints& axes = *find_value<Ints>(transpose.attributes, "perm");
  const Shape& input = transpose.operands[0].shape;
  const Shape output = input.permuted(axes);
  for (int64_t axis = 0; axis < output.rank(); ++axis) {
    if (output.from(axis + 1).elements() != map.inner) continue;
    if (output[axis] % static_cast<int64_t>(map.channels) != 0) return std::nullopt;
    map.inner = input.from(axes[axis] + 1).elements();
    return map;
  }
  return std::nullopt;
}

}  // namespace

Operand Builder::unary(std::string op, const Operand& x, Attributes attributes, MaybeDType dtype) {
  if (can_sink(x)) return rebuilt(x, unary(std::move(op), inside(x), std::move(attributes), dtype));
  if (op == "Sqrt") return square_root(x);
  if (op == "Log") return logarithm(x);
  return add({.op = std::move(op), .attributes = std::move(attributes), .operands = {flat(x)}}, x.shape,
             dtype ? dtype : x.dtype);
}

Operand Builder::square_root(const Operand& x) {
  const Term& before = (*this)[x];
  const bool padded =
      is(x, kAffine) && before.affine.is_uniform() && !before.affine.scales() && before.affine.shift[0] > 0;
  const double epsilon = padded ? static_cast<float>(before.affine.shift[0]) : 0;  // as an attribute would have it
  Term term = padded ? successor(x, "Sqrt") : Term{.op = "Sqrt"};
  term.attributes = {{"epsilon", epsilon > kTinyEpsilon ? epsilon : 0.0}};
  term.edge_behaviour.epsilon = epsilon > kTinyEpsilon ? 0 : epsilon;
  term.operands = {padded ? before.operands[0] : flat(x)};
  return add(std::move(term), x.shape, x.dtype);
}

Operand Builder::cast(const Operand& x, DType to) {
  const Term& before = (*this)[x];
  if (x.dtype == to || (x.is_real() && is_float(to))) {
    Operand same = x;
    same.dtype = to;
    note_float_type(same);
    if (is(x, "Transpose")) note_float_type(inside(same));
    return same;
  }
  if (can_sink(x)) return rebuilt(x, cast(inside(x), to));
  const MaybeDType original = is(x, "Cast") ? before.operands[0].dtype : std::nullopt;
  if (original && holds(before.narrowest.value_or(before.dtype.value()), *original)) {
    return cast(before.operands[0], to).seen_as(x.shape);
  }
  return unary("Cast", x, {}, to);
}

Operand Builder::clip(const Operand& x, double low, double high) {
  if (!(low <= high)) throw Fault("attribute", "bounds in the wrong order");
  const Term& before = (*this)[x];
  if (low <= before.range.low && high >= before.range.high) return x;
  if (can_sink(x)) return rebuilt(x, clip(inside(x), low, high));
  Term term{.op = "Clip", .operands = {flat(x)}};
  if (is(x, "Clip")) {
    term = successor(x, "Clip");
    term.operands = before.operands;
    const double first_low = *find_value<double>(before.attributes, "min");
    const double first_high = *find_value<double>(before.attributes, "max");
    std::tie(low, high) = std::pair(std::clamp(first_low, low, high), std::clamp(first_high, low, high));
  }
  const Range input = (*this)[term.operands[0]].range;
  term.attributes = {{"min", low <= input.low ? -kInfinity : low}, {"max", high >= input.high ? kInfinity : high}};
  return add(std::move(term), x.shape, x.dtype);
}

Operand Builder::affine(const Operand& x, Affine map) {
  const bool stored = map.channels > 1;
  map = std::move(map).tidied();
  if (map.is_identity() && !(stored && keep_neutral_)) return x;
  const Term& before = (*this)[x];
  if (can_sink(x)) {
    if (auto moved = before_transpose(map, before)) return rebuilt(x, affine(inside(x), std::move(*moved)));
  }
  // A product's factor goes to its first operand, wherever it was written.
  if (is(x, "MatMul") && map.is_factor() && !is(before.operands[0], "MatMul") &&
      !(*this)[before.operands[0]].is_leaf() &&
      !(is(before.operands[0], "Transpose") && is((*this)[before.operands[0]].operands[0], "MatMul"))) {
    return rebuilt(x, affine(inside(x), std::move(map)));
  }
  return add({.op = std::string(kAffine), .operands = {flat(x)}, .affine = map, .stages = {{step, map}}}, x.shape,
             x.dtype);
}

Operand Builder::scaled_by(const Operand& x, const Term& factor) {
  const NodeId present = std::exchange(step, factor.steps[0]);
  Operand result = affine(x, factor.affine);
  step = present;
  return result;
}

std::optional<Operand> Builder::with_constant(const std::string& op, const Operand& x, const Operand& constant,
                                              bool reversed) {
  const auto number = scalar(constant);
  if (number && !std::isnan(*number)) {
    if (op == "Max") return clip(x, *number, kInfinity);
    if (op == "Min") return clip(x, -kInfinity, *number);
  }
  if (!x.is_real()) return std::nullopt;
  if (op == "Pow" && !reversed) {
    if (number == 1) return x;
    if (number == 2) return binary("Mul", x, x);
    if (number == 0.5) return unary("Sqrt", x);
  }
  if (op != "Add" && op != "Sub" && op != "Mul" && (op != "Div" || reversed)) return std::nullopt;

  auto map = map_of(*this, op, x, constant, reversed);
  return map ? std::optional(affine(x, std::move(*map))) : std::nullopt;
}

// A Transpose sinks below a binary operator if the other operand needs none to follow it.
std::optional<Operand> Builder::before_transposes(const std::string& op, const Operands& seen, MaybeDType dtype) {
  const Shape whole = broadcast_shape(seen[0].shape, seen[1].shape);
  for (const size_t place : {0, 1}) {
    const auto before = seen[place].shape == whole ? untransposed(seen[place]) : std::nullopt;
    if (!before) continue;
    const Operand other = moved_back(seen[1 - place], *before);
    if (is(other, "Transpose")) continue;
    return rebuilt(seen[place],
                   place == 0 ? binary(op, before->input, other, dtype) : binary(op, other, before->input, dtype));
  }
  return std::nullopt;
}

Operand Builder::binary(std::string op, Operand a, Operand b, MaybeDType dtype) {
  const Shape result = broadcast_shape(a.shape, b.shape);
  const bool reversed = is(a, kConstant);
  const Operand& x = reversed ? b : a;
  if (reversed != is(b, kConstant) && x.shape.elements() == result.elements()) {
    if (auto simpler = with_constant(op, x.seen_as(result), reversed ? a : b, reversed)) return *simpler;
  }
  if (op == "Less" || op == "LessOrEqual") {
    op.replace(0, 4, "Greater");
    std::swap(a, b);
  }
  for (Operand* operand : {&a, &b}) {
    if (scalar(*operand) && (operand == &a ? b : a).shape.elements() == result.elements()) {
      *operand = as_scalar(*this, *operand);
    }
  }
  Operands seen = side_by_side(a, b);
  if (auto sunk = before_transposes(op, seen, dtype)) return sunk->seen_as(result);
  if (auto known = recognise(op, a, b, seen)) return known->seen_as(result);
  return add({.op = std::move(op), .operands = std::move(seen)}, result, dtype ? dtype : a.dtype);
}

Operand Builder::reduce(std::string op, const Operand& x, const Ints& axes) {
  const Shape result = with_ones_at(x.shape, axes);
  if (result == x.shape) return x;
  Term term = over_axes(op, x, axes);
  if (const auto before = untransposed(term.operands[0])) {
    const Ints parts = before->parts_of(*find_value<Ints>(term.attributes, "axes"));
    return transposed_again(reduce(std::move(op), before->input, parts), *before).seen_as(result);
  }
  return add(std::move(term), result, x.dtype);
}

Operand Builder::softmax(std::string op, const Operand& x, const Ints& axes) {
  Term term = over_axes(op, x, axes);
  if (const auto before = untransposed(term.operands[0])) {
    return rebuilt(x,
                   softmax(std::move(op), before->input, before->parts_of(*find_value<Ints>(term.attributes, "axes"))));
  }
  return add(std::move(term), x.shape, x.dtype);
}

Operand Builder::matmul(Operand a, Operand b, Shape result) {
  if (a.shape.rank() == 1) a.shape = a.shape.inserted(0, 1);
  if (b.shape.rank() == 1) b.shape = b.shape.inserted(1, 1);
  const Shape a_batch = a.shape.until(-2), b_batch = b.shape.until(-2);
  const Dim batch = broadcast_shape(a_batch, b_batch).elements();
  if (b_batch.elements() == 1) {
    a.shape = {1, batch * a.shape[-2], a.shape[-1]};
    b.shape = Shape{1} + b.shape.from(-2);
  } else if (a_batch.elements() == batch && b_batch.elements() == batch) {
    a.shape = Shape{batch} + a.shape.from(-2);
    b.shape = Shape{batch} + b.shape.from(-2);
  }
  return add({.op = "MatMul", .operands = {a, b}}, std::move(result), a.dtype);
}

}  // namespace mxviz::diff

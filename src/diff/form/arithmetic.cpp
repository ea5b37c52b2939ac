// Terms that compute.
#include <algorithm>
#include <cmath>
#include <utility>

#include "diff/form/builder.h"

namespace mxviz::diff {
namespace {

constexpr double kTinyEpsilon = 1e-8;  // lost in float32's rounding beside any ordinary sum of squares

bool is_real(const Operand& x) { return x.dtype && is_float(*x.dtype); }

// Every value of `from` is one of `to`.
bool holds(DType to, DType from) {
  if (to == from || from == DType::boolean) return true;
  if (size_of(to) <= size_of(from) || to == DType::bfloat16) return false;
  return is_float(to) || (!is_float(from) && (is_signed(to) || !is_signed(from)));
}

bool only_scales(const Affine& map) { return map.is_uniform() && !map.shifts(); }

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

Shape with_ones_at(Shape shape, const Ints& axes) {
  for (const int64_t axis : axes) shape[axis] = 1;
  return shape;
}

// Two operands as a broadcasting operator sees them.
Operands side_by_side(const Operand& a, const Operand& b, const Shape& result) {
  const auto repeats = [&](const Operand& x, int64_t axis) { return -axis > x.shape.rank() || x.shape[axis] == 1; };
  std::vector<int> kinds;
  for (int64_t axis = -result.rank(); axis < 0; ++axis)
    kinds.push_back(repeats(a, axis) ? 1 : repeats(b, axis) ? 2 : 0);
  const Grouped groups = grouped(result, kinds);
  Operands seen = {a.seen_as(groups.sizes), b.seen_as(groups.sizes)};
  for (size_t i = 0; i < groups.kinds.size(); ++i) {
    if (groups.kinds[i] != 0) seen[groups.kinds[i] - 1].shape[static_cast<int64_t>(i)] = 1;
  }
  return seen;
}

// `reduced` is `op` of `x` over the very axes along which it is broadcast against it.
bool is_reduction_of(const Term& reduced, std::string_view op, const Operands& seen) {
  return reduced.op == op && reduced.understood && reduced.operands[0].same_tensor(seen[0]) &&
         reduced.operands[0].shape == seen[0].shape &&
         with_ones_at(seen[0].shape, *find_value<Ints>(reduced.attributes, "axes")) == seen[1].shape;
}

// x op constant, or with `reversed` constant op x. `value` is none when the weights are absent.
std::optional<Affine> map_of(const std::string& op, const Operand& x, const Operand& constant,
                             const std::optional<Array>& value, bool reversed) {
  const bool filled = value && value->size() == 1;
  auto map = Affine::along(filled ? Shape::scalar() : constant.shape, x.shape, constant.dtype.value_or(*x.dtype));
  if (!map) return std::nullopt;
  PerChannel values = value ? spread(*value, constant.shape, x.shape) : PerChannel();
  for (double& each : values) {
    if (op == "Div") each = 1 / each;
    if (op == "Sub" && !reversed) each = -each;
    if (!std::isfinite(each)) return std::nullopt;
  }
  (op == "Mul" || op == "Div" ? map->scale : map->shift) = std::move(values);
  if (op == "Sub" && reversed) map->scale = {-1};
  return map;
}

// Greater and Equal of the same two operands.
bool compare_alike(const Builder& terms, const Operand& order, const Operand& equality) {
  if (!terms.is(order, "Greater") || !terms.is(equality, "Equal")) return false;
  const Operands &ordered = terms[order].operands, &equated = terms[equality].operands;
  const auto same = [&](size_t i, size_t j) {
    return ordered[i].same_tensor(equated[j]) && ordered[i].shape == equated[j].shape;
  };
  return (same(0, 0) && same(1, 1)) || (same(0, 1) && same(1, 0));
}

// The one element that a constant is filled with.
Operand as_scalar(Builder& terms, const Operand& filled) {
  const Array& all = terms[filled].value.value();
  const auto first = all.bytes().first(size_of(all.dtype()));
  Operand one =
      terms.constant(Array(all.dtype(), {}, Array::Bytes(first.begin(), first.end())), Shape::scalar(), all.dtype());
  one.source = filled.source;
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
  // Transposes sink below elementwise operators, where they can cancel. An Exp may yet turn out to be a Softmax.
  if (is(x, "Transpose") && op != "Exp" && x.dtype == (*this)[x].operands[0].dtype) {
    return rebuilt(x, unary(std::move(op), (*this)[x].operands[0], std::move(attributes), dtype));
  }
  if (op == "Sqrt") return square_root(x);
  if (op == "Log" && is(x, "Softmax")) {
    Term term = successor(x, "LogSoftmax");
    term.attributes = (*this)[x].attributes;
    term.operands = (*this)[x].operands;
    return add(std::move(term), x.shape, x.dtype);
  }
  return add({.op = std::move(op), .attributes = std::move(attributes), .operands = {flat(x)}}, x.shape,
             dtype ? dtype : x.dtype);
}

Operand Builder::square_root(const Operand& x) {
  const Term& before = (*this)[x];
  const bool padded =
      is(x, kAffine) && before.affine.is_uniform() && !before.affine.scales() && before.affine.shift[0] > 0;
  const double epsilon = padded ? before.affine.shift[0] : 0;
  Term term = padded ? successor(x, "Sqrt") : Term{.op = "Sqrt"};
  term.attributes = {{"epsilon", epsilon > kTinyEpsilon ? epsilon : 0.0}};
  term.guard = epsilon > kTinyEpsilon ? 0 : epsilon;
  term.operands = {padded ? before.operands[0] : flat(x)};
  return add(std::move(term), x.shape, x.dtype);
}

Operand Builder::cast(const Operand& x, DType to) {
  const Term& before = (*this)[x];
  const MaybeDType precision = x.index == 0 && is_real(x) && before.dtype ? before.dtype : x.dtype;
  if (x.dtype == to || (is_real(x) && is_float(to) && holds(to, *precision))) {
    Operand same = x;
    same.dtype = to;
    return same;
  }
  if (is(x, "Cast") && before.operands[0].dtype && holds(before.dtype.value(), *before.operands[0].dtype)) {
    return cast(before.operands[0], to).seen_as(x.shape);
  }
  return unary("Cast", x, {}, to);
}

Operand Builder::clip(const Operand& x, double low, double high) {
  if (!(low <= high)) throw Fault("attribute", "bounds in the wrong order");
  const Term& before = (*this)[x];
  const Range range = x.index == 0 ? before.range : Range{};
  if (low <= range.low && high >= range.high) return x;
  if (is(x, "Transpose")) return rebuilt(x, clip(before.operands[0], low, high));
  Term term{.op = "Clip", .operands = {flat(x)}};
  if (is(x, "Clip")) {
    term = successor(x, "Clip");
    term.operands = before.operands;
    const double first_low = *find_value<double>(before.attributes, "min");
    const double first_high = *find_value<double>(before.attributes, "max");
    std::tie(low, high) = std::pair(std::clamp(first_low, low, high), std::clamp(first_high, low, high));
  }
  const Range input = term.operands[0].index == 0 ? (*this)[term.operands[0]].range : Range{};
  term.attributes = {{"min", low <= input.low ? -kInfinity : low}, {"max", high >= input.high ? kInfinity : high}};
  return add(std::move(term), x.shape, x.dtype);
}

Operand Builder::affine(const Operand& x, Affine map) {
  const bool stored = map.channels > 1;
  map = std::move(map).tidied();
  if (map.is_identity() && !(stored && keep_neutral_)) return x;
  const Term& before = (*this)[x];
  if (is(x, "Transpose") && !is(before.operands[0], "Transpose")) {
    if (auto moved = before_transpose(map, before)) return rebuilt(x, affine(before.operands[0], std::move(*moved)));
  }
  // A product's factor goes to its first operand, wherever it was written.
  if (is(x, "MatMul") && only_scales(map) && !is(before.operands[0], "MatMul") &&
      !(*this)[before.operands[0]].is_leaf() &&
      !(is(before.operands[0], "Transpose") && is((*this)[before.operands[0]].operands[0], "MatMul"))) {
    return rebuilt(x, affine(before.operands[0], std::move(map)));
  }
  return add({.op = std::string(kAffine), .operands = {flat(x)}, .affine = map, .stages = {{step, map}}}, x.shape,
             x.dtype);
}

// Moves the Affine term `factor` to `x`.
Operand Builder::scaled_by(const Operand& x, const Term& factor) {
  const NodeId present = std::exchange(step, factor.steps[0]);
  Operand result = affine(x, factor.affine);
  step = present;
  return result;
}

std::optional<Operand> Builder::with_constant(const std::string& op, const Operand& x, const Operand& constant,
                                              bool reversed) {
  const auto number = scalar(constant);
  if (number && !std::isnan(*number) && std::abs(*number) != std::pow(2, 63)) {
    if (op == "Max") return clip(x, *number, kInfinity);
    if (op == "Min") return clip(x, -kInfinity, *number);
  }
  if (!is_real(x)) return std::nullopt;
  if (op == "Pow" && !reversed) {
    if (number == 1) return x;
    if (number == 2) return binary("Mul", x, x);
    if (number == 0.5) return unary("Sqrt", x);
  }
  if (op != "Add" && op != "Sub" && op != "Mul" && (op != "Div" || reversed)) return std::nullopt;

  auto map = map_of(op, x, constant, (*this)[constant].value, reversed);
  return map ? std::optional(affine(x, std::move(*map))) : std::nullopt;
}

std::optional<Operand> Builder::recognise_softmax(const Operands& seen, const Shape& result) {
  const Term& sum = (*this)[seen[1]];
  if (!is(seen[0], "Exp") || !is_reduction_of(sum, "ReduceSum", seen)) return std::nullopt;
  Term term = successor(seen[0], "Softmax");
  term.steps.insert(term.steps.end() - 1, sum.steps.begin(), sum.steps.end());
  term.attributes = sum.attributes;
  term.operands = {(*this)[seen[0]].operands[0].seen_as(seen[0].shape)};
  if (const Term& shifted = (*this)[term.operands[0]]; is(term.operands[0], "Sub")) {
    const Term& largest = (*this)[shifted.operands[1]];
    if (is_reduction_of(largest, "ReduceMax", shifted.operands) && shifted.operands[0].shape == seen[0].shape &&
        largest.attributes == sum.attributes) {
      term.steps.insert(term.steps.begin(), {largest.steps[0], shifted.steps[0]});
      term.operands = {shifted.operands[0]};
    }
  }
  if (is(term.operands[0], "Transpose")) {
    return softmax("Softmax", term.operands[0], *find_value<Ints>(sum.attributes, "axes")).seen_as(result);
  }
  return add(std::move(term), result, seen[0].dtype);
}

std::optional<Operand> Builder::recognise(const std::string& op, const Operand& a, const Operand& b,
                                          const Operands& seen) {
  if (op == "Div") return recognise_softmax(seen, broadcast_shape(a.shape, b.shape));
  for (const auto& [x, y] : {std::pair(a, b), std::pair(b, a)}) {
    const Term& second = (*this)[y];
    const auto inside = [&](size_t operand) { return second.operands[operand].seen_as(y.shape); };
    const bool scaled = is(y, kAffine) && only_scales(second.affine);
    if (op == "Add" && scaled && second.affine.scale[0] == -1) return binary("Sub", x, inside(0));
    if (op != "Mul") continue;
    if (is(y, "Div") && scalar(second.operands[0]) == 1 && second.operands[1].shape.elements() == y.shape.elements()) {
      return binary("Div", x, inside(1));
    }
    // GELU is written with its half on either factor, or on the product.
    const auto is_gate = [&](const Operand& z) {
      return is(z, kAffine) && (is((*this)[z].operands[0], "Erf") || is((*this)[z].operands[0], "Tanh"));
    };
    if (scaled && !is_gate(y) && (is_gate(x) || is_gate(inside(0))) && !is(inside(0), "Mul")) {
      const Operand product = add({.op = op, .operands = side_by_side(x, inside(0), broadcast_shape(x.shape, y.shape))},
                                  broadcast_shape(x.shape, y.shape), x.dtype);
      return scaled_by(product, second);
    }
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
  Operands seen = side_by_side(a, b, result);
  if (is(a, "Transpose") && is(b, "Transpose") && a.shape == b.shape &&
      (*this)[a].attributes == (*this)[b].attributes) {
    Operand first = (*this)[a].operands[0], second = (*this)[b].operands[0];
    first.dtype = a.dtype, second.dtype = b.dtype;
    if (first.shape == second.shape && !is(first, "Transpose"))
      return rebuilt(a, binary(std::move(op), first, second, dtype));
  }
  if (op == "Or" && a.shape == b.shape) {
    for (const auto& [order, equality] : {std::pair(&a, &b), std::pair(&b, &a)}) {
      if (!compare_alike(*this, *order, *equality)) continue;
      return add({.op = "GreaterOrEqual", .operands = (*this)[*order].operands}, result, a.dtype);
    }
  }
  if (is_real(a)) {
    if (auto known = recognise(op, a, b, seen)) return known->seen_as(result);
  }
  return add({.op = std::move(op), .operands = std::move(seen)}, result, dtype ? dtype : a.dtype);
}

Operand Builder::reduce(std::string op, const Operand& x, const Ints& axes) {
  const Shape result = with_ones_at(x.shape, axes);
  if (result == x.shape) return x;
  return add(over_axes(std::move(op), x, axes), result, x.dtype);
}

Operand Builder::softmax(std::string op, const Operand& x, const Ints& axes) {
  Term term = over_axes(op, x, axes);
  const Ints& seen_axes = *find_value<Ints>(term.attributes, "axes");
  if (const auto before = seen_axes.size() == 1 ? untransposed(term.operands[0], seen_axes[0]) : std::nullopt) {
    return transposed_again(x, softmax(std::move(op), before->input, {before->axis}), before->axes).seen_as(x.shape);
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

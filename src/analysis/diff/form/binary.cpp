// Terms that compute from two operands.
#include <cmath>
#include <utility>

#include "analysis/diff/form/builder.h"
#include "analysis/diff/form/view.h"

namespace mxviz::diff {
namespace {

// c / x is the only one of the eight cases that is no Affine map.
bool is_affine_operation(const std::string& op, bool constant_is_first) {
  if (op == "Div") return !constant_is_first;
  return op == "Add" || op == "Sub" || op == "Mul";
}

// x / 4 has scale 0.25, and 3 - x has scale -1 and shift 3. False if that gives a number that is not finite.
bool set_operation(Affine& map, const std::string& op, PerChannel numbers, bool constant_is_first) {
  const bool divides = op == "Div";
  const bool subtracts_constant = op == "Sub" && !constant_is_first;
  for (double& number : numbers) {
    if (divides) number = 1 / number;
    if (subtracts_constant) number = -number;
    if (!std::isfinite(number)) return false;
  }

  if (op == "Mul" || divides) {
    map.scale = std::move(numbers);
  } else {
    map.shift = std::move(numbers);
  }
  if (op == "Sub" && constant_is_first) map.scale = {-1};
  return true;
}

// Empty unless the constant is repeated along an axis in the middle, as 2×1×2 is in 2×2×2. A map's channels miss that.
std::string describe_repeats(const Operand& constant, const Operand& x) {
  const Shape view = broadcast_views(x, constant)[1].shape;
  for (int64_t axis = 1; axis + 1 < view.rank(); ++axis) {
    if (view[axis] == 1) return view.str();
  }
  return "";
}

// The map for `x op constant` or `constant op x`.
// None if it would have too many channels, or a number that is not finite.
std::optional<Affine> map_for_constant(const Builder& terms, const std::string& op, const Operand& x,
                                       const Operand& constant, bool constant_is_first) {
  const std::optional<Array>& value = terms[constant].value;
  const bool is_one_number = value && value->size() == 1;
  const DType dtype = constant.dtype.value_or(*x.dtype);
  std::optional<Affine> map = Affine::along(is_one_number ? Shape::scalar() : constant.shape, x.shape, dtype);
  if (!map) return std::nullopt;

  PerChannel numbers;
  if (value) {
    terms.number_budget.spend(map->channels);
    numbers = by_channel(*value, constant.shape, x.shape);
  } else {
    const std::string operation = op + (constant_is_first ? " from " : " by ");
    map->recipe = recipe_of(operation + text_of(terms[constant].recipe) + describe_repeats(constant, x));
  }

  const bool are_finite = set_operation(*map, op, std::move(numbers), constant_is_first);
  if (!are_finite) return std::nullopt;
  return map;
}

std::optional<Operand> simple_power(Builder& terms, const Operand& x, std::optional<double> exponent) {
  if (exponent == 1) return x;
  if (exponent == 2) return terms.binary("Mul", x, x);
  if (exponent == 0.5) return terms.unary("Sqrt", x);
  return std::nullopt;
}

// x > [0, 0, 0] is x > 0. Not if the constant is what gives the result its size.
void shrink_if_one_number(Builder& terms, Operand& operand, const Operand& partner, const Shape& result) {
  if (!terms.scalar(operand) || partner.shape.elements() != result.elements()) return;

  const TensorRef graph_tensor = operand.graph_tensor;
  operand = terms.first_element(operand);
  operand.graph_tensor = graph_tensor;
}

}  // namespace

// Max(x, 0) is a Clip, Pow(x, 2) is x * x, and x + 1 is an Affine map.
std::optional<Operand> Builder::with_constant(const std::string& op, const Operand& x, const Operand& constant,
                                              bool constant_is_first) {
  const std::optional<double> number = scalar(constant);
  if (number && !std::isnan(*number)) {
    if (op == "Max") return clip(x, *number, kInfinity);
    if (op == "Min") return clip(x, -kInfinity, *number);
  }
  if (!x.is_real()) return std::nullopt;

  if (op == "Pow" && !constant_is_first) return simple_power(*this, x, number);
  if (!is_affine_operation(op, constant_is_first)) return std::nullopt;

  std::optional<Affine> map = map_for_constant(*this, op, x, constant, constant_is_first);
  if (!map) return std::nullopt;
  return affine(x, std::move(*map));
}

// A Transpose sinks past a binary operator if the other operand then needs no Transpose.
//   Transpose(x) + Transpose(y)    becomes    Transpose(x + y)
//   Transpose(x) + y               stays, unless y is a vector or a scalar
std::optional<Operand> Builder::before_transpose(const std::string& op, const Operands& views, MaybeDType dtype) {
  const Shape whole = broadcast_shape(views[0].shape, views[1].shape);
  for (const size_t place : {0, 1}) {
    if (views[place].shape != whole) continue;
    const std::optional<Untransposed> before = untransposed(views[place]);
    if (!before) continue;

    const Operand partner = transposed_back(views[1 - place], *before);
    if (is(partner, "Transpose")) continue;

    const Operand& first = place == 0 ? before->input : partner;
    const Operand& second = place == 0 ? partner : before->input;
    return with_first_operand(views[place], binary(op, first, second, dtype));
  }
  return std::nullopt;
}

Operand Builder::binary(std::string op, Operand a, Operand b, MaybeDType dtype) {
  const Shape result = broadcast_shape(a.shape, b.shape);

  const bool constant_is_first = is(a, kConstant);
  const bool has_one_constant = constant_is_first != is(b, kConstant);
  const Operand& data = constant_is_first ? b : a;
  if (has_one_constant && data.shape.elements() == result.elements()) {
    const Operand& constant = constant_is_first ? a : b;
    if (auto simpler = with_constant(op, data.seen_as(result), constant, constant_is_first)) return *simpler;
  }

  // a < b is b > a.
  if (op == "Less" || op == "LessOrEqual") {
    op = op == "Less" ? "Greater" : "GreaterOrEqual";
    std::swap(a, b);
  }
  shrink_if_one_number(*this, a, b, result);
  shrink_if_one_number(*this, b, a, result);

  Operands views = broadcast_views(a, b);
  if (const auto sunk = before_transpose(op, views, dtype)) return sunk->seen_as(result);
  if (const auto idiom = as_idiom(op, a, b, views)) return idiom->seen_as(result);
  return add({.op = std::move(op), .operands = std::move(views)}, result, dtype ? dtype : a.dtype);
}

Operand Builder::matmul(Operand a, Operand b, Shape result) {
  // A vector is a row on the left, and a column on the right.
  if (a.shape.rank() == 1) a.shape = a.shape.inserted(0, 1);
  if (b.shape.rank() == 1) b.shape = b.shape.inserted(1, 1);

  const Shape a_batch = a.shape.until(-2);
  const Shape b_batch = b.shape.until(-2);
  const Dim batch = broadcast_shape(a_batch, b_batch).elements();
  if (b_batch.elements() == 1) {
    // 2×3×4 times 4×5 is seen as 1×6×4 times 1×4×5.
    a.shape = {1, batch * a.shape[-2], a.shape[-1]};
    b.shape = Shape{1} + b.shape.from(-2);
  } else if (a_batch.elements() == batch && b_batch.elements() == batch) {
    // 2×3×4×5 times 2×3×5×7 is seen as 6×4×5 times 6×5×7.
    a.shape = Shape{batch} + a.shape.from(-2);
    b.shape = Shape{batch} + b.shape.from(-2);
  }
  return add({.op = "MatMul", .operands = {a, b}}, std::move(result), a.dtype);
}

}  // namespace mxviz::diff

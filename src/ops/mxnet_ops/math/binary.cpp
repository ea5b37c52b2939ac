// Functions of two elements. Each comes in several forms: of equal shapes, broadcasting, and with a scalar.
#include <limits>
#include <numbers>

#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/math/typing.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/caveats.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/functions.h"
#include "ops/mxnet_ops/shared/idioms.h"

namespace mxviz::mxnet_ops::math {
namespace {

struct BinaryFunction {
  std::string_view sign;  // "×", or a name where there is no sign
  Expr (*formula)(const Expr&, const Expr&) = nullptr;
  Works works = Works::on_numbers;

  Expr operator()(const Expr& a, const Expr& b) const {
    if (formula == nullptr) Emitter::block(fmt::format("ONNX has no operator for {}", sign));
    const Expr left = a.ready(works);
    return formula(left, b.ready(works));
  }
  bool is_named() const { return sign.front() >= 'a' && sign.front() <= 'z'; }
};

enum class Pairing : uint8_t { equal_shapes, broadcast };

class Binary : public MxnetOperator {
 public:
  Binary(AttrReader& attrs, BinaryFunction function, Pairing pairing, Typing typing, std::string_view inputs)
      : function_(function),
        pairing_(pairing),
        types_{.typing = typing, .mxnet2 = is_from_mxnet2(attrs)},
        inputs_(inputs) {
    attrs.ignore_rest();
  }

  Ports ports() const override { return {.inputs = data_inputs(inputs_)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    if (pairing_ == Pairing::equal_shapes) {
      ctx.all_same_shape();
    } else {
      ctx.unify(Out(), ctx.broadcast(ctx.shape(In(0)), ctx.shape(In(1))));
    }
  }
  void infer_types(ShapeContext& ctx) const override { types_.infer(ctx); }

  void lower(Emitter& out) const override {
    const DType dtype = types_.working_type(out);
    const Expr left = Expr::input(out, 0).cast(dtype);
    out.set_output(function_(left, Expr::input(out, 1).cast(dtype)).cast(output_dtype(out)));
  }

 private:
  BinaryFunction function_;
  Pairing pairing_;
  TypeRule types_;
  std::string_view inputs_;
};

enum class ScalarSide : uint8_t { right, left };

class WithScalar : public MxnetOperator {
 public:
  WithScalar(AttrReader& attrs, BinaryFunction function, ScalarSide side, Typing typing)
      : function_(function),
        side_(side),
        scalar_(attrs.value_or<double>("scalar", 1)),
        types_{
            .typing = typing, .mxnet2 = is_from_mxnet2(attrs), .whole_scalar = attrs.value_or<bool>("is_int", true)} {}

  void infer_shapes(ShapeContext& ctx) const override { ctx.all_same_shape(); }
  void infer_types(ShapeContext& ctx) const override { types_.infer(ctx); }

  void lower(Emitter& out) const override {
    const Expr data = Expr::input(out).cast(types_.working_type(out));
    const Expr scalar = data.constant(scalar_);
    out.set_output(
        (side_ == ScalarSide::right ? function_(data, scalar) : function_(scalar, data)).cast(output_dtype(out)));
  }

  std::string detail() const override {
    const std::string number = shortest_text(scalar_);
    const bool on_right = side_ == ScalarSide::right;
    if (function_.is_named()) {
      return on_right ? fmt::format("{}(x, {})", function_.sign, number)
                      : fmt::format("{}({}, x)", function_.sign, number);
    }
    return on_right ? fmt::format("{} {}", function_.sign, number) : fmt::format("{} {} x", number, function_.sign);
  }

 private:
  BinaryFunction function_;
  ScalarSide side_;
  double scalar_;
  TypeRule types_;
};

// MXNet's remainders are 0 for a divisor of 0.
Expr truncated_remainder(const Expr& a, const Expr& b) {
  note_integers_rounded_by_mxnet(a);
  const Expr by_zero = equal(b, 0);
  return where(by_zero, 0, a.apply("Mod", {where(by_zero, 1, b)}, {{"fmod", 1}}));
}

Expr floored_remainder(const Expr& a, const Expr& b) {
  note_integers_rounded_by_mxnet(a);
  if (!is_float(a.dtype())) return a.apply("Mod", {where(equal(b, 0), 1, b)});
  const Expr rest = truncated_remainder(a, b);
  return where(rest * b.apply("Sign") < 0, rest + b, rest);
}

Expr floored_quotient(const Expr& a, const Expr& b) {
  return is_float(a.dtype()) ? (a / b).apply("Floor") : (a - floored_remainder(a, b)) / b;
}

Expr angle(const Expr& y, const Expr& x) {
  const Expr turn = where(y < 0, -std::numbers::pi, y.constant(std::numbers::pi));
  const Expr on_diagonal = equal(magnitude(y), magnitude(x));  // two infinities have no quotient
  const Expr slope = emit_layer(y.out(), "Atan", {where(on_diagonal, y.apply("Sign") * x.apply("Sign"), y / x)});
  return where(equal(x, 0), y.apply("Sign") * (std::numbers::pi / 2), where(x < 0, slope + turn, slope));
}

// The squares of the sides could overflow or vanish, but not the square of their ratio.
Expr hypotenuse(const Expr& a, const Expr& b) {
  constexpr double kInfinite = std::numeric_limits<double>::infinity();
  const Expr first = magnitude(a);
  const Expr second = magnitude(b);
  const Expr first_is_longer = first > second;  // Max and Min may drop a NaN
  const Expr longer = where(first_is_longer, first, second);
  const Expr ratio = where(equal(first, second), 1, where(first_is_longer, second, first) / longer);
  const Expr is_endless = either(equal(first, kInfinite), equal(second, kInfinite));  // even beside NaN
  return where(is_endless, kInfinite, longer * root(ratio * ratio + 1));
}

// MXNet takes NaN to have the other sign than any number. OpenVINO's GreaterOrEqual would be true of it.
Expr with_sign_of(const Expr& a, const Expr& b) {
  return where(either(both(0 <= a, 0 <= b), both(a < 0, b < 0)), a, -a);
}

Expr log_of_sum(const Expr& a, const Expr& b) {
  return larger(a, b) + softplus(-where(equal(a, b), 0, magnitude(a - b)));
}

template <Expr (*Logic)(const Expr&, const Expr&)>
Expr on_truths(const Expr& a, const Expr& b) {
  const Expr left = a.truth();
  return Logic(left, b.truth());
}

template <Expr (*Choose)(const Operand&, const Operand&)>
Expr skipping_nan(const Expr& a, const Expr& b) {
  return is_float(a.dtype()) ? where(is_nan(a), b, where(is_nan(b), a, Choose(a, b))) : Choose(a, b);
}

template <Expr (*Formula)(const Operand&, const Operand&)>
Expr plainly(const Expr& a, const Expr& b) {
  return Formula(a, b);
}

// The names of one function's forms. A form that MXNet lacks is left out.
struct ClassicForms {
  std::string_view equal_shapes, broadcast, scalar, scalar_first;
};
struct NumpyForms {
  std::string_view broadcast, scalar, scalar_first;
  Typing typing = Typing::promoted, scalar_typing = Typing::with_scalar;
  std::string_view inputs = "lhs rhs";
};
struct BinaryRow {
  BinaryFunction function;
  ClassicForms classic;
  NumpyForms numpy;
};

std::vector<BinaryRow> basic_rows() {
  return {
      {{"+", plainly<operator+ >},
       {"elemwise_add _Plus _add _plus _sparse_elemwise_add",
        "broadcast_add broadcast_plus _sparse_broadcast_add _sparse_broadcast_plus", "_plus_scalar _PlusScalar"},
       {"_npi_add", "_npi_add_scalar"}},
      {{"+", plainly<operator+ >}, {.equal_shapes = "_grad_add", .scalar = "_scatter_plus_scalar"}},
      {{"−", plainly<operator- >},
       {"elemwise_sub _Minus _minus _sub _sparse_elemwise_sub",
        "broadcast_sub broadcast_minus _sparse_broadcast_sub _sparse_broadcast_minus", "_minus_scalar _MinusScalar",
        "_rminus_scalar _RMinusScalar"},
       {"_npi_subtract", "_npi_subtract_scalar", "_npi_rsubtract_scalar"}},
      {{"−", plainly<operator- >}, {.scalar = "_scatter_minus_scalar"}},
      {{"×", plainly<operator*>},
       {"elemwise_mul _Mul _mul _sparse_elemwise_mul", "broadcast_mul _sparse_broadcast_mul", "_mul_scalar _MulScalar"},
       {"_npi_multiply", "_npi_multiply_scalar"}},
      {{"÷", plainly<operator/ >},
       {"elemwise_div _Div _div _sparse_elemwise_div", "broadcast_div _sparse_broadcast_div", "_div_scalar _DivScalar",
        "_rdiv_scalar _RDivScalar"},
       {"_npi_true_divide", "_npi_true_divide_scalar", "_npi_rtrue_divide_scalar", Typing::quotient, Typing::quotient}},
      {{"÷", plainly<operator/ >}, {.equal_shapes = "_scatter_elemwise_div"}},
      {{"//", floored_quotient}, {}, {"_npi_floor_divide", "_npi_floor_divide_scalar", "_npi_rfloor_divide_scalar"}},
      {{"%", floored_remainder},
       {"_mod _Mod", "broadcast_mod", "_mod_scalar _ModScalar", "_rmod_scalar _RModScalar"},
       {"_npi_mod", "_npi_mod_scalar", "_npi_rmod_scalar"}},
      {{"fmod", truncated_remainder}, {}, {"_npi_fmod", "_npi_fmod_scalar", "_npi_rfmod_scalar", Typing::same}},
      {{"^", plainly<power>, Works::on_floats},
       {"_power _Power", "broadcast_power", "_power_scalar _PowerScalar", "_rpower_scalar _RPowerScalar"},
       {"_npi_power", "_npi_power_scalar", "_npi_rpower_scalar"}},
      {{"max", plainly<larger>},
       {"_maximum _Maximum", "broadcast_maximum _npi_maximum", "_maximum_scalar _MaximumScalar _npi_maximum_scalar"}},
      {{"min", plainly<smaller>},
       {"_minimum _Minimum", "broadcast_minimum _npi_minimum", "_minimum_scalar _MinimumScalar _npi_minimum_scalar"}},
  };
}

std::vector<BinaryRow> rarer_rows() {
  return {
      {{"fmax", skipping_nan<larger>}, {}, {"_npi_fmax", "_npi_fmax_scalar", "", Typing::same}},
      {{"fmin", skipping_nan<smaller>}, {}, {"_npi_fmin", "_npi_fmin_scalar", "", Typing::same}},
      {{"hypot", hypotenuse, Works::in_steps},
       {"_hypot _Hypot", "broadcast_hypot", "_hypot_scalar _HypotScalar _npi_hypot_scalar"},
       {.broadcast = "_npi_hypot", .typing = Typing::same_float, .inputs = "x1 x2"}},
      {{"arctan2", angle, Works::in_steps},
       {},
       {"_npi_arctan2", "_npi_arctan2_scalar", "_npi_rarctan2_scalar", Typing::promoted_float, Typing::with_scalar,
        "x1 x2"}},
      {{"logaddexp", log_of_sum, Works::in_steps},
       {},
       {"_npi_logaddexp", "_npi_logaddexp_scalar", "", Typing::promoted_float, Typing::with_scalar, "x1 x2"}},
      {{"copysign", with_sign_of},
       {},
       {"_npi_copysign", "_npi_copysign_scalar", "_npi_rcopysign_scalar", Typing::same}},
      {{"ldexp", [](const Expr& a, const Expr& b) { return a * power(2, b); }, Works::in_steps},
       {},
       {"_npi_ldexp", "_npi_ldexp_scalar", "_npi_rldexp_scalar", Typing::same}},
  };
}

std::vector<BinaryRow> comparison_rows() {
  const auto testing = [](std::string_view broadcast, std::string_view scalar) {
    return NumpyForms{broadcast, scalar, "", Typing::comparison, Typing::test};
  };
  return {
      {{"=", plainly<equal>},
       {"_equal _Equal", "broadcast_equal", "_equal_scalar _EqualScalar"},
       testing("_npi_equal", "_npi_equal_scalar")},
      {{"≠", [](const Expr& a, const Expr& b) { return !equal(a, b); }},
       {"_not_equal _Not_Equal", "broadcast_not_equal", "_not_equal_scalar _NotEqualScalar"},
       testing("_npi_not_equal", "_npi_not_equal_scalar")},
      {{">", [](const Expr& a, const Expr& b) { return a > b; }},
       {"_greater _Greater", "broadcast_greater _npx_broadcast_greater", "_greater_scalar _GreaterScalar"},
       testing("_npi_greater", "_npi_greater_scalar")},
      {{"≥", [](const Expr& a, const Expr& b) { return a >= b; }},
       {"_greater_equal _Greater_Equal", "broadcast_greater_equal", "_greater_equal_scalar _GreaterEqualScalar"},
       testing("_npi_greater_equal", "_npi_greater_equal_scalar")},
      {{"<", [](const Expr& a, const Expr& b) { return a < b; }},
       {"_lesser _Lesser", "broadcast_lesser", "_lesser_scalar _LesserScalar"},
       testing("_npi_less", "_npi_less_scalar")},
      {{"≤", [](const Expr& a, const Expr& b) { return a <= b; }},
       {"_lesser_equal _Lesser_Equal", "broadcast_lesser_equal", "_lesser_equal_scalar _LesserEqualScalar"},
       testing("_npi_less_equal", "_npi_less_equal_scalar")},
      {{"and", on_truths<both>},
       {"_logical_and _Logical_And", "broadcast_logical_and", "_logical_and_scalar _LogicalAndScalar"},
       testing("_npi_logical_and", "_npi_logical_and_scalar")},
      {{"or", on_truths<either>},
       {"_logical_or _Logical_Or", "broadcast_logical_or", "_logical_or_scalar _LogicalOrScalar"},
       testing("_npi_logical_or", "_npi_logical_or_scalar")},
      {{"xor", on_truths<differ>},
       {"_logical_xor _Logical_Xor", "broadcast_logical_xor", "_logical_xor_scalar _LogicalXorScalar"},
       testing("_npi_logical_xor", "_npi_logical_xor_scalar")},
  };
}

std::vector<BinaryRow> integer_rows() {
  const auto row = [](BinaryFunction function, std::string_view broadcast, std::string_view scalar,
                      std::string_view scalar_first = "", Typing typing = Typing::promoted_integer) {
    return BinaryRow{function, {}, {broadcast, scalar, scalar_first, typing, Typing::same_integer}};
  };
  return {
      row({"bitwise_and"}, "_npi_bitwise_and", "_npi_bitwise_and_scalar"),
      row({"bitwise_or"}, "_npi_bitwise_or", "_npi_bitwise_or_scalar"),
      row({"bitwise_xor"}, "_npi_bitwise_xor", "_npi_bitwise_xor_scalar"),
      row({"left_shift"}, "_npi_bitwise_left_shift", "_npi_bitwise_left_shift_scalar",
          "_npi_rbitwise_left_shift_scalar"),
      row({"right_shift"}, "_npi_bitwise_right_shift", "_npi_bitwise_right_shift_scalar",
          "_npi_rbitwise_right_shift_scalar"),
      row({"gcd"}, "_npi_gcd", "_npi_gcd_scalar", "", Typing::same_integer),
      row({"lcm"}, "_npi_lcm", "_npi_lcm_scalar", "", Typing::same_integer),
  };
}

void add_binary_row(Catalogue& catalogue, const BinaryRow& row) {
  const bool exports = row.function.formula != nullptr;
  const auto of_tensors = [&](std::string_view names, Pairing pairing, Typing typing, std::string_view inputs) {
    if (names.empty()) return;
    catalogue.add<Binary>(names, Family::arithmetic, row.function, pairing, typing, inputs).exports = exports;
  };
  const auto with_scalar = [&](std::string_view names, ScalarSide side, Typing typing) {
    if (!names.empty())
      catalogue.add<WithScalar>(names, Family::arithmetic, row.function, side, typing).exports = exports;
  };
  of_tensors(row.classic.equal_shapes, Pairing::equal_shapes, Typing::same, "lhs rhs");
  of_tensors(row.classic.broadcast, Pairing::broadcast, Typing::same, "lhs rhs");
  of_tensors(row.numpy.broadcast, Pairing::broadcast, row.numpy.typing, row.numpy.inputs);
  with_scalar(row.classic.scalar, ScalarSide::right, Typing::with_scalar);
  with_scalar(row.classic.scalar_first, ScalarSide::left, Typing::with_scalar);
  with_scalar(row.numpy.scalar, ScalarSide::right, row.numpy.scalar_typing);
  with_scalar(row.numpy.scalar_first, ScalarSide::left, row.numpy.scalar_typing);
}

class AddN : public MxnetOperator {
 public:
  explicit AddN(AttrReader& attrs) : count_(attrs.num_args()) {}

  Ports ports() const override { return {.inputs = numbered_inputs(count_)}; }
  void infer_shapes(ShapeContext& ctx) const override { ctx.all_same_shape(); }

  void lower(Emitter& out) const override {
    if (is_float(output_dtype(out))) {
      out.set_output(out.emit("Sum", out.inputs()));
      return;
    }
    Expr sum = Expr::input(out).ready(Works::on_numbers);
    for (size_t index = 1; index < count_; ++index) sum = sum + Expr::input(out, index).ready(Works::on_numbers);
    out.fit_output(sum);
  }

 private:
  size_t count_;
};

}  // namespace

void add_binary(Catalogue& catalogue) {
  for (const auto& rows : {basic_rows(), rarer_rows(), comparison_rows(), integer_rows()}) {
    for (const BinaryRow& row : rows) add_binary_row(catalogue, row);
  }
  catalogue.add<AddN>("add_n ElementWiseSum _npx_add_n _sparse_ElementWiseSum _sparse_add_n", Family::arithmetic);
}

}  // namespace mxviz::mxnet_ops::math

// Functions of one element that have no attributes.
#include <functional>
#include <numbers>

#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/math/typing.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/caveats.h"
#include "ops/mxnet_ops/shared/functions.h"
#include "ops/mxnet_ops/shared/idioms.h"

namespace mxviz::mxnet_ops::math {
namespace {

using UnaryFormula = std::function<Expr(const Expr&)>;

class Unary : public MxnetOperator {
 public:
  Unary(AttrReader& attrs, std::string_view input, Typing typing, UnaryFormula formula)
      : input_(input), types_{.typing = typing, .mxnet2 = is_from_mxnet2(attrs)}, formula_(std::move(formula)) {
    attrs.ignore_rest();
  }

  Ports ports() const override { return {.inputs = data_inputs(input_)}; }
  void infer_shapes(ShapeContext& ctx) const override { ctx.all_same_shape(); }
  void infer_types(ShapeContext& ctx) const override { types_.infer(ctx); }
  void lower(Emitter& out) const override { out.fit_output(formula_(Expr::input(out).cast(types_.working_type(out)))); }

 private:
  std::string_view input_;
  TypeRule types_;
  UnaryFormula formula_;
};

UnaryFormula on_numbers(const char* op) {
  return [op](const Expr& x) { return x.ready(Works::on_numbers).apply(op); };
}
UnaryFormula on_floats(const char* op) {
  return [op](const Expr& x) { return x.ready(Works::on_floats).apply(op); };
}
UnaryFormula on_float32(const char* op) {
  return [op](const Expr& x) { return emit_layer(x.out(), op, {x.ready(Works::on_floats)}); };
}
UnaryFormula in_steps(Expr (*formula)(const Expr&)) {
  return [formula](const Expr& x) { return formula(x.ready(Works::in_steps)); };
}
UnaryFormula rounding(Expr (*formula)(const Expr&)) {
  return [formula](const Expr& x) {
    note_integers_rounded_by_mxnet(x);
    return is_float(x.dtype()) ? formula(x) : x;
  };
}
UnaryFormula times(double factor) {
  return [factor](const Expr& x) { return x.ready(Works::on_floats) * factor; };
}
UnaryFormula log_over(double log_of_base) {
  return [log_of_base](const Expr& x) { return logarithm(x.ready(Works::on_floats)) / log_of_base; };
}
UnaryFormula infinity_test(bool negative, bool positive) {
  return [=](const Expr& x) {
    return x.ready(Works::in_steps).apply("IsInf", {}, {{"detect_negative", negative}, {"detect_positive", positive}});
  };
}

Expr sign_of(const Expr& x) {
  const Expr sign = x.ready(Works::on_numbers).apply("Sign");
  return is_float(x.dtype()) ? where(is_nan(x), 0, sign) : sign;
}
Expr absolute(const Expr& x) {
  note_integers_rounded_by_mxnet(x);
  return magnitude(x.ready(Works::on_numbers));
}
Expr squared(const Expr& x) {
  if (is_integer(x.dtype())) {
    x.out().caveat(Severity::note, "MXNet squares integers in float32, so the export differs for squares above 2^24");
  }
  const Expr number = x.ready(Works::on_numbers);
  return number * number;
}
Expr rectified(const Expr& x) { return is_float(x.dtype()) ? x.apply("Relu") : larger(x.ready(Works::on_numbers), 0); }
Expr soft_sign(const Expr& x) {
  return x.dtype() == DType::float64 ? x / (magnitude(x) + 1) : x.ready(Works::on_floats).apply("Softsign");
}
Expr reciprocal_root(const Expr& x) { return root(x.ready(Works::on_floats)).apply("Reciprocal"); }
Expr negated_truth(const Expr& x) { return !x.truth(); }
Expr inverted_bits(const Expr& x) { return x.dtype() == DType::boolean ? !x : -1 - x.ready(Works::on_numbers); }

struct UnaryRow {
  std::string_view classic, numpy;  // either may be empty
  UnaryFormula formula;
  Typing numpy_typing = Typing::real;
};

std::vector<UnaryRow> arithmetic_rows() {
  return {
      {"abs _sparse_abs", "_npi_absolute _npi_abs", absolute, Typing::same},
      {"negative _sparse_negative", "_npi_negative", on_numbers("Neg"), Typing::same},
      {"sign _sparse_sign", "_npi_sign", sign_of, Typing::same},
      {"_contrib_sign_ste _npx_sign_ste _sparse__contrib_sign_ste", "", sign_of},
      {"reciprocal", "_npi_reciprocal", on_floats("Reciprocal"), Typing::same},
      {"square _sparse_square", "_npi_square", squared, Typing::same},
      {"sqrt _sparse_sqrt", "_npi_sqrt", on_floats("Sqrt")},
      {"rsqrt _sparse_rsqrt", "", reciprocal_root},
      {"cbrt _sparse_cbrt", "_npi_cbrt", in_steps(cube_root)},
      {"rcbrt", "", in_steps([](const Expr& x) { return 1 / cube_root(x); })},

      {"ceil _sparse_ceil", "_npi_ceil", rounding([](const Expr& x) { return x.apply("Ceil"); })},
      {"floor _sparse_floor", "_npi_floor", rounding([](const Expr& x) { return x.apply("Floor"); })},
      {"trunc _sparse_trunc", "_npi_trunc", rounding(round_to_zero)},
      {"fix _sparse_fix", "_npi_fix", rounding(round_to_zero)},
      {"rint _sparse_rint", "_npi_rint", rounding(round_half_down)},
      {"round _sparse_round", "", rounding(round_half_away)},
      {"_contrib_round_ste _npx_round_ste _sparse__contrib_round_ste", "", rounding(round_half_away)},

      {"logical_not", "_npi_logical_not", negated_truth, Typing::test},
      {"", "_npi_bitwise_not", inverted_bits, Typing::same},
      {"", "_npi_isnan", in_steps(is_nan), Typing::test},
      {"", "_npi_isinf", infinity_test(true, true), Typing::test},
      {"", "_npi_isneginf", infinity_test(true, false), Typing::test},
      {"", "_npi_isposinf", infinity_test(false, true), Typing::test},
      {"", "_npi_isfinite", in_steps(is_finite), Typing::test},
  };
}

std::vector<UnaryRow> transcendental_rows() {
  return {
      {"exp _sparse_exp", "_npi_exp", on_floats("Exp")},
      {"expm1 _sparse_expm1", "_npi_expm1", in_steps(exp_minus_one)},
      {"log _sparse_log", "_npi_log", on_floats("Log")},
      {"log2 _sparse_log2", "_npi_log2", log_over(std::numbers::ln2)},
      {"log10 _sparse_log10", "_npi_log10", log_over(std::numbers::ln10)},
      {"log1p _sparse_log1p", "_npi_log1p", in_steps(log_one_plus)},

      {"sin _sparse_sin", "_npi_sin", on_floats("Sin")},
      {"cos _sparse_cos", "_npi_cos", on_floats("Cos")},
      {"tan _sparse_tan", "_npi_tan", on_float32("Tan")},
      {"arcsin _sparse_arcsin", "_npi_arcsin", on_float32("Asin")},
      {"arccos _sparse_arccos", "_npi_arccos", on_float32("Acos")},
      {"arctan _sparse_arctan", "_npi_arctan", on_float32("Atan")},
      {"sinh _sparse_sinh", "_npi_sinh", on_float32("Sinh")},
      {"cosh _sparse_cosh", "_npi_cosh", on_float32("Cosh")},
      {"arcsinh _sparse_arcsinh", "_npi_arcsinh", on_float32("Asinh")},
      {"arccosh _sparse_arccosh", "_npi_arccosh", on_float32("Acosh")},
      {"arctanh _sparse_arctanh", "_npi_arctanh", on_float32("Atanh")},
      {"degrees _sparse_degrees", "_npi_degrees", times(180 / std::numbers::pi)},
      {"radians _sparse_radians", "_npi_radians", times(std::numbers::pi / 180)},

      {"erf _npx_erf", "", on_float32("Erf")},
      {"erfinv _npx_erfinv", "", in_steps(inverse_erf)},
      {"gamma _npx_gamma _sparse_gamma", "", gamma_function},
      {"gammaln _npx_gammaln _sparse_gammaln", "", log_gamma},
      {"digamma _npx_digamma _sparse_digamma", "", digamma},
  };
}

std::vector<UnaryRow> activation_rows() {
  return {
      {"relu _sparse_relu", "", rectified},
      {"_npx_relu", "", rectified},
      {"sigmoid _sparse_sigmoid", "", on_floats("Sigmoid")},
      {"_npx_sigmoid", "", on_floats("Sigmoid")},
      {"tanh _sparse_tanh", "_npi_tanh", on_floats("Tanh")},
      {"softsign _npx_softsign", "", soft_sign},
      {"log_sigmoid _sparse_log_sigmoid", "", in_steps(log_sigmoid)},
      {"mish _sparse_mish", "", in_steps(mish)},
  };
}

void add_unary_rows(Catalogue& catalogue, Family family, const std::vector<UnaryRow>& rows) {
  const auto add = [&](std::string_view names, std::string_view input, Typing typing, const UnaryFormula& formula) {
    if (!names.empty()) catalogue.add<Unary>(names, family, input, typing, formula);
  };
  for (const UnaryRow& row : rows) {
    add(row.classic, "data", Typing::same, row.formula);
    add(row.numpy, "x", row.numpy_typing, row.formula);
  }
}

}  // namespace

void add_unary(Catalogue& catalogue) {
  add_unary_rows(catalogue, Family::arithmetic, arithmetic_rows());
  add_unary_rows(catalogue, Family::arithmetic, transcendental_rows());
  add_unary_rows(catalogue, Family::activation, activation_rows());
}

}  // namespace mxviz::mxnet_ops::math

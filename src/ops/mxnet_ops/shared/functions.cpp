#include "ops/mxnet_ops/shared/functions.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace mxviz::mxnet_ops {
namespace {

constexpr double kInfinite = std::numeric_limits<double>::infinity();
constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

// The asymptotic series below are right to 1e-12 for arguments above this; smaller ones are stepped up to it.
constexpr int kSeriesStart = 8;

Expr sine_of_pi_times(const Expr& x) { return (x * std::numbers::pi).apply("Sin"); }
Expr is_pole(const Expr& x) { return both(x <= 0, equal(x, x.apply("Floor"))); }

// Stirling's series, for x above 0.
Expr log_gamma_of_positive(const Expr& x) {
  constexpr std::array kSeries = {1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12};
  Expr steps = logarithm(x);
  for (int step = 1; step < kSeriesStart; ++step) steps = steps + logarithm(x + step);
  const Expr z = x + kSeriesStart;
  const Expr leading = (z - 0.5) * logarithm(z) - z + std::log(2 * std::numbers::pi) / 2;
  return where(equal(x, kInfinite), x, leading + polynomial(1 / (z * z), kSeries) / z - steps);
}

// Of |Γ(x)|, by reflection below 0.
Expr log_gamma_of_any(const Expr& x) {
  const Expr negative = x < 0;
  const Expr direct = log_gamma_of_positive(where(negative, 1 - x, x));
  return where(negative, logarithm(std::numbers::pi / magnitude(sine_of_pi_times(x))) - direct, direct);
}

Expr for_series(const Expr& x) {
  x.out().caveat(Severity::note, "ONNX has no gamma functions, so a series in float64 stands in, right to about 1e-11");
  return x.cast(DType::float64);
}

}  // namespace

Expr round_to_zero(const Expr& x) { return where(x < 0, x.apply("Ceil"), x.apply("Floor")); }

Expr round_half_away(const Expr& x) {
  const Expr size = magnitude(x);
  const Expr below = size.apply("Floor");
  return x.apply("Sign") * where(size - below < 0.5, below, size.apply("Ceil"));
}

Expr round_half_down(const Expr& x) {
  const Expr below = x.apply("Floor");
  const Expr above = x.apply("Ceil");
  return where(above - x < x - below, above, below);
}

Expr cube_root(const Expr& x) { return x.apply("Sign") * power(magnitude(x), 1.0 / 3); }

// Exp(x) - 1 would lose every digit near 0.
Expr exp_minus_one(const Expr& x) { return (x * 0.5).apply("Tanh") * (exponential(x) + 1); }

// Near 0, what the sum rounded away is put back.
Expr log_one_plus(const Expr& x) {
  const Expr sum = x + 1;
  return logarithm(sum) - where(magnitude(x) < 0.5, (sum - 1 - x) / sum, 0);
}

Expr softplus(const Expr& x) {
  if (x.dtype() != DType::float64) return x.apply("Softplus");
  return larger(x, 0) + log_one_plus(exponential(-magnitude(x)));
}

Expr log_sigmoid(const Expr& x) { return -softplus(-x); }

Expr mish(const Expr& x) { return x * softplus(x).apply("Tanh"); }

Expr is_finite(const Expr& x) { return magnitude(x) < kInfinite; }

// The polynomials of M. Giles, "Approximating the erfinv function" (2011).
Expr inverse_erf(const Expr& x) {
  constexpr std::array kCentre = {2.81022636e-08, 3.43273939e-07, -3.5233877e-06, -4.39150654e-06, 0.00021858087,
                                  -0.00125372503, -0.00417768164, 0.246640727,    1.50140941};
  constexpr std::array kTails = {-0.000200214257, 0.000100950558, 0.00134934322, -0.00367342844, 0.00573950773,
                                 -0.0076224613,   0.00943887047,  1.00167406,    2.83297682};
  x.out().caveat(Severity::note, "ONNX has no inverse of erf, so a polynomial stands in, of float32's precision");
  const Expr w = -logarithm((1 - x) * (1 + x));
  // The fit ends with float32's last value under 1. NaN must pass, which it does not with OpenVINO's Min or Greater.
  const Expr fitted = where(17 < w, 17, w);
  const Expr tails = polynomial(root(fitted) - 3, kTails);
  return x * where(equal(magnitude(x), 1), kInfinite, where(w < 5, polynomial(w - 2.5, kCentre), tails));
}

Expr log_gamma(const Expr& x) {
  const Expr wide = for_series(x);
  return where(is_pole(wide), kInfinite, log_gamma_of_any(wide));
}

Expr gamma_function(const Expr& x) {
  const Expr wide = for_series(x);
  const Expr sign = where(wide < 0, sine_of_pi_times(wide).apply("Sign"), 1);
  const Expr at_pole = where(equal(wide, 0), 1 / wide, kNotANumber);
  return where(is_pole(wide), at_pole, sign * exponential(log_gamma_of_any(wide)));
}

Expr digamma(const Expr& x) {
  constexpr std::array kSeries = {1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12, 0.0};
  const Expr wide = for_series(x);
  const Expr negative = wide < 0;
  const Expr positive = where(negative, 1 - wide, wide);
  const Expr z = positive + kSeriesStart;
  Expr sum = logarithm(z) - 0.5 / z - polynomial(1 / (z * z), kSeries);
  for (int step = 0; step < kSeriesStart; ++step) sum = sum - 1 / (positive + step);
  const Expr reflected = sum - std::numbers::pi * (wide * std::numbers::pi).apply("Cos") / sine_of_pi_times(wide);
  return where(is_pole(wide), kInfinite, where(negative, reflected, sum));
}

}  // namespace mxviz::mxnet_ops

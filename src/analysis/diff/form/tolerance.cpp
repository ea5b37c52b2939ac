#include "analysis/diff/form/tolerance.h"

#include <algorithm>
#include <cmath>

namespace mxviz::diff {

double tolerance_of(DType dtype) {
  if (dtype == DType::float16) return 2e-3;
  if (dtype == DType::bfloat16) return 1.6e-2;
  return is_float(dtype) ? 1e-6 : 0;  // float64 too: attributes and scalars pass through float32
}

double shared_tolerance(double a, double b) {
  const bool one_is_exact = a == 0 || b == 0;
  return one_is_exact ? 0 : std::max(a, b);
}

bool close(double a, double b, double tolerance, double least_size) {
  if (a == b) return true;
  if (!std::isfinite(a) || !std::isfinite(b)) return std::isnan(a) && std::isnan(b);

  const double size = std::max({std::abs(a), std::abs(b), least_size});
  return std::abs(a - b) <= tolerance * size;
}

}  // namespace mxviz::diff

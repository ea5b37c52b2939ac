// Functions that ONNX has no operator for. Each takes floats.
#pragma once

#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops {

Expr round_to_zero(const Expr& x);
Expr round_half_away(const Expr& x);
Expr round_half_down(const Expr& x);
Expr cube_root(const Expr& x);
Expr exp_minus_one(const Expr& x);
Expr log_one_plus(const Expr& x);
Expr softplus(const Expr& x);
Expr log_sigmoid(const Expr& x);
Expr mish(const Expr& x);
Expr is_finite(const Expr& x);
Expr inverse_erf(const Expr& x);
Expr log_gamma(const Expr& x);
Expr gamma_function(const Expr& x);
Expr digamma(const Expr& x);

}  // namespace mxviz::mxnet_ops

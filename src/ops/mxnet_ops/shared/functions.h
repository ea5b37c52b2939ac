// Functions that ONNX has no operator for. Each takes floats.
#pragma once

#include "ops/mxnet_ops/shared/term.h"

namespace mxviz::mxnet_ops {

Term round_to_zero(const Term& x);
Term round_half_away(const Term& x);
Term round_half_down(const Term& x);
Term cube_root(const Term& x);
Term exp_minus_one(const Term& x);
Term log_one_plus(const Term& x);
Term softplus(const Term& x);
Term log_sigmoid(const Term& x);
Term mish(const Term& x);
Term is_finite(const Term& x);
Term inverse_erf(const Term& x);
Term log_gamma(const Term& x);
Term gamma_function(const Term& x);
Term digamma(const Term& x);

}  // namespace mxviz::mxnet_ops

// Corners of the data in which the plain ONNX form and MXNet's kernel give other numbers.
// Each adds a caveat if the dtype of `data` has that corner.
#pragma once

#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops {

void note_nan_order(const Expr& data);
// For kernels that carry the rounding error of each addition forward: that of -inf + 1 is NaN.
void note_compensated_sum(const Expr& data);
// For kernels that divide by the largest element before they square.
void note_unscaled_powers(const Expr& data);
void note_integer_total(const Expr& data);
// For kernels that compute in floats, where the export is exact.
void note_integers_rounded_by_mxnet(const Expr& data);

}  // namespace mxviz::mxnet_ops

// What MatMul and Conv share with Einsum and with their quantised forms.
#pragma once

#include "ops/onnx_ops/kernels/operands.h"

namespace mxviz::onnx_ops::kernels {

// Integers are multiplied as doubles, so this declines if a sum of `terms` products of the inputs may outgrow those.
void require_exact_products(const NodeFacts& node, double terms);

// Each has the shape of the node's output.
Numbers matmul_sums(const NodeFacts& node, const Array& left, const Array& right);
Numbers convolution_sums(const NodeFacts& node, const Array& data, const Array& weights);

}  // namespace mxviz::onnx_ops::kernels

// The sums of MatMul and Conv, which their quantised forms make too.
#pragma once

#include "onnx_ops/kernels/operands.h"

namespace mxviz::onnx_ops::kernels {

// Each has the shape of the node's output.
Numbers matmul_sums(const NodeFacts& node, const Array& left, const Array& right);
Numbers convolution_sums(const NodeFacts& node, const Array& data, const Array& weights);

}  // namespace mxviz::onnx_ops::kernels

// The kernels that the operators' tables name. Each gives what ONNX Runtime gives on a CPU, or declines.
#pragma once

#include "ops/onnx_ops/definition.h"

namespace mxviz::onnx_ops::kernels {

// activation_kernels.cpp
Arrays celu(const NodeFacts& node);
Arrays dropout(const NodeFacts& node);
Arrays elu(const NodeFacts& node);
Arrays gelu(const NodeFacts& node);
Arrays hard_sigmoid(const NodeFacts& node);
Arrays hard_swish(const NodeFacts& node);
Arrays is_inf(const NodeFacts& node);
Arrays leaky_relu(const NodeFacts& node);
Arrays mish(const NodeFacts& node);
Arrays prelu(const NodeFacts& node);
Arrays selu(const NodeFacts& node);
Arrays shrink(const NodeFacts& node);
Arrays softplus(const NodeFacts& node);
Arrays swish(const NodeFacts& node);
Arrays thresholded_relu(const NodeFacts& node);

// control_kernels.cpp
Arrays branch(const NodeFacts& node, double& steps_left);
Arrays loop(const NodeFacts& node, double& steps_left);
Arrays scan(const NodeFacts& node, double& steps_left);

// einsum_kernel.cpp
Arrays einsum(const NodeFacts& node);
double einsum_steps(const NodeFacts& node);

// line_kernels.cpp
Arrays arg_extreme(const NodeFacts& node);
Arrays cumulative_sum(const NodeFacts& node);
Arrays hardmax(const NodeFacts& node);
Arrays lp_normalisation(const NodeFacts& node);
Arrays softmax(const NodeFacts& node);
Arrays top_k(const NodeFacts& node);
double top_k_steps(const NodeFacts& node);

// moving_kernels.cpp
Arrays depth_to_space(const NodeFacts& node);
Arrays eye_like(const NodeFacts& node);
Arrays gather(const NodeFacts& node);
Arrays gather_elements(const NodeFacts& node);
Arrays gather_nd(const NodeFacts& node);
Arrays max_unpool(const NodeFacts& node);
Arrays one_hot(const NodeFacts& node);
Arrays pad(const NodeFacts& node);
Arrays reverse_sequence(const NodeFacts& node);
Arrays scatter_elements(const NodeFacts& node);
Arrays scatter_nd(const NodeFacts& node);
Arrays space_to_depth(const NodeFacts& node);
Arrays triangle(const NodeFacts& node);

// normalisation_kernels.cpp
Arrays batch_normalisation(const NodeFacts& node);
Arrays group_normalisation(const NodeFacts& node);
Arrays layer_normalisation(const NodeFacts& node);
Arrays local_response_normalisation(const NodeFacts& node);
Arrays mean_variance_normalisation(const NodeFacts& node);
double local_response_steps(const NodeFacts& node);

// product_kernels.cpp
Arrays determinant(const NodeFacts& node);
Arrays gemm(const NodeFacts& node);
Arrays matmul(const NodeFacts& node);
double determinant_steps(const NodeFacts& node);

// quantisation_kernels.cpp
Arrays dequantize(const NodeFacts& node);
Arrays dynamic_quantize(const NodeFacts& node);
Arrays integer_convolution(const NodeFacts& node);
Arrays integer_matmul(const NodeFacts& node);
Arrays quantised_convolution(const NodeFacts& node);
Arrays quantised_matmul(const NodeFacts& node);
Arrays quantize(const NodeFacts& node);

// recurrent_kernel.cpp
Arrays recurrent_layer(const NodeFacts& node);
double recurrent_steps(const NodeFacts& node);

// resize_kernel.cpp
Arrays resize(const NodeFacts& node);
double resize_steps(const NodeFacts& node);

// sampling_kernels.cpp
Arrays deformable_convolution(const NodeFacts& node);
Arrays grid_sample(const NodeFacts& node);
Arrays roi_align(const NodeFacts& node);
Arrays roi_pool(const NodeFacts& node);
double deformable_steps(const NodeFacts& node);
double grid_sample_steps(const NodeFacts& node);
double roi_align_steps(const NodeFacts& node);
double roi_pool_steps(const NodeFacts& node);

// selection_kernels.cpp
Arrays compress(const NodeFacts& node, double& steps_left);
Arrays non_max_suppression(const NodeFacts& node, double& steps_left);
Arrays non_zero(const NodeFacts& node, double& steps_left);
Arrays unique(const NodeFacts& node, double& steps_left);

// window_kernels.cpp
Arrays convolution(const NodeFacts& node);
Arrays global_pooling(const NodeFacts& node);
Arrays pooling(const NodeFacts& node);
Arrays transposed_convolution(const NodeFacts& node);
double window_steps(const NodeFacts& node);

}  // namespace mxviz::onnx_ops::kernels

#include "picture/views/operations.h"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "ops/mxnet_ops/attr_text.h"

namespace mxviz::views {
namespace {

using OperationTable = std::unordered_map<std::string_view, Operation>;

// By Node::op, which is never an alias.
OperationTable make_operation_table() {
  OperationTable table;
  const auto add = [&](Operation operation, std::initializer_list<std::string_view> ops) {
    for (const std::string_view op : ops) table.emplace(op, operation);
  };

  add(Operation::sum, {"elemwise_add", "broadcast_add", "add_n", "_grad_add", "_npi_add",
                       "_contrib_quantized_elemwise_add", "Add", "Sum"});
  add(Operation::product, {"elemwise_mul", "broadcast_mul", "_npi_multiply", "_contrib_quantized_elemwise_mul", "Mul"});
  add(Operation::concatenation, {"Concat", "_npi_concatenate", "_contrib_quantized_concat"});
  add(Operation::matrix_product,
      {"batch_dot", "_linalg_gemm2", "_npi_matmul", "_contrib_interleaved_matmul_encdec_qk",
       "_contrib_interleaved_matmul_encdec_valatt", "_contrib_interleaved_matmul_selfatt_qk",
       "_contrib_interleaved_matmul_selfatt_valatt", "_sg_mkldnn_selfatt_qk", "_sg_mkldnn_selfatt_valatt",
       "_sg_onednn_selfatt_qk", "_sg_onednn_selfatt_valatt", "MatMul", "MatMulInteger", "QLinearMatMul"});
  add(Operation::convolution, {"Convolution", "Convolution_v1", "Deconvolution", "_contrib_DeformableConvolution",
                               "_contrib_ModulatedDeformableConvolution", "_npx_deformable_convolution",
                               "_npx_modulated_deformable_convolution", "_contrib_quantized_conv", "Conv",
                               "ConvInteger", "ConvTranspose", "DeformConv", "QLinearConv"});
  add(Operation::softmax, {"softmax", "masked_softmax", "SoftmaxActivation", "Softmax"});
  add(Operation::sigmoid, {"sigmoid", "_npx_sigmoid", "hard_sigmoid", "Sigmoid", "HardSigmoid"});
  add(Operation::tanh, {"tanh", "_npi_tanh", "Tanh"});
  add(Operation::layer_norm, {"LayerNorm", "LayerNormalization"});
  return table;
}

std::optional<Operation> own_operation(const Node& node) {
  static const OperationTable kTable = make_operation_table();

  // Activation(act_type=tanh) does what the operator tanh does.
  const auto* act_type = node.op == "Activation" ? find_value<std::string>(node.attributes, "act_type") : nullptr;
  const auto found = kTable.find(act_type ? *act_type : node.op);
  if (found == kTable.end()) return std::nullopt;
  return found->second;
}

// The body of a loop or a condition is not what its operator does.
bool is_fused(const Node& node) { return node.rule && !node.subgraphs.empty() && node.family != Family::control; }

// The node itself, or the first operator fused into it, that does `operation`. Null when there is none.
const Node* operator_that_does(const Node& node, Operation operation) {
  if (own_operation(node) == operation) return &node;
  if (!is_fused(node)) return nullptr;

  const Graph& body = *node.subgraphs.front().graph;
  for (NodeId id = 0; id < body.size(); ++id) {
    if (own_operation(body[id]) == operation) return &body[id];
  }
  return nullptr;
}

// Empty when the file does not state it.
Ints kernel_of(const Node& convolution) {
  if (const auto* onnx_kernel = find_value<Ints>(convolution.attributes, "kernel_shape")) return *onnx_kernel;

  const auto* tuple = find_value<std::string>(convolution.attributes, "kernel");
  const auto items = tuple ? mxnet_ops::split_tuple(*tuple) : std::nullopt;
  if (!items) return {};

  Ints kernel;
  for (const std::string_view item : *items) {
    kernel.push_back(mxnet_ops::parse_integer(item, /*allow_long_suffix=*/true).value_or(0));
  }
  return kernel;
}

}  // namespace

bool does(const Node& node, Operation operation) { return operator_that_does(node, operation) != nullptr; }

bool is_pointwise_convolution(const Node& node) {
  const Node* convolution = operator_that_does(node, Operation::convolution);
  if (!convolution) return false;
  const Ints kernel = kernel_of(*convolution);
  return !kernel.empty() && std::ranges::count(kernel, 1) == std::ssize(kernel);
}

}  // namespace mxviz::views

#include "analysis/structure/operations.h"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "ops/mxnet_ops/attr_text.h"

namespace mxviz::structure {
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
  add(Operation::comparison,
      {"_lesser", "_lesser_equal", "_greater", "_greater_equal", "broadcast_lesser", "broadcast_lesser_equal",
       "broadcast_greater", "broadcast_greater_equal", "_npi_less", "_npi_less_equal", "_npi_greater",
       "_npi_greater_equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"});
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
  add(Operation::dense, {"FullyConnected", "_contrib_quantized_fully_connected", "Gemm"});
  add(Operation::embedding, {"Embedding", "_contrib_SparseEmbedding", "_contrib_quantized_embedding"});
  add(Operation::range, {"_arange", "_contrib_arange_like", "_npi_arange"});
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

// A list of sizes, under its name in either dialect. Empty when the file does not state it.
Ints sizes_in(const Node& node, std::string_view mxnet_name, std::string_view onnx_name) {
  if (const auto* onnx_sizes = find_value<Ints>(node.attributes, onnx_name)) return *onnx_sizes;

  const auto* tuple = find_value<std::string>(node.attributes, mxnet_name);
  const auto items = tuple ? mxnet_ops::split_tuple(*tuple) : std::nullopt;
  if (!items) return {};

  Ints sizes;
  for (const std::string_view item : *items) {
    sizes.push_back(mxnet_ops::parse_integer(item, /*allow_long_suffix=*/true).value_or(0));
  }
  return sizes;
}

bool are_all_one(const Ints& sizes) { return !sizes.empty() && std::ranges::count(sizes, 1) == std::ssize(sizes); }

std::string_view text_in(const Node& node, std::string_view attribute) {
  const auto* text = find_value<std::string>(node.attributes, attribute);
  return text ? std::string_view(*text) : std::string_view();
}

bool is_adaptive_to_one(const Node& node) {
  return node.op == "_contrib_AdaptiveAvgPooling2D" && are_all_one(sizes_in(node, "output_size", "output_size"));
}

}  // namespace

bool does(const Node& node, Operation operation) { return operator_that_does(node, operation) != nullptr; }

bool is_pointwise_convolution(const Node& node) {
  const Node* convolution = operator_that_does(node, Operation::convolution);
  return convolution != nullptr && are_all_one(sizes_in(*convolution, "kernel", "kernel_shape"));
}

bool may_be_depthwise(const Graph& graph, const Node& node) {
  const Node* convolution = operator_that_does(node, Operation::convolution);
  if (!convolution) return false;
  if (graph.dialect() != Dialect::onnx) {
    const double groups = number_in(*convolution, "num_group").value_or(1);
    return groups > 1 && groups == number_in(*convolution, "num_filter");
  }

  const double groups = number_in(node, "group").value_or(1);
  if (groups <= 1 || node.inputs.size() < 2 || !node.inputs[1].present()) return false;
  const std::optional<Array>& weight = graph[node.inputs[1].node].value;
  return !weight || (!weight->dims().empty() && static_cast<double>(weight->dims().front()) == groups);
}

bool has_stride_above_one(const Node& node) {
  const Node* window = node.family == Family::pooling ? &node : operator_that_does(node, Operation::convolution);
  if (!window) return false;
  return std::ranges::any_of(sizes_in(*window, "stride", "strides"), [](int64_t stride) { return stride > 1; });
}

bool pools_globally(const Node& node) {
  if (node.family != Family::pooling) return false;
  const bool says_so = mxnet_ops::parse_bool(text_in(node, "global_pool")).value_or(false);
  return says_so || is_adaptive_to_one(node) || node.op == "GlobalAveragePool" || node.op == "GlobalMaxPool";
}

bool averages_globally(const Node& node) {
  if (!pools_globally(node)) return false;
  return text_in(node, "pool_type") == "avg" || is_adaptive_to_one(node) || node.op == "GlobalAveragePool";
}

bool stands_alone(const Node& node) {
  switch (node.family) {
    case Family::pooling:
    case Family::loss:
    case Family::control:
    case Family::detection:
    case Family::unknown:
      return true;
    default:
      return node.outputs.size() > 1 && !node.outputs[1].hidden;  // such as a split
  }
}

std::optional<double> number_in(const Node& node, std::string_view attribute) {
  if (const auto* real = find_value<double>(node.attributes, attribute)) return *real;
  if (const auto* whole = find_value<int64_t>(node.attributes, attribute)) return static_cast<double>(*whole);
  const auto* text = find_value<std::string>(node.attributes, attribute);
  return text ? mxnet_ops::parse_float(*text) : std::nullopt;
}

std::string_view custom_type(const Node& node) {
  return node.op == "Custom" || node.op == "_npi_Custom" ? text_in(node, "op_type") : std::string_view();
}

}  // namespace mxviz::structure

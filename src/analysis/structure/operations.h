// What an operator does, in the few cases that blocks are found and named by. Front ends and formats have many names
// for one operation: elemwise_add, _npi_add and Add.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/graph/graph.h"

namespace mxviz::structure {

enum class Operation : uint8_t {
  sum,
  product,  // element by element
  comparison,
  concatenation,
  matrix_product,
  convolution,
  dense,  // FullyConnected
  embedding,
  range,
  softmax,
  sigmoid,
  tanh,
  layer_norm,
};

// A fused operator does all that the operators in its subgraph do.
bool does(const Node& node, Operation operation);

// Whether the node does a convolution whose kernel is 1 on every axis.
bool is_pointwise_convolution(const Node& node);

// Whether it does a convolution with a group for each filter. Only shapes tell if a group has one channel.
bool may_be_depthwise(const Graph& graph, const Node& node);

bool has_stride_above_one(const Node& node);  // for a convolution or a pooling
bool pools_globally(const Node& node);
bool averages_globally(const Node& node);

// Whether an operator is a stage of the model by itself, as a pooling is, and so stays out of its neighbour's layer.
bool stands_alone(const Node& node);

// An attribute of either dialect. Nothing when it is absent or no number.
std::optional<double> number_in(const Node& node, std::string_view attribute);

// The `op_type` of a Custom operator, and otherwise nothing.
std::string_view custom_type(const Node& node);

}  // namespace mxviz::structure

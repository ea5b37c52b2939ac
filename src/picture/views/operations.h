// What an operator does, in the few cases that idioms.h asks about. Front ends and formats have many names for one
// operation: elemwise_add, _npi_add and Add.
#pragma once

#include <cstdint>

#include "base/graph/graph.h"

namespace mxviz::views {

enum class Operation : uint8_t {
  sum,
  product,  // element by element
  concatenation,
  matrix_product,
  convolution,
  softmax,
  sigmoid,
  tanh,
  layer_norm,
};

// A fused operator does all that the operators in its subgraph do.
bool does(const Node& node, Operation operation);

// Whether the node does a convolution whose kernel is 1 on every axis.
bool is_pointwise_convolution(const Node& node);

}  // namespace mxviz::views

#pragma once

#include <cstdint>

#include "analysis/onnx_import/partial_graph.h"

namespace mxviz::onnx_import {

enum class Upgrade : uint8_t {
  done,
  flattened,   // the node now works on a flattened input, and its result must be given the input's shape again
  impossible,  // the dialect has no form for it
};

// Turns a node of `opset`, older or newer, into the dialect's form. Throws Fault for a bad attribute.
Upgrade upgrade(PartialGraph& partial, Node& node, int64_t opset);

}  // namespace mxviz::onnx_import

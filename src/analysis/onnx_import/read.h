// Reads an ONNX file of any opset into the internal dialect.
#pragma once

#include "base/diag/finding.h"
#include "base/graph/graph.h"
#include "base/graph/producer.h"
#include "base/io/input.h"

namespace mxviz::onnx_import {

struct OnnxModel {
  // Its free variables are the file's inputs and its heads the file's outputs, in order. Initializers and Constant
  // nodes are variables with a value. A node has the file's name or, lacking one, that of its first output; what the
  // dialect needs in addition has the same name, and hidden outputs. A node that is not understood whole has no rule,
  // and a record of the rest (see unread.h).
  Graph graph;
  // Where the file breaks the rules of its opset, by node. The graph has the likeliest reading. Faults of shape are
  // left to inference.
  Findings findings;
  int64_t opset;
  Producer producer;
};

// Throws Failure when there is no graph to be had: of kind `model` for a cycle, else `unusable`.
OnnxModel read_onnx(const io::Input& input);

}  // namespace mxviz::onnx_import

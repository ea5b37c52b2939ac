#pragma once

#include "base/graph/context.h"
#include "formats/onnx_io/document.h"

namespace mxviz::onnx_export {

struct Spelling {
  onnx_io::FileNode node;  // its inputs and outputs have no real names yet: an input is empty only if it is left out
  // For each input, the node's input that it is; none for an empty float32 tensor that the opset asks for.
  std::vector<std::optional<size_t>> sources;
  std::optional<std::string> obstacle;  // why the opset cannot have this node
};

// A node of the dialect as `opset` writes it.
Spelling spell(const NodeFacts& facts, int64_t opset);

}  // namespace mxviz::onnx_export

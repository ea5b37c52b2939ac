#pragma once

#include <string>
#include <unordered_map>

#include "formats/onnx_io/document.h"

namespace mxviz::onnx_import {

struct StoredTensor {
  onnx_io::FileTensor tensor;
  bool is_overridable = false;  // it is listed among the inputs too
};

// The graph's initializers by name. Its Constant nodes are taken out and join them, as they do in ONNX Runtime: they
// may then stand anywhere in the graph, and of two with one name the later one counts.
std::unordered_map<std::string, StoredTensor> take_constants(onnx_io::FileGraph& graph);

// Whether `declared` cannot be true of a tensor. Names in it say nothing of sizes.
bool contradicts(const Shape& declared, const Shape& shape);

}  // namespace mxviz::onnx_import

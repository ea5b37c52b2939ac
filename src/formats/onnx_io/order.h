#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "formats/onnx_io/document.h"

namespace mxviz::onnx_io {

// Its inputs, and what its subgraphs read from outside.
std::vector<std::string_view> names_read_by(const FileNode& node);

// The positions of the graph's nodes, each after those that it or its subgraphs read, and otherwise as in the file.
// Throws Failure for a cycle.
std::vector<size_t> data_flow_order(const FileGraph& graph);

}  // namespace mxviz::onnx_io

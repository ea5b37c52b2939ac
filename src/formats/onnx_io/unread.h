// What a file says that mxviz has no form for is not dropped, but kept as a record. A node with such a record has no
// rule, so nothing is concluded from it, and it equals only a node with the same record.
#pragma once

#include <string>
#include <string_view>

#include "base/graph/graph.h"
#include "formats/onnx_io/document.h"

namespace mxviz::onnx_io {

std::string digest_of(std::string_view bytes);

// Whether the node, its attributes and its opset are all known.
bool is_fully_read(const FileNode& file);

// Adds the record to the node's attributes.
void keep_record(Node& node, std::string record);
std::string record_of(const FileNode& file);  // "opset 20; keys is the tensor 6ba7b810-..."

}  // namespace mxviz::onnx_io

// An ONNX file as plain data: names for edges, and the operators of one opset. Only decode.cpp and encode.cpp see its
// protobuf form.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "graph/array.h"
#include "graph/attributes.h"

namespace mxviz::onnx_io {

struct FileGraph;

struct FileValue {
  std::string name;
  Shape shape;
  MaybeDType dtype;
  bool is_foreign = false;  // of a type that mxviz has no form for: a string, a sequence, a 4-bit integer
};

struct FileTensor {
  std::string name;
  std::optional<Array> value;  // none when its type is foreign
};

struct FileNode {
  std::string name;
  std::string op;                            // with its domain in front, unless that is ONNX's own
  std::vector<std::string> inputs, outputs;  // an empty name leaves one out
  Attributes attributes;
  std::vector<FileGraph> graphs;                  // each named after its attribute
  std::map<std::string, std::string> references;  // in a function: the attributes that the caller's stand in for
  bool has_foreign_attribute = false;

  std::string label() const;  // its name or, as many have none, its first output's
};

struct FileGraph {
  std::string name;
  std::vector<FileValue> inputs, outputs, declared;
  std::vector<FileTensor> initializers;
  std::vector<FileNode> nodes;
};

struct FileFunction {
  std::vector<std::string> inputs, outputs;
  Attributes defaults;
  std::vector<FileNode> nodes;
};

struct Document {
  int64_t opset = 0;  // 0 when the file has no stamp for ONNX's own domain
  FileGraph graph;
  std::map<std::string, FileFunction> functions;  // by the op that calls them
};

inline std::string FileNode::label() const {
  if (!name.empty()) return name;
  for (const std::string& output : outputs) {
    if (!output.empty()) return output;
  }
  return op;
}

}  // namespace mxviz::onnx_io

#pragma once

#include <string>
#include <vector>

#include "analysis/infer/analysis.h"
#include "formats/onnx_io/document.h"

namespace mxviz::onnx_export {

struct Obstacle {
  NodeId node;  // of the outermost graph
  std::string reason;
  std::optional<int64_t> sufficient_opset;
};

struct Rename {
  std::string from, to;
};

struct Composition {
  onnx_io::Document document;  // valid only when there are no obstacles and the graph had no holes
  std::vector<Obstacle> obstacles;
  std::vector<Rename> renames;
};

// Spells a graph of the dialect for one opset, and gives every tensor a name of its own. Inputs and outputs have the
// first claim to theirs.
Composition compose(const Analysis& model, int64_t opset);

}  // namespace mxviz::onnx_export

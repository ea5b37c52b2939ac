// Checks a node by the rules of its opset. Each fault is reported, and fixed by its likeliest reading, so that the
// rest of the file can still be understood.
#pragma once

#include "analysis/onnx_import/partial_graph.h"
#include "formats/onnx_io/document.h"

namespace mxviz::onnx_import {

// The opset that the node is written for: its own, unless only another fits it.
int64_t fit_opset(PartialGraph& partial, onnx_io::FileNode& node);

// These take the node with its own inputs, still in the form of `opset`.
void repair_dtypes(PartialGraph& partial, Node& node, int64_t opset);
void repair_attributes(PartialGraph& partial, Node& node);

}  // namespace mxviz::onnx_import

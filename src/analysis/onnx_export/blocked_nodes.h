// Tells where an export must fail, without writing one.
#pragma once

#include <vector>

#include "analysis/infer/analysis.h"
#include "analysis/model/model.h"

namespace mxviz::onnx_export {

// The nodes of an MXNet model that keep their own outputs, and all that follows, from being exported: those with an
// error, those without an ONNX form, and inputs of unknown rank.
std::vector<NodeId> blocked_nodes(const Analysis& model);

// Also the weights that its weights file lacks.
std::vector<NodeId> blocked_nodes(const model::Model& model);

}  // namespace mxviz::onnx_export

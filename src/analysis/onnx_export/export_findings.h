// What users must know about an export, in terms of their model's nodes.
#pragma once

#include "analysis/infer/analysis.h"
#include "analysis/onnx_export/compose.h"

namespace mxviz::onnx_export {

Findings blockers_of(const Analysis& model, const Analysis& lowered, const std::vector<Obstacle>& obstacles);
// ONNX wants the rank and dtype of every input and output.
Findings undeclarable_ends(const Analysis& model, const Analysis& lowered);

Findings restricted_sizes(const Analysis& model);
Findings renamed_tensors(const Analysis& model, const std::vector<Rename>& renames);

}  // namespace mxviz::onnx_export

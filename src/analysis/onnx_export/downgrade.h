#pragma once

#include <cstdint>
#include <optional>

#include "analysis/infer/analysis.h"

namespace mxviz::onnx_export {

// Writes the nodes that `opset` lacks, in that form or for that dtype, with others that give the same numbers. The
// result is still in the dialect. None when there is nothing to rewrite; what has no such form is kept.
std::optional<Analysis> downgrade(const Analysis& model, int64_t opset);

}  // namespace mxviz::onnx_export

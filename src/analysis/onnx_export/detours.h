#pragma once

#include <optional>

#include "analysis/infer/analysis.h"

namespace mxviz::onnx_export {

// Writes in another form the nodes that a runtime gets wrong because of what reads them, which no single lowering can
// see. None when there is no such node.
std::optional<Analysis> with_detours(const Analysis& model);

}  // namespace mxviz::onnx_export

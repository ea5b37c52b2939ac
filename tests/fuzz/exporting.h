#pragma once

#include <stdexcept>

#include "analysis/onnx_export/export.h"

namespace mxviz::fuzz {

// An export may be blocked, but ONNX's checker must take whatever is not.
inline void export_to_nowhere(const Analysis& analysis, int64_t opset) {
  for (const Finding& finding : onnx_export::export_model(analysis, "/dev/null", {.opset = opset}).findings) {
    if (finding.code == "export-invalid") throw std::logic_error(finding.message);
  }
}

}  // namespace mxviz::fuzz

#pragma once

#include "diag/finding.h"
#include "io/input.h"
#include "onnx_io/document.h"

namespace mxviz::onnx_io {

// The weights of the outermost graph stay in `input`'s bytes. A tensor whose data does not fit it is left without a
// value, and adds to `findings`. Throws Failure for a file that is no ONNX model, or is past a limit.
Document decode(const io::Input& input, Findings& findings);

}  // namespace mxviz::onnx_io

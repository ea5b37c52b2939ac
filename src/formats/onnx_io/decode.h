#pragma once

#include "base/io/input.h"
#include "formats/onnx_io/document.h"

namespace mxviz::onnx_io {

// The weights of the outermost graph stay in `input`'s bytes. Throws Failure for a file that is no ONNX model, or is
// past a limit.
Document decode(const io::Input& input);

}  // namespace mxviz::onnx_io

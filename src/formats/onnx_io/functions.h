#pragma once

#include "formats/onnx_io/document.h"

namespace mxviz::onnx_io {

// Replaces each call of one of the document's own functions by its nodes, whose names get the call's in front. A call
// that cannot be written out stays, with a record of the functions. Throws Failure past the limits on nodes and
// nesting.
void inline_functions(Document& document);

}  // namespace mxviz::onnx_io

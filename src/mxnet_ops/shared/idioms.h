// Small pieces of ONNX that lowerings of every folder write.
#pragma once

#include <string>

#include "graph/emitter.h"

namespace mxviz::mxnet_ops {

DType output_dtype(const Emitter& out, size_t index = 0);  // blocks the export when it is unknown

Value positions(Emitter& out, const Dim& count, const Dim& first = 0, const Dim& step = 1);  // int64, of rank 1
Value gather(Emitter& out, Value data, Value indices, int64_t axis);
Value entry(Emitter& out, Value data, int64_t axis, int64_t index);  // without that axis

// As Emitter::emit, for operators that runtimes may lack in float64: those are computed in float32, with a warning.
Values emit_layer(Emitter& out, const std::string& op, Values inputs, Attributes attributes, size_t outputs);
Value emit_layer(Emitter& out, const std::string& op, Values inputs, Attributes attributes = {});

}  // namespace mxviz::mxnet_ops

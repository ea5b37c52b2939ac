// Small pieces of ONNX that lowerings of several families write.
#pragma once

#include <functional>
#include <string>

#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops {

// An input for a formula of several steps, with half floats widened. Blocks the export unless it has floats.
Expr float_input(Emitter& out, size_t index = 0);

void fill_output(Emitter& out, double number, size_t index = 0);
// Sets an output that has no elements, which runtimes mishandle in many operators. False when it has some.
bool lower_if_empty(Emitter& out);

// As Emitter::emit, for operators that runtimes may lack in float64: those are computed in float32, with a warning.
Values emit_layer(Emitter& out, const std::string& op, Values inputs, Attributes attributes, size_t outputs);
Expr emit_layer(Emitter& out, const std::string& op, Values inputs, Attributes attributes = {});

// The elements of a constant that a lowering is about to compute. Blocks the export unless they are few enough.
int64_t table_size(const Emitter& out, const Dim& elements);
// A constant whose elements, in row-major order, are `element(0)`, `element(1)`, ... Its size is checked as above.
Expr tabulate(Emitter& out, const Shape& shape, DType dtype, const std::function<double(int64_t)>& element);

// Pads the last axes: `before` and `after` have one entry for each. `mode` is ONNX's.
Expr padded(const Expr& data, const Ints& before, const Ints& after, double fill = 0,
            const std::string& mode = "constant");

// Diagonal k starts in column k, or for a negative k in row −k.
Expr diagonal_positions(Emitter& out, const Dim& count, const Dim& columns, int64_t k);  // row-major
Expr diagonal(const Expr& matrices, int64_t k = 0);                                      // of the last two axes

}  // namespace mxviz::mxnet_ops

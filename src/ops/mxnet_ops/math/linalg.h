// What the operators of linear algebra share. Each works on the last two axes, for every place along the others.
#pragma once

#include "ops/mxnet_ops/definition.h"
#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops::math {

// The shape of an input, whose last two axes must be equal.
Shape squares_at(ShapeContext& ctx, Port port);

// How the dtypes of the operators that call LAPACK follow from their inputs.
enum class Precision : uint8_t {
  same,     // one dtype throughout
  floats,   // the same, and it is float32 or float64
  widened,  // float32 if all inputs are, else float64. Not from float16
};
MaybeDType infer_precision(ShapeContext& ctx, Precision precision, std::initializer_list<Port> inputs);

Expr places_above_diagonal(Emitter& out, const Dim& size);  // column − row, for a square of that size
Expr triangle(const Expr& squares, bool lower);             // the rest becomes 0

// ONNX has none of these, so each is a Loop over the columns.
struct Elimination {
  Expr solution, determinant_sign, log_determinant;
};
Elimination eliminate(const Expr& squares, const Expr& right_sides);
Expr inverse(const Expr& squares);
Expr cholesky(const Expr& squares);  // from the lower triangle, the lower factor

}  // namespace mxviz::mxnet_ops::math

#include "ops/mxnet_ops/math/linalg.h"

#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/loops.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::math {
namespace {

Expr column_of(const Expr& matrices, const Expr& index) { return matrices.gather(-1, index.unsqueeze(0)); }
Expr row_of(const Expr& matrices, const Expr& index) { return matrices.gather(-2, index.unsqueeze(0)); }

}  // namespace

Shape squares_at(ShapeContext& ctx, Port port) {
  const Shape shape = with_rank_at_least(ctx, port, 2);
  if (!shape.has_rank()) return {};
  const Dim side = ctx.same(shape[-2], shape[-1], "the side of a square matrix");
  return ctx.unify(port, shape.with(-2, side).with(-1, side));
}

MaybeDType infer_precision(ShapeContext& ctx, Precision precision, std::initializer_list<Port> inputs) {
  if (precision != Precision::widened) {
    ctx.same_type(inputs);
    const MaybeDType dtype = ctx.same_type({*inputs.begin(), Out()});
    if (precision == Precision::floats) {
      require_type(
          dtype, [](DType type) { return type == DType::float32 || type == DType::float64; }, "float32 or float64");
    }
    return dtype;
  }
  DType result = DType::float32;
  for (const Port port : inputs) {
    if (!ctx.has(port)) continue;
    if (!ctx.dtype(port)) return std::nullopt;
    require_type(ctx.dtype(port), [](DType type) { return type != DType::float16; }, "a wider one");
    if (ctx.dtype(port) != DType::float32) result = DType::float64;
  }
  return ctx.unify(Out(), result);
}

Expr places_above_diagonal(Emitter& out, const Dim& size) {
  const Expr places = positions(out, size);
  return places - places.unsqueeze(1);
}

Expr triangle(const Expr& squares, bool lower) { return squares.apply("Trilu", {}, {{"upper", !lower}}); }

// Gauss and Jordan's method, with the largest remaining element of each column as its pivot.
Elimination eliminate(const Expr& squares, const Expr& right_sides) {
  Emitter& out = squares.out();
  const Shape batch = squares.shape().until(-2);
  const Dim side = squares.shape()[-1];
  const Expr rows = positions(out, side).unsqueeze(1);
  const auto step = [&](const Expr& index, const Exprs& state) {
    const Expr& before = state[0];
    const Expr candidates = where(rows < index, -1, magnitude(column_of(before, index)));
    const Expr best = candidates.apply("ArgMax", {}, {{"axis", batch.rank()}});
    const Expr is_best = equal(rows, best);
    const Expr pivot_row = where(is_best, before, 0).reduce("ReduceSum", {-2}, true);
    const Expr pivot = column_of(pivot_row, index);
    const Expr unit_row = pivot_row / where(equal(pivot, 0), 1, pivot);
    const Expr swapped = where(is_best, row_of(before, index), before);
    const Expr sign = state[1] * pivot.apply("Sign");
    return Exprs{where(equal(rows, index), unit_row, swapped - column_of(swapped, index) * unit_row),
                 where(equal(best, index), sign, -sign), state[2] + logarithm(magnitude(pivot))};
  };
  const Shape one_each = batch + Shape{1, 1};
  const Exprs end =
      loop(side, {join({squares, right_sides}), squares.filled(one_each, 1), squares.filled(one_each, 0)}, step);
  // The solution for a singular matrix, where MXNet stops, is not finite.
  return {end[0].slice(-1, side, INT64_MAX) / magnitude(end[1]), end[1].reshape(batch), end[2].reshape(batch)};
}

Expr inverse(const Expr& squares) {
  const Expr identity = equal(places_above_diagonal(squares.out(), squares.shape()[-1]), 0).cast(squares.dtype());
  return eliminate(squares, identity.expand(squares.shape())).solution;
}

// The columns before `index` hold the factor, and the others what remains of the matrix.
Expr cholesky(const Expr& squares) {
  const Expr columns = positions(squares.out(), squares.shape()[-1]);
  const Expr rows = columns.unsqueeze(1);
  const auto step = [&](const Expr& index, const Exprs& state) {
    const Expr column = column_of(state[0], index);
    const Expr factor = where(rows < index, 0, column / root(row_of(column, index)));
    return Exprs{where(equal(columns, index), factor, state[0] - factor * factor.transposed())};
  };
  return loop(squares.shape()[-1], {squares}, step).front();
}

}  // namespace mxviz::mxnet_ops::math

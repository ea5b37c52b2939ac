// Inverses, determinants and linear systems.
#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/math/linalg.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::math {
namespace {

// An operator that is written as a Loop, which an empty result can do without.
class Solver : public MxnetOperator {
 public:
  void lower(Emitter& out) const override {
    const DType dtype = output_dtype(out);
    if (!is_float(dtype)) Emitter::block(fmt::format("MXNet does not run it on {}", name_of(dtype)));
    if (!lower_if_empty(out)) out.fit_output(result(Expr::input(out).cast(dtype)));
  }

 private:
  virtual Expr result(const Expr& first) const = 0;
};

enum class SquareResult : uint8_t { inverse, cholesky, inverse_from_cholesky };

class SquareFunction : public Solver {
 public:
  SquareFunction(AttrReader& attrs, SquareResult result)
      : result_(result), lower_(result == SquareResult::inverse || attrs.value_or<bool>("lower", true)) {
    if (result == SquareResult::inverse) attrs.ignore_rest();
  }

  Ports ports() const override { return {.inputs = data_inputs("A")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    squares_at(ctx, In(0));
    ctx.all_same_shape();
  }

 private:
  Expr result(const Expr& squares) const override {
    if (result_ == SquareResult::inverse) return inverse(squares);
    if (result_ == SquareResult::cholesky) return cholesky(squares.transposed(!lower_)).transposed(!lower_);
    const Expr inverse_factor = inverse(triangle(squares.transposed(!lower_), true));
    return matmul(inverse_factor.transposed(), inverse_factor);
  }

  SquareResult result_;
  bool lower_;
};

class Solve : public Solver {
 public:
  explicit Solve(AttrReader& attrs) { attrs.ignore_rest(); }

  Ports ports() const override { return {.inputs = data_inputs("A B")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape squares = squares_at(ctx, In(0));
    if (const Shape sides = ctx.shape(In(1)); squares.has_rank() && sides.has_rank()) {
      ctx.unify(In(1), sides.rank() < squares.rank() ? squares.until(-1) : squares.with(-1, Dim()));
    }
    ctx.same_shape({In(1), Out()});
  }
  void infer_types(ShapeContext& ctx) const override { infer_precision(ctx, Precision::widened, {In(0), In(1)}); }

 private:
  Expr result(const Expr& squares) const override {
    const Expr sides = Expr::input(squares.out(), 1).cast(squares.dtype());
    return eliminate(squares, sides.rank() < squares.rank() ? sides.unsqueeze(-1) : sides).solution;
  }
};

// A tensor whose first axes are the rows of a square matrix, and the others its columns.
class TensorInverse : public Solver {
 public:
  explicit TensorInverse(AttrReader& attrs) : row_axes_(attrs.value_or<int64_t>("ind", 2, at_least(1))) {}

  Ports ports() const override { return {.inputs = data_inputs("a")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.shape(In(0));
    if (data == Shape::scalar()) ctx.fail("a scalar has no rows and columns");
    ctx.same(data.until(row_axes_).elements(), data.from(row_axes_).elements(), "the number of rows and of columns");
    ctx.unify(Out(), data.from(row_axes_) + data.until(row_axes_));
  }
  void infer_types(ShapeContext& ctx) const override { infer_precision(ctx, Precision::widened, {In(0)}); }

 private:
  Expr result(const Expr& data) const override {
    const Shape square = Shape::of_rank(2, data.shape().until(row_axes_).elements());
    return inverse(data.reshape(square)).reshape(data.out().shape(Out()));
  }

  int64_t row_axes_;
};

class TensorSolve : public Solver {
 public:
  explicit TensorSolve(AttrReader& attrs) : last_axes_(attrs.value_or<Ints>("a_axes", {})) {}

  Ports ports() const override { return {.inputs = data_inputs("a b")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape a = ctx.shape(In(0));
    const Shape b = ctx.shape(In(1));
    if (!a.has_rank() || !b.has_rank()) return;
    const Shape ordered = a.permuted(order(a.rank()));
    const int64_t row_axes = a.rank() > b.rank() ? b.rank() : b.rank() - a.rank();
    const Shape unknowns = b.rank() == 0 ? a : ordered.from(row_axes);
    ctx.same(ordered.until(row_axes).elements(), unknowns.elements(), "the number of equations and of unknowns");
    ctx.same(b.elements(), unknowns.elements(), "the number of right-hand sides and of unknowns");
    ctx.unify(Out(), unknowns);
  }
  void infer_types(ShapeContext& ctx) const override { infer_precision(ctx, Precision::widened, {In(0), In(1)}); }

 private:
  Ints order(int64_t rank) const { return rank == 0 ? Ints{} : moved_last(last_axes_, rank); }

  Expr result(const Expr& a) const override {
    const Expr b = Expr::input(a.out(), 1).cast(a.dtype());
    const Dim side = b.shape().elements();
    const Expr square = a.transpose(order(a.rank())).reshape({side, side});
    return eliminate(square, b.reshape({side, 1})).solution.reshape(a.out().shape(Out()));
  }

  Ints last_axes_;
};

// Its two hidden outputs are the LU factors and their pivots.
class Determinant : public MxnetOperator {
 public:
  Determinant(AttrReader& attrs, bool as_logarithm) : results_(as_logarithm ? 2 : 1) { attrs.ignore_rest(); }

  Ports ports() const override { return {data_inputs("A"), numbered_outputs(results_ + 2, 2)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape squares = squares_at(ctx, In(0));
    for (size_t index = 0; index < results_; ++index) ctx.unify(Out(index), ctx.in_mode(squares.until(-2)));
    ctx.unify(Out(results_), squares);
    ctx.unify(Out(results_ + 1), squares.until(-1));
  }

  void infer_types(ShapeContext& ctx) const override {
    const MaybeDType dtype = infer_precision(ctx, Precision::floats, {In(0)});
    for (size_t index = 1; index <= results_; ++index) ctx.unify(Out(index), dtype);
    ctx.unify(Out(results_ + 1), DType::int32);
  }

  void lower(Emitter& out) const override {
    const Expr squares = Expr::input(out);
    if (is_empty(out.shape(Out()))) {
      for (size_t index = 0; index < results_; ++index) fill_output(out, 0, index);
    } else if (is_empty(squares.shape())) {
      Emitter::block("MXNet leaves the determinant of an empty matrix undefined");
    } else if (results_ == 1 && squares.dtype() == DType::float32) {  // ONNX Runtime has Det in no other dtype
      out.fit_output(squares.apply("Det"));
    } else {
      const auto [solution, sign, log] = eliminate(squares, squares.slice(-1, 0, 1));
      out.fit_output(0, results_ == 1 ? sign * exponential(log) : sign);
      if (results_ == 2) out.fit_output(1, log);
    }
  }

 private:
  size_t results_;
};

}  // namespace

void add_solvers(Catalogue& catalogue) {
  const auto add_square = [&](std::string_view names, SquareResult result) {
    catalogue.add<SquareFunction>(names, Family::arithmetic, result);
  };
  add_square("_linalg_inverse linalg_inverse _npi_inv", SquareResult::inverse);
  add_square("_linalg_potrf linalg_potrf", SquareResult::cholesky);
  add_square("_npi_cholesky", SquareResult::cholesky);
  add_square("_linalg_potri linalg_potri", SquareResult::inverse_from_cholesky);
  catalogue.add<Solve>("_npi_solve", Family::arithmetic);
  catalogue.add<TensorInverse>("_npi_tensorinv", Family::arithmetic);
  catalogue.add<TensorSolve>("_npi_tensorsolve", Family::arithmetic);
  catalogue.add<Determinant>("_linalg_det linalg_det _npi_det", Family::reduction, false);
  catalogue.add<Determinant>("_linalg_slogdet linalg_slogdet _npi_slogdet", Family::reduction, true);
}

}  // namespace mxviz::mxnet_ops::math

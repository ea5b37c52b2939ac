// Diagonals and triangles of matrices. Diagonal k starts in column k, or for a negative k in row −k.
#include <algorithm>

#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/array/lowering.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

std::string diagonal_text(int64_t k) { return k == 0 ? "" : fmt::format("diagonal {}", k); }

enum class DiagonalKind : uint8_t { classic, diag, diagonal, diagflat };

// Builds a matrix around a vector, or reads the diagonals of matrices.
class Diagonal : public MxnetOperator {
 public:
  Diagonal(AttrReader& attrs, DiagonalKind kind)
      : kind_(kind), k_(attrs.value_or<int64_t>(kind == DiagonalKind::diagonal ? "offset" : "k", 0)) {
    if (kind == DiagonalKind::classic || kind == DiagonalKind::diagonal) {
      plane_ = {attrs.value_or<int64_t>("axis1", 0), attrs.value_or<int64_t>("axis2", 1)};
    }
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.shape(In(0));
    if (!data.has_rank()) return;
    if (builds(data)) {
      const Dim side = data.elements() + max(k_, -Dim(k_));
      ctx.unify(Out(), Shape{side, side});
      return;
    }
    if (kind_ == DiagonalKind::diag && data.rank() != 2)
      ctx.fail("the input must have 1 or 2 axes, but is {}", data.str());
    const Shape matrices = data.permuted(moved_last(plane_, data.rank()));
    const Dim length = min(matrices[-2] + std::min<int64_t>(k_, 0), matrices[-1] - std::max<int64_t>(k_, 0));
    if (kind_ == DiagonalKind::classic && surely_less(length, 0)) {
      ctx.fail("a matrix of {} has no diagonal {}", matrices.from(-2).str(), k_);
    }
    ctx.unify(Out(), matrices.until(-2).inserted(-1, max(length, 0)));
  }

  void lower(Emitter& out) const override {
    const Shape data = out.shape(In(0));
    const Shape result = out.shape(Out());
    if (is_empty(data) || is_empty(result)) return fill_output(out, 0);
    const Expr input = Expr::input(out);
    if (!builds(data)) return out.set_output(diagonal(input.transpose(moved_last(plane_, data.rank())), k_));
    const Expr places = diagonal_positions(out, data.elements(), result[1], k_);
    out.set_output(overwrite(input.filled(result, 0), places, input.flat()));
  }
  std::string detail() const override { return diagonal_text(k_); }

 private:
  bool builds(const Shape& data) const {
    return kind_ == DiagonalKind::diagflat || (kind_ != DiagonalKind::diagonal && data.rank() == 1);
  }

  DiagonalKind kind_;
  int64_t k_;
  Ints plane_ = {0, 1};
};

class Triangle : public MxnetOperator {
 public:
  Triangle(AttrReader& attrs, bool is_upper) : k_(attrs.value_or<int64_t>("k", 0)), is_upper_(is_upper) {}

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.shape(In(0));
    if (!data.has_rank()) return;
    if (data.rank() == 0) ctx.fail("a scalar has no triangle");
    ctx.unify(Out(), data.rank() == 1 ? data + data : data);
  }
  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    Value data = out.expand(out.input(0), out.shape(Out()));
    if (!is_float(out.dtype(data))) data = out.cast(data, DType::int64);  // the one integer that all runtimes take
    out.fit_output(out.emit("Trilu", {data, out.size(k_)}, {{"upper", is_upper_}}));
  }
  std::string detail() const override { return diagonal_text(k_); }

 private:
  int64_t k_;
  bool is_upper_;
};

enum class Ones : uint8_t { classic_eye, eye, identity, triangle };

// A matrix of zeros, with ones on a diagonal or up to it.
class OnesMatrix : public WithoutInputs {
 public:
  OnesMatrix(AttrReader& attrs, Ones kind)
      : WithoutInputs(read_output_dtype(attrs)), is_triangle_(kind == Ones::triangle) {
    if (kind == Ones::identity) {
      shape_ = attrs.shape("shape");
      return;
    }
    const auto rows = attrs.required<int64_t>("N", at_least(0));
    const MaybeInt columns = attrs.optional<int64_t>("M", kind == Ones::classic_eye ? Range{} : at_least(0));
    const bool is_square = !columns || (kind == Ones::classic_eye && *columns <= 0);
    shape_ = {rows, is_square ? rows : *columns};
    k_ = attrs.value_or<int64_t>("k", 0);
  }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.ranked(Out(), 2);
    ctx.unify(Out(), shape_);
  }
  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    const Shape shape = out.shape(Out());
    const Expr ends = positions(out, shape[0], k_).unsqueeze(1);
    const Expr columns = positions(out, shape[1]);
    out.fit_output(is_triangle_ ? columns <= ends : equal(columns, ends));
  }
  std::string detail() const override { return diagonal_text(k_); }

 private:
  Shape shape_;
  int64_t k_ = 0;
  bool is_triangle_;
};

// The rows and the columns of the elements in a lower triangle.
class TriangleIndices : public MxnetOperator {
 public:
  explicit TriangleIndices(AttrReader& attrs)
      : rows_(attrs.required<int64_t>("n", at_least(0))),
        k_(attrs.value_or<int64_t>("k", 0)),
        columns_(attrs.required<int64_t>("m", at_least(0))) {}
  Ports ports() const override { return {.inputs = {}, .outputs = numbered_outputs(2)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    // Row r has r + k + 1 elements, within 0 and the number of columns. This sums such counts from 1 to `last`.
    const auto sum_up_to = [&](const Dim& last) {
      const Dim growing = min(max(last, 0), columns_);
      return growing * (growing + 1) / 2 + max(last - columns_, 0) * columns_;
    };
    for (const size_t i : {0, 1}) ctx.unify(Out(i), Shape{sum_up_to(Dim(rows_) + k_) - sum_up_to(k_)});
  }
  void infer_types(ShapeContext& ctx) const override {
    for (const size_t i : {0, 1}) ctx.unify(Out(i), DType::int64);
  }
  void lower(Emitter& out) const override {
    for (const size_t i : {0, 1}) {
      int64_t row = std::max<int64_t>((-Dim(k_)).number(), 0);
      int64_t column = -1;
      out.set_output(i, tabulate(out, out.shape(Out(i)), DType::int64, [&](int64_t /*index*/) {
                       ++column;
                       if (column == columns_ || column - row > k_) {
                         ++row;
                         column = 0;
                       }
                       return static_cast<double>(i == 0 ? row : column);
                     }));
    }
  }
  std::string detail() const override { return diagonal_text(k_); }

 private:
  int64_t rows_, k_, columns_;
};

class FillDiagonal : public MxnetOperator {
 public:
  explicit FillDiagonal(AttrReader& attrs)
      : values_(attrs.required<Floats>("val")), wraps_(attrs.value_or<bool>("wrap", false)) {
    if (values_.empty()) attrs.reject("val", "'val' has no number to fill the diagonal with");
  }
  Ports ports() const override { return {.inputs = data_inputs("a")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.same_shape({In(0), Out()});
    with_rank_at_least(ctx, In(0), 2);
    if (!data.has_rank()) return;
    for (int64_t axis = 1; data.rank() > 2 && axis < data.rank(); ++axis) {
      ctx.same(data[0], data[axis], "the size of every axis");
    }
  }
  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    const Shape shape = out.shape(In(0));
    out.caveat(Severity::warning,
               "MXNet defines the elements off the diagonal only when it works in place; here they are the input's");
    Dim stride = 0;
    for (int64_t axis = 0; axis < shape.rank(); ++axis) stride = stride + shape.from(axis + 1).elements();
    const Dim count = wraps_ ? ceil_divide(shape.elements(), stride) : min(shape[0], shape[1]);
    const Value updates =
        tabulate(out, {count}, output_dtype(out), [&](int64_t i) { return values_[i % std::ssize(values_)]; });
    out.set_output(overwrite(Expr::input(out), positions(out, count, 0, stride), updates));
  }

 private:
  Floats values_;
  bool wraps_;
};

}  // namespace

void add_diagonals(Catalogue& catalogue) {
  catalogue.add<Diagonal>("diag", Family::indexing, DiagonalKind::classic);
  for (const std::string prefix : {"_np_", "_npi_"}) {
    catalogue.add<Diagonal>(prefix + "diag", Family::indexing, DiagonalKind::diag);
    catalogue.add<Diagonal>(prefix + "diagonal", Family::indexing, DiagonalKind::diagonal);
    catalogue.add<Diagonal>(prefix + "diagflat", Family::indexing, DiagonalKind::diagflat);
  }
  catalogue.add<Triangle>("_npi_tril", Family::indexing, false);
  catalogue.add<Triangle>("_npi_triu", Family::indexing, true);
  catalogue.add<FillDiagonal>("_npi_fill_diagonal", Family::indexing);
  catalogue.add<OnesMatrix>("_eye", Family::source, Ones::classic_eye);
  catalogue.add<OnesMatrix>("_npi_eye", Family::source, Ones::eye);
  catalogue.add<OnesMatrix>("_npi_identity", Family::source, Ones::identity);
  catalogue.add<OnesMatrix>("_npi_tri", Family::source, Ones::triangle);
  catalogue.add<TriangleIndices>("_npi_tril_indices", Family::source);
}

}  // namespace mxviz::mxnet_ops::arrays

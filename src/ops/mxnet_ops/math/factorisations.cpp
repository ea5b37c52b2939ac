// Eigenvalues, singular values and orthogonal factors. ONNX has none, and their signs and order are LAPACK's own.
#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/math/linalg.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::math {
namespace {

enum class Proportion : uint8_t { any, square, wide };

// The last axes of an output: the input's rows (m), its columns (n), or the fewer of the two (k).
struct Factors {
  std::vector<std::string_view> outputs;
  Proportion proportion;
  Precision precision = Precision::same;
  Settings settings;
  std::string_view inputs = "A";
};

class Factorisation : public MxnetOperator {
 public:
  Factorisation(AttrReader& attrs, Factors factors) : factors_(std::move(factors)) {
    if (factors_.settings.empty()) attrs.ignore_rest();
    read_settings(attrs, factors_.settings);
  }

  Ports ports() const override { return {data_inputs(factors_.inputs), numbered_outputs(factors_.outputs.size())}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape matrices =
        factors_.proportion == Proportion::square ? squares_at(ctx, In(0)) : with_rank_at_least(ctx, In(0), 2);
    if (!matrices.has_rank()) return;
    if (factors_.proportion == Proportion::wide && surely_less(matrices[-1], matrices[-2])) {
      ctx.fail("the matrix needs as many columns as rows, but has {} and {}", matrices[-1].str(), matrices[-2].str());
    }
    for (size_t index = 0; index < factors_.outputs.size(); ++index) {
      Shape shape = matrices.until(-2);
      for (const char size : factors_.outputs[index]) {
        shape = shape + Shape{size == 'k' ? min(matrices[-2], matrices[-1]) : matrices[size == 'm' ? -2 : -1]};
      }
      ctx.unify(Out(index), shape);
    }
  }

  void infer_types(ShapeContext& ctx) const override {
    const MaybeDType dtype = infer_precision(ctx, factors_.precision, {In(0)});
    for (size_t index = 1; index < ctx.output_count(); ++index) ctx.unify(Out(index), dtype);
  }

 private:
  Factors factors_;
};

class MatrixRank : public MxnetOperator {
 public:
  MatrixRank(AttrReader& attrs, std::string_view inputs, const Settings& settings) : inputs_(inputs) {
    read_settings(attrs, settings);
  }

  Ports ports() const override { return {.inputs = data_inputs(inputs_)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape matrices = ctx.shape(In(0));
    if (is_empty(matrices)) ctx.fail("an empty matrix has no rank");
    const bool has_tolerances = ctx.has(In(1)) && matrices.has_rank() && matrices.rank() >= 2;
    ctx.unify(Out(), ctx.broadcast(matrices.until(-2), has_tolerances ? ctx.shape(In(1)) : Shape::scalar()));
  }

  void infer_types(ShapeContext& ctx) const override {
    require_type(ctx.same_type({In(0), In(1)}), is_float, "a float");
    ctx.unify(Out(), DType::int64);
  }

 private:
  std::string_view inputs_;
};

// Its outputs are the solution, the residuals, the rank and the singular values.
class LeastSquares : public MxnetOperator {
 public:
  LeastSquares(AttrReader& attrs, const Settings& settings) { read_settings(attrs, settings); }

  Ports ports() const override { return {data_inputs("A B"), numbered_outputs(4)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape matrix = ctx.ranked(In(0), 2);
    const Shape sides = ctx.unify(In(1), ctx.shape(In(1)).with(0, matrix[0]));
    ctx.unify(Out(0), sides.with(0, matrix[1]));
    ctx.unify(Out(1), Shape{ctx.data_dependent()});
    ctx.unify(Out(2), Shape::scalar());
    ctx.unify(Out(3), Shape{min(matrix[0], matrix[1])});
  }

  // The rank's dtype depends on how MXNet was built.
  void infer_types(ShapeContext& ctx) const override {
    infer_precision(ctx, Precision::widened, {In(0), In(1)});
    ctx.same_type({Out(0), Out(1), Out(3)});
  }
};

}  // namespace

void add_factorisations(Catalogue& catalogue) {
  const auto add = [&](std::string_view names, const Factors& factors) {
    catalogue.add<Factorisation>(names, Family::arithmetic, factors);
  };
  const Setting triangle = takes<std::string>("UPLO", "L");
  const Setting hermitian = takes("hermitian", false);
  add("_linalg_gelqf linalg_gelqf", {{"mn", "mm"}, Proportion::wide});
  add("_npi_qr", {{"mk", "kn"}, Proportion::any, Precision::widened});
  add("_npi_svd", {{"mm", "m", "mn"}, Proportion::wide});
  add("_linalg_syevd", {{"mm", "m"}, Proportion::square});
  add("_npi_eig", {{"m", "mm"}, Proportion::square, Precision::widened});
  add("_npi_eigh", {{"m", "mm"}, Proportion::square, Precision::widened, {triangle}});
  add("_npi_eigvals", {{"m"}, Proportion::square, Precision::widened});
  add("_npi_eigvalsh", {{"m"}, Proportion::square, Precision::widened, {triangle}});
  add("_npi_pinv", {{"nm"}, Proportion::any, Precision::widened, {hermitian}, "A rcond"});
  add("_npi_pinv_scalar_rcond", {{"nm"}, Proportion::any, Precision::widened, {takes("rcond", 1e-15), hermitian}});

  const Setting epsilon32 = takes("finfoEps32", 0.0);
  const Setting epsilon64 = takes("finfoEps64", 0.0);
  catalogue.add<MatrixRank>("_npi_matrix_rank", Family::reduction, std::string_view("M tol"), Settings{hermitian});
  catalogue.add<MatrixRank>("_npi_matrix_rank_none_tol", Family::reduction, std::string_view("M"),
                            Settings{epsilon32, epsilon64, hermitian});
  catalogue.add<LeastSquares>("_npi_lstsq", Family::arithmetic,
                              Settings{takes("rcond", -1.0), epsilon32, epsilon64, takes("new_default", false)});
}

}  // namespace mxviz::mxnet_ops::math

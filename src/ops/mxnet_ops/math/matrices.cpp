// Diagonals and triangles of square matrices, and products with them.
#include <cmath>

#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/math/linalg.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::math {
namespace {

constexpr Range kOffsets = {.low = INT32_MIN, .high = INT32_MAX};

class OnMatrices : public MxnetOperator {
 public:
  Ports ports() const override { return {.inputs = data_inputs("A")}; }
};

// A diagonal, or the triangle that it bounds, whose elements are listed row by row.
class MatrixPart : public OnMatrices {
 public:
  MatrixPart(AttrReader& attrs, bool is_triangle)
      : is_triangle_(is_triangle), offset_(attrs.value_or<int64_t>("offset", 0, kOffsets)) {
    const bool lower = is_triangle && attrs.value_or<bool>("lower", true);
    is_lower_ = offset_ == 0 ? lower : offset_ < 0;
  }

  std::string detail() const override { return offset_ == 0 ? "" : fmt::format("offset {}", offset_); }

 protected:
  bool is_triangle() const { return is_triangle_; }
  int64_t offset() const { return offset_; }

  // Where the triangle's elements are in a flattened square.
  Ints triangle_places(const Emitter& out, const Dim& size) const {
    const int64_t side = out.fixed(size, "the side of the matrix");
    const int64_t elements = table_size(out, size * size);
    Ints places;
    for (int64_t place = 0; place < elements; ++place) {
      const int64_t above = (place % side) - (place / side);
      if (is_lower_ ? above <= offset_ : above >= offset_) places.push_back(place);
    }
    return places;
  }

 private:
  bool is_triangle_;
  int64_t offset_;
  bool is_lower_;
};

class ExtractPart : public MatrixPart {
 public:
  using MatrixPart::MatrixPart;

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape squares = squares_at(ctx, In(0));
    if (!squares.has_rank()) return;
    const Dim length = squares[-1] - std::abs(offset());
    if (surely_at_most(length, 0))
      ctx.fail("the offset {} is outside a matrix of side {}", offset(), squares[-1].str());
    ctx.unify(Out(), squares.until(-2) + Shape{is_triangle() ? length * (length + 1) / 2 : length});
  }

  void lower(Emitter& out) const override {
    const Expr squares = Expr::input(out);
    if (!is_triangle()) {
      out.set_output(diagonal(squares, offset()));
      return;
    }
    const Dim side = squares.shape()[-1];
    out.set_output(squares.reshape(squares.shape().until(-2) + Shape{side * side})
                       .gather(-1, out.ints(triangle_places(out, side))));
  }
};

class MakeFromPart : public MatrixPart {
 public:
  using MatrixPart::MatrixPart;

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape vectors = ctx.shape(In(0));
    if (!vectors.has_rank()) return;
    const Dim side = (is_triangle() ? triangle_side(ctx, vectors[-1]) : vectors[-1]) + std::abs(offset());
    ctx.unify(Out(), vectors.until(-1) + Shape{side, side});
  }

  void lower(Emitter& out) const override {
    const Expr vectors = Expr::input(out);
    const Dim side = out.shape(Out())[-1];
    const auto with_zeros = [&](int64_t count) {
      return join({vectors, vectors.filled(vectors.shape().with(-1, count), 0)});
    };
    if (!is_triangle()) {
      const Expr on_diagonal = equal(places_above_diagonal(out, side), static_cast<double>(offset()));
      out.set_output(where(on_diagonal, with_zeros(std::abs(offset())).unsqueeze(offset() < 0 ? -2 : -1), 0));
      return;
    }
    const Ints places = triangle_places(out, side);
    Ints sources((side * side).number(), std::ssize(places));
    for (int64_t index = 0; index < std::ssize(places); ++index) sources[places[index]] = index;
    out.fit_output(with_zeros(1).gather(-1, out.ints(sources)));
  }

 private:
  static Dim triangle_side(const ShapeContext& ctx, const Dim& elements) {
    if (!elements.is_number()) return {};
    const Dim side = static_cast<int64_t>(std::sqrt(2 * static_cast<double>(elements.number())));
    if (side * (side + 1) / 2 != elements) ctx.fail("{} elements do not fill a triangle", elements.str());
    return side;
  }
};

class SumLogDiagonal : public OnMatrices {
 public:
  explicit SumLogDiagonal(AttrReader& attrs) { attrs.ignore_rest(); }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.unify(Out(), at_least_vector(with_rank_at_least(ctx, In(0), 2).until(-2)));
  }
  void lower(Emitter& out) const override {
    out.fit_output(logarithm(diagonal(Expr::input(out).ready(Works::on_floats))).reduce("ReduceSum", {-1}));
  }
};

// A matrix times its own transpose.
class Syrk : public OnMatrices {
 public:
  explicit Syrk(AttrReader& attrs)
      : transposes_(attrs.value_or<bool>("transpose", false)), alpha_(attrs.value_or<double>("alpha", 1)) {}

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape matrices = with_rank_at_least(ctx, In(0), 2);
    if (!matrices.has_rank()) return;
    ctx.unify(Out(), matrices.until(-2) + Shape::of_rank(2, matrices[transposes_ ? -1 : -2]));
  }

  Dim macs(const NodeFacts& facts) const override {
    return facts.shape(In(0)).elements() * facts.shape(Out()).from(-1).elements();
  }

  void lower(Emitter& out) const override {
    const Expr matrices = Expr::input(out);
    const Expr flipped = matrices.transposed();
    out.set_output(scaled(transposes_ ? matmul(flipped, matrices) : matmul(matrices, flipped), alpha_));
  }

  std::string detail() const override { return transposes_ ? "Aᵀ A" : "A Aᵀ"; }

 private:
  bool transposes_;
  double alpha_;
};

// B times a triangular matrix, or times its inverse.
class Triangular : public MxnetOperator {
 public:
  Triangular(AttrReader& attrs, bool inverts)
      : inverts_(inverts),
        transposes_(attrs.value_or<bool>("transpose", false)),
        on_right_(attrs.value_or<bool>("rightside", false)),
        lower_(attrs.value_or<bool>("lower", true)),
        alpha_(attrs.value_or<double>("alpha", 1)) {}

  Ports ports() const override { return {.inputs = data_inputs("A B")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.same_shape({In(1), Out()});
    if (const Shape b = with_rank_at_least(ctx, In(1), 2); b.has_rank()) {
      ctx.unify(In(0), b.until(-2) + Shape::of_rank(2, b[on_right_ ? -1 : -2]));
    }
    ctx.unify(Out(), squares_at(ctx, In(0)).with(on_right_ ? -2 : -1, Dim()));
  }

  Dim macs(const NodeFacts& facts) const override {
    return facts.shape(In(1)).elements() * (facts.shape(In(0)).from(-1).elements() + 1) / 2;
  }

  void lower(Emitter& out) const override {
    const Expr a = triangle(Expr::input(out, 0), lower_);
    const Expr b = scaled(Expr::input(out, 1), alpha_);
    if (inverts_) {
      const Expr system = a.transposed(transposes_ != on_right_);
      out.set_output(eliminate(system, b.transposed(on_right_)).solution.transposed(on_right_));
    } else {
      out.set_output(on_right_ ? matmul(b, a.transposed(transposes_)) : matmul(a.transposed(transposes_), b));
    }
  }

  std::string detail() const override {
    const std::string a = fmt::format("A{}{}", transposes_ ? "ᵀ" : "", inverts_ ? "⁻¹" : "");
    return on_right_ ? "B " + a : a + " B";
  }

 private:
  bool inverts_, transposes_, on_right_, lower_;
  double alpha_;
};

}  // namespace

void add_matrices(Catalogue& catalogue) {
  catalogue.add<ExtractPart>("_linalg_extractdiag linalg_extractdiag", Family::indexing, false);
  catalogue.add<ExtractPart>("_linalg_extracttrian linalg_extracttrian", Family::indexing, true);
  catalogue.add<MakeFromPart>("_linalg_makediag linalg_makediag", Family::reshaping, false);
  catalogue.add<MakeFromPart>("_linalg_maketrian linalg_maketrian", Family::reshaping, true);
  catalogue.add<SumLogDiagonal>("_linalg_sumlogdiag linalg_sumlogdiag", Family::reduction);
  catalogue.add<Syrk>("_linalg_syrk linalg_syrk", Family::layer);
  catalogue.add<Triangular>("_linalg_trmm linalg_trmm", Family::layer, false);
  catalogue.add<Triangular>("_linalg_trsm linalg_trsm", Family::layer, true);
}

}  // namespace mxviz::mxnet_ops::math

// Products that sum over axes of two tensors.
#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::math {
namespace {

constexpr std::string_view kInnerSize = "the inner size of the product";

struct Transposes {
  bool a = false, b = false;

  static Transposes read(AttrReader& attrs) {
    return {attrs.value_or<bool>("transpose_a", false), attrs.value_or<bool>("transpose_b", false)};
  }
  std::string str() const { return a || b ? fmt::format("A{} B{}", a ? "ᵀ" : "", b ? "ᵀ" : "") : ""; }
};

Transposes read_dot_attributes(AttrReader& attrs) {
  const Transposes transposes = Transposes::read(attrs);
  attrs.choice("forward_stype", {"None", "csr", "default", "row_sparse"}, "None");
  return transposes;
}

// Makes axis `a` of the first input and axis `b` of the second one size.
Dim pair_up(ShapeContext& ctx, int64_t a, int64_t b, std::string_view what) {
  const Dim size = ctx.same(ctx.shape(In(0))[a], ctx.shape(In(1))[b], what);
  ctx.unify(In(0), ctx.shape(In(0)).with(a, size));
  ctx.unify(In(1), ctx.shape(In(1)).with(b, size));
  return size;
}

// ONNX Runtime's MatMul does not take every empty operand.
bool lowered_as_zeros(Emitter& out) {
  if (!is_empty(out.shape(In(0))) && !is_empty(out.shape(In(1)))) return false;
  fill_output(out, 0);
  return true;
}

// Sums over pairs of axes. The result has the other axes of the first input, then those of the second.
class Contraction : public MxnetOperator {
 public:
  Ports ports() const override { return {.inputs = data_inputs("a b")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    if (!ctx.shape(In(0)).has_rank() || !ctx.shape(In(1)).has_rank()) return;
    const auto [in_a, in_b] = checked_pairs(ctx);
    for (size_t pair = 0; pair < in_a.size(); ++pair) pair_up(ctx, in_a[pair], in_b[pair], kInnerSize);
    const Shape result = others(ctx.shape(In(0)), in_a) + others(ctx.shape(In(1)), in_b);
    ctx.unify(Out(), gives_scalars() ? result : at_least_vector(result));
  }

  Dim macs(const NodeFacts& facts) const override {
    if (!facts.shape(In(0)).has_rank() || !facts.shape(In(1)).has_rank()) return {};
    return facts.shape(In(0)).elements() * others(facts.shape(In(1)), checked_pairs(facts).b).elements();
  }

  void lower(Emitter& out) const override {
    if (lowered_as_zeros(out)) return;
    Expr a = Expr::input(out, 0).ready(Works::on_numbers);
    Expr b = Expr::input(out, 1).ready(Works::on_numbers);
    const auto [in_a, in_b] = checked_pairs(out);
    const Shape rows = others(a.shape(), in_a);
    const Shape columns = others(b.shape(), in_b);
    if (in_a.empty()) {
      out.fit_output(a.reshape(rows + Shape::of_rank(columns.rank(), 1)) * b);
      return;
    }
    const Dim inner = a.shape().permuted(in_a).elements();
    a = a.transpose(moved_last(in_a, a.rank())).reshape(rows + Shape{inner});
    b = b.transpose(joined(in_b, other_axes(in_b, b.rank())));
    out.fit_output(matmul(a, b.reshape(columns.rank() == 0 ? Shape{inner} : Shape{inner, columns.elements()})));
  }

 protected:
  struct Pairs {
    Ints a, b;
  };

 private:
  virtual Pairs pairs(int64_t rank_a, int64_t rank_b) const = 0;
  virtual bool gives_scalars() const { return true; }

  Pairs checked_pairs(const NodeFacts& facts) const {
    const int64_t rank_a = facts.shape(In(0)).rank();
    const int64_t rank_b = facts.shape(In(1)).rank();
    if (gives_scalars() && (rank_a == 0 || rank_b == 0)) return {};
    const Pairs given = pairs(rank_a, rank_b);
    return {distinct_axes(given.a, rank_a), distinct_axes(given.b, rank_b)};
  }
  static Shape others(const Shape& shape, const Ints& axes) { return shape.permuted(other_axes(axes, shape.rank())); }
};

class Dot : public Contraction {
 public:
  explicit Dot(AttrReader& attrs) : transposes_(read_dot_attributes(attrs)) {}
  Ports ports() const override { return {.inputs = data_inputs("lhs rhs")}; }
  std::string detail() const override { return transposes_.str(); }

 private:
  Pairs pairs(int64_t rank_a, int64_t rank_b) const override {
    if (rank_a == 1 && rank_b == 1 && (transposes_.a || transposes_.b)) {
      throw Fault("shape", "two vectors cannot be transposed", "remove transpose_a and transpose_b");
    }
    return {{transposes_.a ? 0 : -1}, {transposes_.b ? -1 : 0}};
  }
  bool gives_scalars() const override { return false; }

  Transposes transposes_;
};

class NumpyDot : public Contraction {
 public:
  explicit NumpyDot(AttrReader& attrs) { attrs.ignore_rest(); }

 private:
  Pairs pairs(int64_t /*rank_a*/, int64_t rank_b) const override { return {{-1}, {rank_b == 1 ? 0 : -2}}; }
};

class Tensordot : public Contraction {
 public:
  explicit Tensordot(AttrReader& attrs)
      : pairs_{attrs.required<Ints>("a_axes_summed"), attrs.required<Ints>("b_axes_summed")} {
    if (pairs_.a.size() != pairs_.b.size()) {
      attrs.reject("b_axes_summed", fmt::format("a_axes_summed has {} axes, but b_axes_summed has {}", pairs_.a.size(),
                                                pairs_.b.size()));
    }
  }

 private:
  Pairs pairs(int64_t /*rank_a*/, int64_t /*rank_b*/) const override { return pairs_; }

  Pairs pairs_;
};

class TensordotOfEnds : public Contraction {
 public:
  explicit TensordotOfEnds(AttrReader& attrs) : count_(attrs.required<int64_t>("axes", at_least(0))) {}

 private:
  Pairs pairs(int64_t rank_a, int64_t rank_b) const override {
    if (count_ > std::min(rank_a, rank_b)) {
      throw Fault("shape", fmt::format("it sums over {} axes, but the inputs have {} and {}", count_, rank_a, rank_b));
    }
    return {axes_between(-count_, 0), all_axes(count_)};
  }

  int64_t count_;
};

// Products of matrices, one for each place along the other axes, which the inputs share.
class BatchProduct : public MxnetOperator {
 public:
  void infer_shapes(ShapeContext& ctx) const override {
    const Shape ranked = ctx.shape(In(0)).has_rank() ? ctx.shape(In(0)) : ctx.shape(In(1));
    if (!ranked.has_rank()) return;
    const int64_t rank = ranked.rank();
    if (rank < least_rank_) ctx.fail("the inputs need at least {} axes, but have {}", least_rank_, rank);
    ctx.ranked(In(0), rank);
    ctx.ranked(In(1), rank);
    const int64_t rows = normal_axis(row_axis_, rank);
    if (rows == rank - 1) ctx.fail("axis {} holds the columns, so it cannot hold the rows too", row_axis_);
    for (const int64_t axis : other_axes({rows}, rank - 1))
      pair_up(ctx, axis, axis, fmt::format("the size of batch axis {}", axis));
    pair_up(ctx, transposes_.a ? rows : -1, transposes_.b ? -1 : rows, kInnerSize);
    const Shape a = ctx.shape(In(0));
    ctx.unify(Out(), a.with(rows, a[transposes_.a ? -1 : rows]).with(-1, ctx.shape(In(1))[transposes_.b ? rows : -1]));
    ctx.same_shape({In(2), Out()});
  }

  Dim macs(const NodeFacts& facts) const override {
    const Shape result = facts.shape(Out());
    return result.has_rank() ? facts.shape(In(0)).elements() * result[-1] : Dim();
  }

  std::string detail() const override { return transposes_.str(); }

 protected:
  BatchProduct(Transposes transposes, int64_t least_rank, int64_t row_axis)
      : transposes_(transposes), least_rank_(least_rank), row_axis_(row_axis) {}

  Expr product(Emitter& out) const {
    const auto operand = [&](size_t index, bool transposed) {
      return Expr::input(out, index).ready(Works::on_numbers).swap_axes(row_axis_, -2).transposed(transposed);
    };
    const Expr a = operand(0, transposes_.a);
    return matmul(a, operand(1, transposes_.b)).swap_axes(row_axis_, -2);
  }

 private:
  Transposes transposes_;
  int64_t least_rank_, row_axis_;
};

class BatchDot : public BatchProduct {
 public:
  explicit BatchDot(AttrReader& attrs) : BatchProduct(read_dot_attributes(attrs), 3, -2) {}
  Ports ports() const override { return {.inputs = data_inputs("lhs rhs")}; }
  void lower(Emitter& out) const override {
    if (!lowered_as_zeros(out)) out.fit_output(product(out));
  }
};

class Gemm : public BatchProduct {
 public:
  Gemm(AttrReader& attrs, bool adds) : Gemm(attrs, Transposes::read(attrs), adds) {}

  Ports ports() const override { return {.inputs = data_inputs(beta_ ? "A B C" : "A B")}; }

  void lower(Emitter& out) const override {
    const Expr result = scaled(product(out), alpha_);
    out.fit_output(beta_ && beta_ != 0 ? result + scaled(Expr::input(out, 2), *beta_) : result);
  }

 private:
  Gemm(AttrReader& attrs, Transposes transposes, bool adds)
      : BatchProduct(transposes, 2, attrs.value_or<int64_t>("axis", -2)),
        alpha_(attrs.value_or<double>("alpha", 1)),
        beta_(adds ? std::optional(attrs.value_or<double>("beta", 1)) : std::nullopt) {}

  double alpha_;
  std::optional<double> beta_;
};

class Matmul : public MxnetOperator {
 public:
  explicit Matmul(AttrReader& attrs) { attrs.ignore_rest(); }

  Ports ports() const override { return {data_inputs("a b"), {{.suffix = "out"}}}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape a = ctx.shape(In(0));
    const Shape b = ctx.shape(In(1));
    if (!a.has_rank() || !b.has_rank()) return;
    if (a.rank() == 0 || b.rank() == 0) ctx.fail("a scalar has no matrix product");
    pair_up(ctx, -1, b.rank() == 1 ? 0 : -2, kInnerSize);
    const Shape columns = b.rank() == 1 ? Shape::scalar() : b.from(-1);
    ctx.unify(Out(), ctx.broadcast(a.until(-2), b.until(-2)) + a.slice(-2, -1) + columns);
  }

  Dim macs(const NodeFacts& facts) const override {
    return facts.shape(Out()).elements() * facts.shape(In(0)).from(-1).elements();
  }

  void lower(Emitter& out) const override {
    if (lowered_as_zeros(out)) return;
    const Expr a = Expr::input(out, 0).ready(Works::on_numbers);
    out.fit_output(matmul(a, Expr::input(out, 1).ready(Works::on_numbers)));
  }
};

}  // namespace

void add_products(Catalogue& catalogue) {
  catalogue.add<Dot>("dot _sparse_dot", Family::layer);
  catalogue.add<NumpyDot>("_np_dot", Family::layer);
  catalogue.add<NumpyDot>("_npi_dot", Family::layer);
  catalogue.add<Tensordot>("_npi_tensordot", Family::layer);
  catalogue.add<TensordotOfEnds>("_npi_tensordot_int_axes", Family::layer);
  catalogue.add<BatchDot>("batch_dot _npx_batch_dot", Family::layer);
  catalogue.add<Gemm>("_linalg_gemm linalg_gemm", Family::layer, true);
  catalogue.add<Gemm>("_linalg_gemm2 linalg_gemm2", Family::layer, false);
  catalogue.add<Matmul>("_npi_matmul", Family::layer);
}

}  // namespace mxviz::mxnet_ops::math

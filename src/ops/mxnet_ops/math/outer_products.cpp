// Products that sum over nothing: Kronecker's, Khatri and Rao's, and the cross product.
#include <array>

#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/shared/expr.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::math {
namespace {

class Kron : public MxnetOperator {
 public:
  explicit Kron(AttrReader& attrs) { attrs.ignore_rest(); }

  Ports ports() const override { return {.inputs = data_inputs("a b")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    if (!ctx.shape(In(0)).has_rank() || !ctx.shape(In(1)).has_rank()) return;
    Shape result = aligned(ctx, 0);
    for (int64_t axis = 0; axis < result.rank(); ++axis) result[axis] = result[axis] * aligned(ctx, 1)[axis];
    ctx.unify(Out(), result);
  }

  Dim macs(const NodeFacts& facts) const override { return facts.shape(Out()).elements(); }

  void lower(Emitter& out) const override {
    const auto spread = [&](size_t input) {
      Dims sizes;
      for (const Dim& size : aligned(out, input))
        sizes.insert(sizes.end(), {input == 0 ? size : 1, input == 0 ? 1 : size});
      return Expr::input(out, input).ready(Works::on_numbers).reshape(sizes);
    };
    const Expr blocks = spread(0);
    out.fit_output((blocks * spread(1)).reshape(out.shape(Out())));
  }

 private:
  static Shape aligned(const NodeFacts& facts, size_t input) {
    return raised_to_rank(facts.shape(In(input)), facts.shape(In(1 - input)).rank());
  }
};

class KhatriRao : public MxnetOperator {
 public:
  explicit KhatriRao(AttrReader& attrs) : count_(attrs.num_args()) { attrs.ignore_rest(); }

  Ports ports() const override { return {.inputs = numbered_inputs(count_)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    Shape result = {1, Dim()};
    for (size_t index = 0; index < count_; ++index) {
      const Shape matrix = ctx.ranked(In(index), 2);
      result = {result[0] * matrix[0], ctx.same(result[1], matrix[1], "the number of columns")};
    }
    ctx.unify(Out(), result);
  }

  Dim macs(const NodeFacts& facts) const override { return count_ == 1 ? 0 : facts.shape(Out()).elements(); }

  void lower(Emitter& out) const override {
    Expr result = Expr::input(out).ready(Works::on_numbers);
    for (size_t index = 1; index < count_; ++index) {
      const Expr next = Expr::input(out, index).ready(Works::on_numbers);
      result = (result.unsqueeze(1) * next).reshape({result.shape()[0] * next.shape()[0], next.shape()[1]});
    }
    out.fit_output(result);
  }

 private:
  size_t count_;
};

// A vector of two components lies in the plane, so two of those give the third component alone.
class Cross : public MxnetOperator {
 public:
  explicit Cross(AttrReader& attrs)
      : axes_{attrs.value_or<int64_t>("axisa", -1), attrs.value_or<int64_t>("axisb", -1)},
        result_axis_(attrs.value_or<int64_t>("axisc", -1)) {}

  Ports ports() const override { return {.inputs = data_inputs("a b")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape a = ctx.shape(In(0));
    const Shape b = ctx.shape(In(1));
    if (!a.has_rank() || !b.has_rank()) return;
    const Dim longer = max(a[axes_[0]], b[axes_[1]]);
    if (surely_less(3, longer) || surely_less(min(a[axes_[0]], b[axes_[1]]), 2)) {
      ctx.fail("the vectors need 2 or 3 components, but have {} and {}", a[axes_[0]].str(), b[axes_[1]].str());
    }
    const Shape batch = ctx.broadcast(a.without(axes_[0]), b.without(axes_[1]));
    if (longer.is_number()) ctx.unify(Out(), longer == 2 ? batch : batch.inserted(result_axis_, 3));
  }

  void lower(Emitter& out) const override {
    const auto length = [&](size_t input) {
      return out.fixed(out.shape(In(input))[axes_[input]], "the length of a vector");
    };
    const auto component = [&](size_t input, int64_t index) {
      const Expr vector = Expr::input(out, input).ready(Works::on_numbers);
      return index < length(input) ? vector.at(axes_[input], index) : vector.at(axes_[input], 0) * 0;
    };
    const auto area = [&](int64_t first, int64_t second) {
      return component(0, first) * component(1, second) - component(0, second) * component(1, first);
    };
    if (length(0) == 2 && length(1) == 2) {
      out.fit_output(area(0, 1));
      return;
    }
    const int64_t axis = out.shape(Out()).axis(result_axis_);
    out.fit_output(
        out.concat({area(1, 2).unsqueeze(axis), area(2, 0).unsqueeze(axis), area(0, 1).unsqueeze(axis)}, axis));
  }

 private:
  std::array<int64_t, 2> axes_;
  int64_t result_axis_;
};

}  // namespace

void add_outer_products(Catalogue& catalogue) {
  catalogue.add<Kron>("_npi_kron", Family::arithmetic);
  catalogue.add<KhatriRao>("khatri_rao", Family::arithmetic);
  catalogue.add<Cross>("_npi_cross", Family::arithmetic);
}

}  // namespace mxviz::mxnet_ops::math

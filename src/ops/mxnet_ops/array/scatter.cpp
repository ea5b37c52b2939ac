// Operators that write elements at positions which another array gives.
#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/array/lowering.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/expr.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

// Writes into zeros, or into a first input.
class ScatterNd : public MxnetOperator {
 public:
  ScatterNd(AttrReader& attrs, bool has_base) : shape_(attrs.shape("shape", true)), updates_(has_base ? 1 : 0) {}
  Ports ports() const override { return {.inputs = data_inputs(updates_ == 1 ? "lhs rhs indices" : "data indices")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    if (updates_ == 1) ctx.same_shape({In(0), Out()});
    ctx.unify(In(updates_), indexed_shape(ctx.unify(Out(), shape_), ctx.shape(In(updates_ + 1))));
  }
  void infer_types(ShapeContext& ctx) const override { ctx.same_type({In(0), In(updates_), Out()}); }
  void lower(Emitter& out) const override {
    const Value base = updates_ == 1 ? out.input(0) : out.filled(out.shape(Out()), 0, output_dtype(out));
    out.set_output(
        out.emit("ScatterND", {base, coordinates_last(Expr::input(out, updates_ + 1)), out.input(updates_)}));
  }

 private:
  Shape shape_;
  size_t updates_;  // which input they are; the indices follow
};

class IndexCopy : public MxnetOperator {
 public:
  explicit IndexCopy(AttrReader& attrs) { attrs.ignore_rest(); }
  Ports ports() const override { return {.inputs = data_inputs("old_tensor index_vector new_tensor")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.same_shape({In(0), Out()});
    const Dim count = ctx.ranked(In(1), 1)[0];
    ctx.unify(In(2), data.with(0, count));
    if (data.has_rank() && surely_less(data[0], count)) {
      ctx.fail("cannot copy {} rows into an array of {}", count.str(), data[0].str());
    }
  }
  void infer_types(ShapeContext& ctx) const override { ctx.same_type({In(0), In(2), Out()}); }
  void lower(Emitter& out) const override {
    const Value rows = out.unsqueeze(out.cast(out.input(1), DType::int64), {1});
    out.set_output(out.emit("ScatterND", {out.input(0), rows, out.input(2)}));
  }
};

class IndexUpdate : public MxnetOperator {
 public:
  IndexUpdate(AttrReader& attrs, bool adds) : adds_(adds) { attrs.ignore_rest(); }
  Ports ports() const override { return {.inputs = data_inputs("a ind val")}; }

  void infer_shapes(ShapeContext& ctx) const override { ctx.same_shape({In(0), Out()}); }
  void infer_types(ShapeContext& ctx) const override { ctx.same_type({In(0), In(2), Out()}); }
  void lower(Emitter& out) const override {
    const Expr indices = Expr::input(out, 1).reshape(raised_to_rank(out.shape(In(1)), 2));
    const Value updates = out.expand(out.input(2), indexed_shape(out.shape(In(0)), indices.shape()));
    const Value places = coordinates_last(indices);
    if (!adds_) return out.set_output(out.emit("ScatterND", {out.input(0), places, updates}));
    // Runtimes do not add float16 here.
    const DType dtype = output_dtype(out) == DType::float16 ? DType::float32 : output_dtype(out);
    out.fit_output(out.emit("ScatterND", {out.cast(out.input(0), dtype), places, out.cast(updates, dtype)},
                            {{"reduction", "add"}}));
  }

 private:
  bool adds_;
};

// data[mask] = value, where the mask covers a run of axes.
class MaskedAssign : public MxnetOperator {
 public:
  MaskedAssign(AttrReader& attrs, bool takes_scalar)
      : first_axis_(attrs.value_or<int64_t>("start_axis", 0, at_least(0))) {
    if (takes_scalar) scalar_ = attrs.required<double>("value");
  }
  Ports ports() const override { return {.inputs = data_inputs(scalar_ ? "data mask" : "data mask value")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.same_shape({In(0), Out()});
    const Shape mask = ctx.shape(In(1));
    if (!data.has_rank() || !mask.has_rank()) return;
    if (first_axis_ > data.rank() - mask.rank()) {
      ctx.fail("a mask of {} does not fit into {} from axis {}", mask.str(), data.str(), first_axis_);
    }
    ctx.unify(In(1), data.slice(first_axis_, first_axis_ + mask.rank()));
  }
  void infer_types(ShapeContext& ctx) const override { ctx.same_type({In(0), In(2), Out()}); }
  void lower(Emitter& out) const override {
    const Expr data = Expr::input(out);
    const Shape mask = out.shape(In(1));
    const int64_t trailing = data.rank() - first_axis_ - mask.rank();
    Expr value = scalar_ ? data.constant(*scalar_) : Expr::input(out, 2);
    if (surely_equal(value.shape().elements(), 1)) value = value.reshape(Shape::scalar());
    const bool is_one_for_all_places = value.rank() == trailing + 1 && surely_equal(value.shape()[0], 1);
    if (is_one_for_all_places) value = value.reshape(value.shape().from(1));
    if (value.rank() > trailing) Emitter::block("it takes a value of its own for each place that the mask selects");
    out.set_output(where(Expr::input(out, 1).truth().reshape(mask + Shape::of_rank(trailing, 1)), value, data));
  }

 private:
  int64_t first_axis_;
  std::optional<double> scalar_;
};

// Clears the rows that are not listed.
class Retain : public TypedByFirstInput {
 public:
  explicit Retain(AttrReader& attrs) { attrs.ignore_rest(); }
  Ports ports() const override { return {.inputs = data_inputs("data indices")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.same_shape({In(0), Out()});
    with_rank_at_least(ctx, In(0), 1);
  }
  void lower(Emitter& out) const override {
    const Expr data = Expr::input(out);
    out.set_output(where(is_among(data.shape()[0], Expr::input(out, 1)).along(0, data.rank()), data, 0));
  }
};

// A function that changes an array in place. MXNet lists it as an operator, but cannot infer or run it in a graph.
class InPlaceFunction : public MxnetOperator {
 public:
  InPlaceFunction(AttrReader& attrs, const char* inputs) : inputs_(inputs) { attrs.ignore_rest(); }
  Ports ports() const override { return {.inputs = data_inputs(inputs_)}; }

  void infer_shapes(ShapeContext& /*ctx*/) const override {}
  void infer_types(ShapeContext& /*ctx*/) const override {}

 private:
  std::string_view inputs_;
};

}  // namespace

void add_scatters(Catalogue& catalogue) {
  catalogue.add<ScatterNd>("scatter_nd", Family::indexing, false);
  catalogue.add<ScatterNd>("_scatter_set_nd _npi_scatter_set_nd", Family::indexing, true);
  catalogue.add<IndexCopy>("_contrib_index_copy", Family::indexing);
  catalogue.add<IndexUpdate>("_npx_index_add", Family::indexing, true);
  catalogue.add<IndexUpdate>("_npx_index_update", Family::indexing, false);
  catalogue.add<MaskedAssign>("_npi_boolean_mask_assign_scalar", Family::indexing, true);
  catalogue.add<MaskedAssign>("_npi_boolean_mask_assign_tensor", Family::indexing, false);
  catalogue.add<Retain>("_sparse_retain", Family::indexing);
  catalogue.add<InPlaceFunction>("fill_element_0index", Family::indexing, "lhs mhs rhs").infers = false;
  catalogue.add<InPlaceFunction>("_onehot_encode", Family::indexing, "lhs rhs").infers = false;
  catalogue.add<InPlaceFunction>("_set_value", Family::source, "").infers = false;
  catalogue.add<InPlaceFunction>("_imdecode", Family::source, "mean").infers = false;
}

}  // namespace mxviz::mxnet_ops::arrays

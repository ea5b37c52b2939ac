// Operators whose output has a size that depends on the data.
#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/array/rules.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/expr.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

// The entries that a mask over the leading axes selects, along one new first axis.
Shape masked_shape(ShapeContext& ctx) {
  const Shape data = ctx.shape(In(0));
  const Shape mask = ctx.shape(In(1));
  if (!data.has_rank() || !mask.has_rank()) return {};
  ctx.unify(In(1), data.until(mask.rank()));
  return data.from(mask.rank()).inserted(0, ctx.data_dependent());
}

void lower_masked(Emitter& out) {
  const Shape data = out.shape(In(0));
  const Shape mask = out.shape(In(1));
  const Value rows = out.reshape(out.input(0), data.from(mask.rank()).inserted(0, mask.elements()));
  const Value selected = out.reshape(out.cast(out.input(1), DType::boolean), {mask.elements()});
  out.set_output(out.emit("Compress", {rows, selected}, {{"axis", 0}}));
}

class BooleanMask : public TypedByFirstInput {
 public:
  explicit BooleanMask(AttrReader& attrs) {
    attrs.value_or<int64_t>("axis", 0, {.low = 0, .high = 0});  // MXNet has no other
  }
  Ports ports() const override { return {.inputs = data_inputs("data index")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.ranked(In(1), 1);
    ctx.unify(Out(), masked_shape(ctx));
  }
  void lower(Emitter& out) const override { lower_masked(out); }
};

// data[indices], where the indices are row numbers or a mask.
class AdvancedIndexing : public TypedByFirstInput {
 public:
  explicit AdvancedIndexing(AttrReader& attrs) { attrs.ignore_rest(); }
  Ports ports() const override { return {.inputs = data_inputs("data indices")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const MaybeDType kind = ctx.dtype(In(1));
    if (!kind) return;
    ctx.unify(Out(), kind == DType::boolean ? masked_shape(ctx) : ctx.shape(In(1)) + ctx.shape(In(0)).without(0));
  }
  void lower(Emitter& out) const override {
    if (out.dtype(In(1)) == DType::boolean) return lower_masked(out);
    out.set_output(Expr::input(out).gather(0, Expr::input(out, 1).cast(DType::int64)));
  }
};

class NonZero : public MxnetOperator {
 public:
  explicit NonZero(AttrReader& attrs) { attrs.ignore_rest(); }
  Ports ports() const override { return {.inputs = data_inputs("x")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = at_least_vector(ctx.shape(In(0)));
    ctx.unify(Out(), Shape{ctx.data_dependent(), data.has_rank() ? data.rank() : Dim()});
  }
  void infer_types(ShapeContext& ctx) const override { ctx.unify(Out(), DType::int64); }
  void lower(Emitter& out) const override {
    const Value mask = out.reshape(out.cast(out.input(0), DType::boolean), at_least_vector(out.shape(In(0))));
    out.set_output(out.transpose(out.emit("NonZero", {mask}), {1, 0}));
  }
};

class Unique : public MxnetOperator {
 public:
  explicit Unique(AttrReader& attrs) : axis_(attrs.optional<int64_t>("axis")) {
    if (attrs.value_or<bool>("return_index", false)) extras_.push_back(kFirstPlaces);
    if (attrs.value_or<bool>("return_inverse", false)) extras_.push_back(kInverse);
    if (attrs.value_or<bool>("return_counts", false)) extras_.push_back(kCounts);
  }
  Ports ports() const override { return {data_inputs("data"), numbered_outputs(1 + extras_.size())}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = searched(ctx);
    if (!data.has_rank()) return;
    const Dim count = ctx.data_dependent();
    ctx.unify(Out(0), data.with(axis_.value_or(0), count));
    for (size_t i = 0; i < extras_.size(); ++i) {
      ctx.unify(Out(i + 1), Shape{extras_[i] == kInverse ? data[axis_.value_or(0)] : count});
    }
  }
  void infer_types(ShapeContext& ctx) const override {
    ctx.same_type({In(0), Out(0)});
    for (size_t i = 0; i < extras_.size(); ++i) ctx.unify(Out(i + 1), DType::int64);
  }
  void lower(Emitter& out) const override {
    const Shape shape = searched(out);
    Value data = out.reshape(out.input(0), shape);
    if (!is_float(out.dtype(data))) data = out.cast(data, DType::int64);  // the one integer that all runtimes take
    Attributes attributes;
    if (shape.rank() > 1) attributes.emplace_back("axis", shape.axis(axis_.value_or(0)));
    const Values results = out.emit("Unique", {data}, attributes, 4);
    out.set_output(0, out.cast(results[0], output_dtype(out)));
    for (size_t i = 0; i < extras_.size(); ++i) out.set_output(i + 1, results[extras_[i]]);
  }
  std::string detail() const override { return axis_ ? axis_text(axis_) : ""; }

 private:
  // The outputs of ONNX's Unique.
  static constexpr size_t kFirstPlaces = 1, kInverse = 2, kCounts = 3;

  Shape searched(const NodeFacts& facts) const { return at_least_vector(flat_unless(axis_, facts.shape(In(0)))); }

  MaybeInt axis_;
  std::vector<size_t> extras_;
};

}  // namespace

void add_selections(Catalogue& catalogue) {
  catalogue.add<BooleanMask>("_contrib_boolean_mask _npi_boolean_mask", Family::indexing);
  catalogue.add<AdvancedIndexing>("_npi_advanced_indexing", Family::indexing);
  catalogue.add<NonZero>("_npx_nonzero _npi_nonzero", Family::indexing);
  catalogue.add<Unique>("_npi_unique", Family::indexing);
}

}  // namespace mxviz::mxnet_ops::arrays

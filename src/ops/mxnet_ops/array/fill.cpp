// Arrays of one value, and arrays that depend only on the shape of another.
#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/array/lowering.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/loops.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

double read_fill_value(AttrReader& attrs) {
  if (!attrs.has("value_type")) return attrs.required<double>("value");
  return read_typed_number(attrs, {"int_value", "uint_value", "double_value"});
}

// Sizes that `shape` leaves open come from the readers of the output, as the batch size of an RNN's first state does.
class Fill : public WithoutInputs {
 public:
  Fill(AttrReader& attrs, std::optional<double> value)
      : WithoutInputs(read_output_dtype(attrs)),
        shape_(attrs.shape("shape")),
        value_(value ? *value : read_fill_value(attrs)),
        shows_value_(!value) {}

  void infer_shapes(ShapeContext& ctx) const override { ctx.unify(Out(), shape_); }
  void lower(Emitter& out) const override { fill_output(out, value_); }
  std::string detail() const override { return shows_value_ ? shortest_text(value_) : ""; }

 private:
  Shape shape_;
  double value_;
  bool shows_value_;
};

class UntypedZeros : public MxnetOperator {
 public:
  explicit UntypedZeros(AttrReader& attrs)
      : shape_(attrs.shape("shape")), dtype_(dtype_of_code(attrs.value_or<int64_t>("dtype", -1))) {
    attrs.ignore({"ctx"});
  }
  Ports ports() const override { return {}; }

  void infer_shapes(ShapeContext& ctx) const override { ctx.unify(Out(), shape_); }
  void infer_types(ShapeContext& ctx) const override { ctx.unify(Out(), dtype_); }
  void lower(Emitter& out) const override { fill_output(out, 0); }

 private:
  Shape shape_;
  MaybeDType dtype_;
};

class FillLike : public MxnetOperator {
 public:
  FillLike(AttrReader& attrs, double value) : value_(value) { attrs.ignore_rest(); }

  void infer_shapes(ShapeContext& ctx) const override { ctx.same_shape({In(0), Out()}); }
  void lower(Emitter& out) const override { fill_output(out, value_); }

 private:
  double value_;
};

class FullLike : public MxnetOperator {
 public:
  explicit FullLike(AttrReader& attrs)
      : value_(attrs.required<double>("fill_value")), dtype_(attrs.optional<DType>("dtype")) {
    attrs.ignore({"ctx"});
  }
  Ports ports() const override { return {.inputs = data_inputs("a")}; }

  void infer_shapes(ShapeContext& ctx) const override { ctx.same_shape({In(0), Out()}); }
  void infer_types(ShapeContext& ctx) const override { ctx.unify(Out(), dtype_ ? dtype_ : ctx.dtype(In(0))); }
  void lower(Emitter& out) const override { fill_output(out, value_); }
  std::string detail() const override { return shortest_text(value_); }

 private:
  double value_;
  MaybeDType dtype_;
};

// Tells of its input's shape, in int64.
class ShapeReader : public MxnetOperator {
 public:
  void infer_types(ShapeContext& ctx) const override { ctx.unify(Out(), DType::int64); }
};

class ShapeArray : public ShapeReader {
 public:
  explicit ShapeArray(AttrReader& attrs) { attrs.ignore_rest(); }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.shape(In(0));
    ctx.unify(Out(), Shape{data.has_rank() ? data.rank() : Dim()});
  }
  void lower(Emitter& out) const override { out.set_output(out.emit("Shape", {out.input(0)})); }
};

class SizeArray : public ShapeReader {
 public:
  explicit SizeArray(AttrReader& attrs) { attrs.ignore_rest(); }

  void infer_shapes(ShapeContext& ctx) const override { ctx.unify(Out(), Shape{1}); }
  void lower(Emitter& out) const override { out.fit_output(out.emit("Size", {out.input(0)})); }
};

// The coordinates of every element along `axes`, stacked on a new axis at `place`.
Value coordinate_grid(Emitter& out, const Shape& shape, const Ints& axes, int64_t place) {
  unrolled(std::ssize(axes), "axes", /*nodes_each=*/10);
  Values planes;
  for (const int64_t axis : axes) planes.push_back(coordinates(out, shape, axis).unsqueeze(place));
  return out.concat(planes, place);
}

class IndexArray : public ShapeReader {
 public:
  explicit IndexArray(AttrReader& attrs) : axes_(attrs.optional<Ints>("axes")) {}

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.shape(In(0));
    if (!data.has_rank()) return;
    for (const int64_t axis : axes_.value_or(Ints{})) data.axis(axis);
    ctx.unify(Out(), data.inserted(-1, axes_ ? std::ssize(*axes_) : data.rank()));
  }
  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    const Shape data = out.shape(In(0));
    out.set_output(coordinate_grid(out, data, axes_.value_or(all_axes(data.rank())), data.rank()));
  }
  std::string detail() const override { return axes_text(axes_.value_or(Ints{})); }

 private:
  std::optional<Ints> axes_;
};

class Indices : public WithoutInputs {
 public:
  explicit Indices(AttrReader& attrs)
      : WithoutInputs(read_output_dtype(attrs, is_from_mxnet2(attrs) ? DType::int64 : DType::int32)),
        sizes_(attrs.required<Ints>("dimensions", at_least(0))) {}

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.unify(Out(), Shape(sizes_).inserted(0, std::ssize(sizes_)));
  }
  void lower(Emitter& out) const override {
    if (!lower_if_empty(out)) out.fit_output(coordinate_grid(out, Shape(sizes_), all_axes(std::ssize(sizes_)), 0));
  }

 private:
  Ints sizes_;
};

class DiagonalIndices : public ShapeReader {
 public:
  explicit DiagonalIndices(AttrReader& attrs) { attrs.ignore_rest(); }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = with_rank_at_least(ctx, In(0), 2);
    if (!data.has_rank()) return;
    Dim side;
    for (const Dim& size : data) side = ctx.same(side, size, "the size of every axis");
    ctx.unify(Out(), Shape{data.rank(), side});
  }
  void lower(Emitter& out) const override {
    if (!lower_if_empty(out)) out.set_output(coordinates(out, out.shape(Out()), 1));
  }
};

}  // namespace

void add_fills(Catalogue& catalogue) {
  using Given = std::optional<double>;
  for (const std::string prefix : {"_", "_npi_"}) {
    catalogue.add<Fill>(prefix + "zeros", Family::source, Given(0));
    catalogue.add<Fill>(prefix + "ones", Family::source, Given(1));
    catalogue.add<Fill>(prefix + "full", Family::source, Given());
  }
  catalogue.add<UntypedZeros>("_zeros_without_dtype", Family::source);
  catalogue.add<FillLike>("zeros_like _sparse_zeros_like", Family::source, 0.0);
  catalogue.add<FillLike>("ones_like", Family::source, 1.0);
  catalogue.add<FullLike>("_npi_full_like", Family::source);
  catalogue.add<ShapeArray>("shape_array _npx_shape_array", Family::source);
  catalogue.add<SizeArray>("size_array", Family::source);
  catalogue.add<IndexArray>("_contrib_index_array", Family::source);
  catalogue.add<Indices>("_npi_indices", Family::source);
  catalogue.add<DiagonalIndices>("_npi_diag_indices_from", Family::source);
}

}  // namespace mxviz::mxnet_ops::arrays

// Operators that read elements at positions which another array gives. Those may be floats, and are then truncated.
#include <algorithm>

#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/array/lowering.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/loops.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

// The indices as int64, brought into an axis of `size` as `mode` says.
Expr bounded_indices(const Expr& indices, const Dim& size, std::string_view mode) {
  if (mode == "raise") return indices.cast(DType::int64);
  if (mode == "wrap") return indices.cast(DType::int64).apply("Mod", {indices.out().size(size)});
  // Clip takes integers only from opset 12, so floats are clipped as they are while the bound is exact.
  constexpr int64_t kExactInFloat32 = 1 << 24;
  const bool stays_float = indices.dtype() == DType::float32 && surely_at_most(size, kExactInFloat32);
  const Expr places = indices.cast(stays_float ? DType::float32 : DType::int64);
  return places.apply("Clip", {places.constant(0), places.size(size - 1)}).cast(DType::int64);
}

class Embedding : public MxnetOperator {
 public:
  explicit Embedding(AttrReader& attrs)
      : rows_(attrs.required<int64_t>("input_dim", at_least(1))),
        width_(attrs.required<int64_t>("output_dim", at_least(1))),
        dtype_(attrs.value_or<DType>("dtype", DType::float32)) {
    attrs.value_or<bool>("sparse_grad", false);
    attrs.ignore({"deterministic"});
  }
  Ports ports() const override { return {.inputs = {{.name = "data"}, {.name = "weight", .slot = Slot::weight}}}; }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.unify(In(1), Shape{rows_, width_});
    const Shape result = ctx.unify(Out(), ctx.shape(In(0)).inserted(-1, width_));
    ctx.unify(In(0), result.without(-1));
  }
  void infer_types(ShapeContext& ctx) const override {
    if (ctx.same_type({In(1), Out()})) return;
    ctx.unify(In(1), dtype_);
    ctx.unify(Out(), dtype_);
  }
  void lower(Emitter& out) const override {
    out.set_output(Expr::input(out, 1).gather(0, bounded_indices(Expr::input(out), rows_, "clip")));
  }
  std::string detail() const override { return fmt::format("{} → {}", rows_, width_); }

 private:
  int64_t rows_, width_;
  DType dtype_;
};

class Take : public TypedByFirstInput {
 public:
  explicit Take(AttrReader& attrs)
      : axis_(attrs.value_or<int64_t>("axis", 0)), mode_(attrs.choice("mode", {"clip", "raise", "wrap"}, "clip")) {}
  Ports ports() const override { return {.inputs = data_inputs("a indices")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.shape(In(0));
    if (!data.has_rank()) return;
    const int64_t axis = data.axis(axis_);
    ctx.unify(Out(), data.until(axis) + ctx.shape(In(1)) + data.from(axis + 1));
  }
  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    const Shape data = out.shape(In(0));
    out.set_output(Expr::input(out).gather(axis_, bounded_indices(Expr::input(out, 1), data[axis_], mode_)));
  }
  std::string detail() const override { return axis_text(axis_) + (mode_ == "clip" ? "" : ", " + mode_); }

 private:
  int64_t axis_;
  std::string mode_;
};

// One element along `axis` for each position on the other axes.
void lower_pick(Emitter& out, int64_t axis, std::string_view mode) {
  const Shape data = out.shape(In(0));
  const Expr indices = bounded_indices(Expr::input(out, 1), data[axis], mode).reshape(data.with(axis, 1));
  out.fit_output(out.emit("GatherElements", {out.input(0), indices}, {{"axis", data.axis(axis)}}));
}

class Pick : public TypedByFirstInput {
 public:
  explicit Pick(AttrReader& attrs)
      : axis_(attrs.value_or<int64_t>("axis", -1)),
        keeps_axis_(attrs.value_or<bool>("keepdims", false)),
        mode_(attrs.choice("mode", {"clip", "wrap"}, "clip")) {}
  Ports ports() const override { return {.inputs = data_inputs("data index")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.shape(In(0));
    const Shape indices = ctx.shape(In(1));
    if (!data.has_rank()) return;
    const auto reduced = [&](bool keep) {
      return keep || data.rank() == 1 ? data.with(axis_, 1) : data.without(axis_);
    };
    ctx.unify(Out(), reduced(keeps_axis_));
    if (!indices.has_rank()) {
      if (data.is_known()) ctx.unify(In(1), reduced(false));  // either form would do; MXNet chooses this one
    } else if (indices.rank() > 0) {
      ctx.unify(In(1), reduced(indices.rank() == data.rank()));
    }
  }
  void lower(Emitter& out) const override {
    if (!lower_if_empty(out)) lower_pick(out, axis_, mode_);
  }
  std::string detail() const override { return axis_text(axis_) + (mode_ == "clip" ? "" : ", " + mode_); }

 private:
  int64_t axis_;
  bool keeps_axis_;
  std::string mode_;
};

class BatchTake : public MxnetOperator {
 public:
  explicit BatchTake(AttrReader& attrs) { attrs.ignore_rest(); }
  Ports ports() const override { return {.inputs = data_inputs("a indices")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = with_rank_at_least(ctx, In(0), 2);
    const Shape indices = ctx.same_shape({In(1), Out()});
    if (!data.has_rank()) return;
    ctx.same(data.without(-1).elements(), indices.elements(), "the number of rows and of indices");
  }
  void infer_types(ShapeContext& ctx) const override {
    ctx.same_type({In(0), Out()});
    ctx.unify(In(1), DType::int32);
  }
  void lower(Emitter& out) const override { lower_pick(out, -1, "clip"); }
};

class GatherNd : public TypedByFirstInput {
 public:
  explicit GatherNd(AttrReader& attrs) { attrs.ignore_rest(); }
  Ports ports() const override { return {.inputs = data_inputs("data indices")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.unify(Out(), indexed_shape(ctx.shape(In(0)), ctx.shape(In(1))));
  }
  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    out.set_output(out.emit("GatherND", {out.input(0), coordinates_last(Expr::input(out, 1))}));
  }
};

class OneHot : public MxnetOperator {
 public:
  explicit OneHot(AttrReader& attrs)
      : depth_(attrs.required<int64_t>("depth", at_least(0))),
        on_(attrs.value_or<double>("on_value", 1)),
        off_(attrs.value_or<double>("off_value", 0)),
        dtype_(attrs.value_or<DType>("dtype", DType::float32)) {}
  Ports ports() const override { return {.inputs = data_inputs("indices")}; }

  void infer_shapes(ShapeContext& ctx) const override { ctx.unify(Out(), ctx.shape(In(0)).inserted(-1, depth_)); }
  void infer_types(ShapeContext& ctx) const override { ctx.unify(Out(), dtype_); }
  // ONNX's OneHot counts a negative index from the end, where MXNet leaves the row off.
  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    const Expr indices = Expr::input(out).cast(DType::int64).unsqueeze(-1);
    const Expr is_on = equal(indices, positions(out, depth_));
    out.fit_output(on_ == 1 && off_ == 0 ? is_on : where(is_on, Expr(out, out.scalar(on_, dtype_)), off_));
  }
  std::string detail() const override { return fmt::format("depth {}", depth_); }

 private:
  int64_t depth_;
  double on_, off_;
  DType dtype_;
};

// Converts between coordinates in an array of some shape and row-major positions in it.
class Ravelling : public MxnetOperator {
 public:
  explicit Ravelling(AttrReader& attrs) : sizes_(attrs.required<Ints>("shape", at_least(-1))) {
    // The first size takes no part in the arithmetic.
    if (sizes_.empty() || std::any_of(sizes_.begin() + 1, sizes_.end(), is_no_size)) {
      attrs.reject("shape", fmt::format("'shape' must have sizes of at least 1, but is {}", tuple_text(sizes_)));
    }
  }
  std::string detail() const override { return tuple_text(sizes_); }

 protected:
  int64_t rank() const { return std::ssize(sizes_); }
  const Ints& sizes() const { return sizes_; }
  Dims strides() const {
    Dims strides(sizes_.size(), 1);
    for (size_t axis = sizes_.size() - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * sizes_[axis];
    return strides;
  }

 private:
  static bool is_no_size(int64_t size) { return size < 1; }

  Ints sizes_;
};

class Ravel : public Ravelling {
 public:
  explicit Ravel(AttrReader& attrs) : Ravelling(attrs) {}

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.unify(In(0), Shape{rank(), ctx.ranked(Out(), 1)[0]});
    ctx.unify(Out(), data.from(1));
  }
  void lower(Emitter& out) const override {
    const Expr indices = Expr::input(out).cast(DType::int64);
    out.fit_output((indices * Expr(out, out.sizes(strides())).unsqueeze(1)).reduce("ReduceSum", {0}));
  }
};

class Unravel : public Ravelling {
 public:
  explicit Unravel(AttrReader& attrs) : Ravelling(attrs), takes_any_rank_(is_from_mxnet2(attrs)) {}

  void infer_shapes(ShapeContext& ctx) const override {
    if (!takes_any_rank_) ctx.ranked(In(0), 1);
    ctx.unify(In(0), ctx.unify(Out(), ctx.shape(In(0)).inserted(0, rank())).without(0));
  }
  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    Expr rest = Expr::input(out).cast(DType::int64).unsqueeze(0);
    Values rows(unrolled(rank(), "axes", /*nodes_each=*/5));
    for (int64_t axis = rank() - 1; axis > 0; --axis) {
      const Expr size = rest.size(sizes()[axis]);
      rows[axis] = rest.apply("Mod", {size}, {{"fmod", 1}});
      rest = rest / size;
    }
    rows[0] = rest;
    out.fit_output(out.concat(rows, 0));
  }

 private:
  bool takes_any_rank_;
};

}  // namespace

void add_gathers(Catalogue& catalogue) {
  catalogue.add<Embedding>("Embedding _npx_embedding _sparse_Embedding", Family::layer);
  catalogue.add<Embedding>("_contrib_SparseEmbedding", Family::layer);
  catalogue.add<Take>("take _npi_take", Family::indexing);
  catalogue.add<Pick>("pick _npx_pick choose_element_0index", Family::indexing);
  catalogue.add<BatchTake>("batch_take", Family::indexing);
  catalogue.add<GatherNd>("gather_nd _npi_gather_nd _npx_gather_nd", Family::indexing);
  catalogue.add<GatherNd>("_npi_advanced_indexing_multiple", Family::indexing);
  catalogue.add<OneHot>("one_hot _npx_one_hot", Family::indexing);
  catalogue.add<Ravel>("_ravel_multi_index ravel_multi_index", Family::indexing);
  catalogue.add<Unravel>("_unravel_index unravel_index _npi_unravel_index", Family::indexing);
}

}  // namespace mxviz::mxnet_ops::arrays

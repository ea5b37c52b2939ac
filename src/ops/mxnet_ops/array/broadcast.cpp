// Operators that make an array larger by repeating its elements.
#include <algorithm>

#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/array/lowering.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

void grow_axis(ShapeContext& ctx, Shape& shape, int64_t axis, const Dim& size) {
  if (surely_different(shape[axis], 1)) {
    ctx.fail("cannot broadcast axis {}, whose size is {} and not 1", axis, shape[axis].str());
  }
  shape[axis] = size;
}

class Broadcasting : public TypedByFirstInput {
 public:
  void lower(Emitter& out) const override {
    if (!lower_if_empty(out)) out.set_output(out.expand(out.input(0), out.shape(Out())));
  }
};

class BroadcastTo : public Broadcasting {
 public:
  BroadcastTo(AttrReader& attrs, Flavour flavour)
      : flavour_(flavour),
        keep_code_(flavour == Flavour::numpy ? -2 : 0),
        target_(attrs.value_or<Ints>("shape", {}, at_least(static_cast<double>(keep_code_)))) {
    if (flavour == Flavour::numpy && std::ranges::count(target_, -1) > 0) {
      attrs.reject("shape", fmt::format("'shape' is {}, but -1 is no size to broadcast to", tuple_text(target_)));
    }
  }
  Ports ports() const override { return {.inputs = data_inputs(flavour_ == Flavour::numpy ? "array" : "data")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const int64_t rank = std::ssize(target_);
    const Shape data = flavour_ == Flavour::classic ? ctx.ranked(In(0), rank) : ctx.shape(In(0));
    Shape result = Shape::of_rank(rank);
    for (int64_t axis = -rank; axis < 0; ++axis) {
      if (target_[rank + axis] != keep_code_) {
        result[axis] = target_[rank + axis];
      } else if (data.has_rank()) {
        result[axis] = data[axis];
      }
    }
    require_broadcast(ctx, data, result);
    ctx.unify(Out(), result);
  }
  std::string detail() const override { return tuple_text(target_); }

 private:
  Flavour flavour_;
  int64_t keep_code_;  // stands for the input's size
  Ints target_;
};

class BroadcastAxis : public Broadcasting {
 public:
  explicit BroadcastAxis(AttrReader& attrs)
      : axes_(attrs.value_or<Ints>("axis", {}, at_least(0))), sizes_(attrs.shape("size").dims()) {
    if (axes_.size() != sizes_.size()) {
      attrs.reject("size", fmt::format("'axis' has {} entries, but 'size' has {}", axes_.size(), sizes_.size()));
    }
  }

  void infer_shapes(ShapeContext& ctx) const override {
    Shape shape = ctx.shape(In(0));
    if (!shape.has_rank()) return;
    for (size_t i = 0; i < axes_.size(); ++i) grow_axis(ctx, shape, axes_[i], sizes_[i]);
    ctx.unify(Out(), shape);
  }
  std::string detail() const override { return axes_.empty() ? "" : axes_text(axes_) + " to " + Shape(sizes_).str(); }

 private:
  Ints axes_;
  Dims sizes_;  // the readers of the output decide one that is left open
};

class BroadcastLike : public Broadcasting {
 public:
  explicit BroadcastLike(AttrReader& attrs) {
    const auto axes = attrs.optional<Ints>("lhs_axes");
    const auto like_axes = attrs.optional<Ints>("rhs_axes");
    if (!axes || !like_axes) return;
    axes_ = *axes;
    like_axes_ = *like_axes;
    if (axes_.empty() || axes_.size() != like_axes_.size()) {
      attrs.reject("lhs_axes", fmt::format("'lhs_axes' {} and 'rhs_axes' {} must name as many axes, and at least one",
                                           tuple_text(axes_), tuple_text(like_axes_)));
    }
  }
  Ports ports() const override { return {.inputs = data_inputs("lhs rhs")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape like = ctx.shape(In(1));
    if (!like.has_rank()) return;
    if (axes_.empty()) {
      require_broadcast(ctx, ctx.ranked(In(0), like.rank()), like);
      ctx.unify(Out(), like);
    } else if (Shape shape = ctx.shape(In(0)); shape.has_rank()) {
      for (size_t i = 0; i < axes_.size(); ++i) grow_axis(ctx, shape, axes_[i], like[like_axes_[i]]);
      ctx.unify(Out(), shape);
    }
  }
  std::string detail() const override { return axes_text(axes_); }

 private:
  Ints axes_, like_axes_;
};

class Tile : public MxnetOperator {
 public:
  explicit Tile(AttrReader& attrs) : counts_(attrs.required<Ints>("reps", at_least(0))) {}

  void infer_shapes(ShapeContext& ctx) const override {
    Shape shape = raised_to_rank(ctx.shape(In(0)), std::ssize(counts_));
    if (!shape.has_rank()) return;
    const Ints counts = counts_for(shape.rank());
    for (int64_t axis = 0; axis < shape.rank(); ++axis) shape[axis] = shape[axis] * counts[axis];
    ctx.unify(Out(), shape);
  }
  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    const int64_t rank = out.shape(Out()).rank();
    const Value data = out.unsqueeze(out.input(0), all_axes(rank - out.rank(out.input(0))));
    const Ints counts = counts_for(rank);
    out.set_output(counts == Ints(rank, 1) ? data : out.emit("Tile", {data, out.ints(counts)}));
  }
  std::string detail() const override { return tuple_text(counts_); }

 private:
  Ints counts_for(int64_t rank) const { return joined(Ints(rank - counts_.size(), 1), counts_); }

  Ints counts_;
};

// Repeats each element in place: all equally often, or each by its own count.
class Repeat : public MxnetOperator {
 public:
  Repeat(AttrReader& attrs, Flavour flavour)
      : counts_(flavour == Flavour::numpy ? attrs.required<Ints>("repeats", at_least(0))
                                          : Ints{attrs.required<int64_t>("repeats", at_least(0))}),
        axis_(attrs.optional<int64_t>("axis")),
        flavour_(flavour) {}

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = flat_unless(axis_, ctx.shape(In(0)));
    if (!data.has_rank()) return;
    const int64_t axis = data.axis(axis_.value_or(0));
    Dim total = 0;
    for (const int64_t count : counts_) total = total + count;
    if (surely_equal(total, 0)) {
      ctx.unify(Out(), Shape{0});  // whatever the input's rank, unlike NumPy
    } else if (counts_.size() == 1) {
      ctx.unify(Out(), data.with(axis, data[axis] * total));
    } else {
      ctx.same(data[axis], std::ssize(counts_), "the number of elements and of their 'repeats'");
      ctx.unify(Out(), data.with(axis, total));
    }
  }
  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    const Expr data = input_along(out, axis_);
    const Shape shape = data.shape();
    const int64_t axis = shape.axis(axis_.value_or(0));
    if (flavour_ == Flavour::numpy && axis != 0)
      Emitter::block("MXNet repeats correctly only along axis 0 with this operator");
    if (counts_.size() > 1) return out.set_output(data.gather(axis, sources(out, out.shape(Out())[axis])));
    if (counts_[0] == 1) return out.set_output(data);
    out.fit_output(data.unsqueeze(axis + 1).expand(shape.inserted(axis + 1, counts_[0])));
  }
  std::string detail() const override {
    const std::string counts = counts_.size() == 1 ? fmt::format("×{}", counts_[0]) : tuple_text(counts_);
    return counts + ", " + axis_text(axis_);
  }

 private:
  Value sources(Emitter& out, const Dim& total) const {
    int64_t source = -1;
    int64_t end = 0;
    return tabulate(out, {total}, DType::int64, [&](int64_t i) {
      while (i >= end) end += counts_[++source];
      return static_cast<double>(source);
    });
  }

  Ints counts_;
  MaybeInt axis_;
  Flavour flavour_;
};

}  // namespace

void add_broadcasts(Catalogue& catalogue) {
  catalogue.add<BroadcastTo>("broadcast_to", Family::reshaping, Flavour::classic);
  catalogue.add<BroadcastTo>("_npi_broadcast_to", Family::reshaping, Flavour::numpy);
  catalogue.add<BroadcastAxis>("broadcast_axis broadcast_axes", Family::reshaping);
  catalogue.add<BroadcastLike>("broadcast_like _npx_broadcast_like", Family::reshaping);
  catalogue.add<Tile>("tile _npi_tile", Family::reshaping);
  catalogue.add<Repeat>("repeat _np_repeat _npi_repeat", Family::reshaping, Flavour::classic);
  catalogue.add<Repeat>("_npi_repeats", Family::reshaping, Flavour::numpy);
}

}  // namespace mxviz::mxnet_ops::arrays

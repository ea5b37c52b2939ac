// Operators that put the same elements in another order.
#include <algorithm>

#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/array/lowering.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

class Permutation : public MxnetOperator {
 public:
  void infer_shapes(ShapeContext& ctx) const override {
    const Shape known = ctx.shape(In(0)).has_rank() ? ctx.shape(In(0)) : ctx.shape(Out());
    if (!known.has_rank()) return;
    const Ints axes = order(known.rank());
    Shape data = ctx.ranked(In(0), known.rank());
    const Shape result = ctx.unify(Out(), data.permuted(axes));
    for (int64_t axis = 0; axis < known.rank(); ++axis) data[axes[axis]] = result[axis];
    ctx.unify(In(0), data);
  }
  void lower(Emitter& out) const override {
    out.set_output(out.transpose(out.input(0), order(out.rank(out.input(0)))));
  }

 protected:
  // For each axis of the output, the input's.
  virtual Ints order(int64_t rank) const = 0;
};

class Transpose : public Permutation {
 public:
  Transpose(AttrReader& attrs, Flavour flavour)
      : axes_(attrs.optional<Ints>("axes", flavour == Flavour::classic ? at_least(0) : Range{}).value_or(Ints{})),
        flavour_(flavour),
        is_limited_(!is_from_mxnet2(attrs)) {}
  Ports ports() const override { return {.inputs = data_inputs(flavour_ == Flavour::numpy ? "a" : "data")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    if (!axes_.empty() && !ctx.shape(In(0)).has_rank()) ctx.ranked(In(0), std::ssize(axes_));
    Permutation::infer_shapes(ctx);
  }
  std::string detail() const override { return axes_.empty() ? "" : tuple_text(axes_); }

 private:
  Ints order(int64_t rank) const override {
    if (is_limited_ && rank > 6) {
      throw Fault("shape", fmt::format("MXNet 1 transposes at most 6 axes, but the input has {}", rank));
    }
    if (axes_.empty()) {
      Ints reversed = all_axes(rank);
      std::ranges::reverse(reversed);
      return reversed;
    }
    if (std::ssize(axes_) != rank) {
      throw Fault("shape", fmt::format("'axes' is {}, but the input has {} axes", tuple_text(axes_), rank));
    }
    return distinct_axes(axes_, rank);
  }

  Ints axes_;
  Flavour flavour_;
  bool is_limited_;
};

Ints moved_axes(int64_t rank, const Ints& sources, const Ints& destinations) {
  const Ints from = distinct_axes(sources, rank);
  const Ints to = distinct_axes(destinations, rank);
  Ints axes(rank, -1);
  for (size_t i = 0; i < from.size(); ++i) axes[to[i]] = from[i];
  for (const int64_t axis : other_axes(from, rank)) *std::ranges::find(axes, -1) = axis;
  return axes;
}

class SwapAxis : public Permutation {
 public:
  explicit SwapAxis(AttrReader& attrs)
      : first_(attrs.value_or<int64_t>("dim1", 0)), second_(attrs.value_or<int64_t>("dim2", 0)) {}
  std::string detail() const override { return axes_text({first_, second_}); }

 private:
  Ints order(int64_t rank) const override { return swapped_axes(rank, first_, second_); }

  int64_t first_, second_;
};

class MoveAxis : public Permutation {
 public:
  explicit MoveAxis(AttrReader& attrs)
      : sources_(attrs.required<Ints>("source")), destinations_(attrs.required<Ints>("destination")) {
    if (sources_.size() != destinations_.size()) {
      attrs.reject("destination", fmt::format("'source' {} and 'destination' {} differ in length", tuple_text(sources_),
                                              tuple_text(destinations_)));
    }
  }
  Ports ports() const override { return {.inputs = data_inputs("a")}; }
  std::string detail() const override { return tuple_text(sources_) + " to " + tuple_text(destinations_); }

 private:
  Ints order(int64_t rank) const override { return moved_axes(rank, sources_, destinations_); }

  Ints sources_, destinations_;
};

class RollAxis : public Permutation {
 public:
  explicit RollAxis(AttrReader& attrs)
      : axis_(attrs.required<int64_t>("axis")), start_(attrs.value_or<int64_t>("start", 0)) {}
  std::string detail() const override { return fmt::format("axis {} before {}", axis_, start_); }

 private:
  Ints order(int64_t rank) const override {
    const int64_t axis = normal_axis(axis_, rank);
    const int64_t start = start_ == rank ? rank : normal_axis(start_, rank);
    return moved_axes(rank, {axis}, {axis < start ? start - 1 : start});
  }

  int64_t axis_, start_;
};

class Rotate90 : public Permutation {
 public:
  explicit Rotate90(AttrReader& attrs)
      : turns_((attrs.value_or<int64_t>("k", 1) % 4 + 4) % 4), plane_(read_tuple<Ints>(attrs, "axes", 2)) {}
  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    Ints flipped;
    if (turns_ == 2 || turns_ == 3) flipped.push_back(plane_[0]);
    if (turns_ == 1 || turns_ == 2) flipped.push_back(plane_[1]);
    out.set_output(flip(Expr::input(out), flipped).transpose(order(out.rank(out.input(0)))));
  }
  std::string detail() const override { return fmt::format("{}°, {}", turns_ * 90, axes_text(plane_)); }

 private:
  Ints order(int64_t rank) const override {
    const Ints plane = distinct_axes(plane_, rank);
    return turns_ % 2 == 0 ? all_axes(rank) : swapped_axes(rank, plane[0], plane[1]);
  }

  int64_t turns_;
  Ints plane_;
};

class Flip : public MxnetOperator {
 public:
  Flip(AttrReader& attrs, Flavour flavour)
      : axes_(flavour == Flavour::numpy ? required_or_none<Ints>(attrs, "axis") : attrs.required<Ints>("axis")) {
    const bool counts_from_end = axes_ && std::ranges::any_of(*axes_, [](int64_t axis) { return axis < 0; });
    if (flavour == Flavour::classic && counts_from_end) {
      attrs.reject("axis", "MXNet does not run this operator with a negative axis", "count the axis from 0");
    }
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.same_shape({In(0), Out()});
    if (!data.has_rank() || !axes_ || is_empty(data)) return;
    for (const int64_t axis : *axes_) normal_axis(axis, data.rank());
  }
  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    out.set_output(flip(Expr::input(out), axes_.value_or(all_axes(out.rank(out.input(0))))));
  }
  std::string detail() const override { return axes_text(axes_.value_or(Ints{})); }

 private:
  std::optional<Ints> axes_;  // none: all
};

class Roll : public MxnetOperator {
 public:
  explicit Roll(AttrReader& attrs) : shifts_(attrs.required<Ints>("shift")), axes_(attrs.optional<Ints>("axis")) {
    const size_t count = axes_ ? axes_->size() : 1;
    if (shifts_.size() == 1) shifts_.resize(count, int64_t{shifts_[0]});
    if (shifts_.size() != count) {
      attrs.reject("shift", fmt::format("'shift' is {}, but there are {} axes to roll", tuple_text(shifts_), count));
    }
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.same_shape({In(0), Out()});
    if (data.has_rank() && axes_) distinct_axes(*axes_, data.rank());
  }
  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    Expr data = axes_ ? Expr::input(out) : Expr::input(out).flat();
    const Shape shape = data.shape();
    const Ints axes = distinct_axes(axes_.value_or(Ints{0}), shape.rank());
    for (size_t i = 0; i < axes.size(); ++i) {
      const int64_t axis = axes[i];
      const Dim cut = -Dim(shifts_[i]) % shape[axis];
      if (surely_equal(cut, 0)) continue;
      data = join({data.slice(axis, cut, shape[axis]), data.slice(axis, 0, cut)}, axis);
    }
    out.fit_output(data);
  }
  std::string detail() const override {
    return fmt::format("by {}, {}", tuple_text(shifts_), axes_ ? axes_text(*axes_) : axis_text(std::nullopt));
  }

 private:
  Ints shifts_;
  std::optional<Ints> axes_;
};

// Moves square blocks of pixels into the channels, or out of them.
class BlockShuffle : public MxnetOperator {
 public:
  BlockShuffle(AttrReader& attrs, bool to_space)
      : block_(attrs.required<int64_t>("block_size", at_least(1))), to_space_(to_space) {}

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.ranked(In(0), 4);
    const Dim area = Dim(block_) * block_;
    if (to_space_) {
      const Dim channels = ctx.divide_evenly(data[1], area, "the input's channels");
      ctx.unify(Out(), Shape{data[0], channels, data[2] * block_, data[3] * block_});
    } else {
      ctx.unify(Out(), Shape{data[0], data[1] * area, ctx.divide_evenly(data[2], block_, "the input's height"),
                             ctx.divide_evenly(data[3], block_, "the input's width")});
    }
  }
  void lower(Emitter& out) const override {
    const Value data = out.input(0);
    if (is_float(out.dtype(data))) {
      return out.set_output(out.emit(to_space_ ? "DepthToSpace" : "SpaceToDepth", {data}, {{"blocksize", block_}}));
    }
    // Runtimes have those two for floats only.
    const Shape wide = out.shape(to_space_ ? Out() : In(0));
    const Shape deep = out.shape(to_space_ ? In(0) : Out());
    const Shape blocks = to_space_ ? Shape{deep[0], block_, block_, wide[1], deep[2], deep[3]}
                                   : Shape{deep[0], wide[1], deep[2], block_, deep[3], block_};
    out.fit_output(
        out.transpose(out.reshape(data, blocks), to_space_ ? Ints{0, 3, 4, 1, 5, 2} : Ints{0, 3, 5, 1, 2, 4}));
  }
  std::string detail() const override { return fmt::format("{0}×{0}", block_); }

 private:
  int64_t block_;
  bool to_space_;
};

}  // namespace

void add_transposes(Catalogue& catalogue) {
  catalogue.add<Transpose>("transpose", Family::reshaping, Flavour::classic);
  catalogue.add<SwapAxis>("SwapAxis swapaxes _npi_swapaxes", Family::reshaping);
  catalogue.add<RollAxis>("_npi_rollaxis", Family::reshaping);
  catalogue.add<Rotate90>("_npi_rot90", Family::reshaping);
  catalogue.add<Flip>("reverse flip", Family::reshaping, Flavour::classic);
  catalogue.add<Flip>("_npi_flip", Family::reshaping, Flavour::numpy);
  catalogue.add<BlockShuffle>("depth_to_space", Family::reshaping, true);
  catalogue.add<BlockShuffle>("space_to_depth", Family::reshaping, false);
  for (const std::string prefix : {"_np_", "_npi_"}) {
    catalogue.add<Transpose>(prefix + "transpose", Family::reshaping, Flavour::numpy);
    catalogue.add<MoveAxis>(prefix + "moveaxis", Family::reshaping);
    catalogue.add<Roll>(prefix + "roll", Family::reshaping);
  }
}

}  // namespace mxviz::mxnet_ops::arrays

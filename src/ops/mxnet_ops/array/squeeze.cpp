// Operators that add, drop or merge axes and leave the elements in their order.
#include <algorithm>

#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/array/rules.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/axes.h"
#include "ops/mxnet_ops/shared/idioms.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

class Flatten : public MxnetOperator {
 public:
  explicit Flatten(AttrReader& attrs) { attrs.ignore_rest(); }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.shape(In(0));
    ctx.ranked(Out(), 2);
    if (!data.has_rank()) return;
    const Shape result = ctx.unify(Out(), Shape{data[0], data.from(1).elements()});
    ctx.unify(In(0), data.with(0, result[0]));
  }
  void lower(Emitter& out) const override {
    if (!lower_if_empty(out)) out.set_output(out.emit("Flatten", {out.input(0)}, {{"axis", 1}}));
  }
};

class ExpandDims : public MxnetOperator {
 public:
  explicit ExpandDims(AttrReader& attrs) : axis_(attrs.required<int64_t>("axis")) {}

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape result = ctx.unify(Out(), ctx.shape(In(0)).inserted(axis_, 1));
    ctx.unify(In(0), result.without(axis_));
  }
  void lower(Emitter& out) const override {
    out.set_output(out.unsqueeze(out.input(0), {out.shape(Out()).axis(axis_)}));
  }
  std::string detail() const override { return axis_text(axis_); }

 private:
  int64_t axis_;
};

class Squeeze : public MxnetOperator {
 public:
  Squeeze(AttrReader& attrs, Flavour flavour) : axes_(attrs.optional<Ints>("axis")), flavour_(flavour) {}
  Ports ports() const override { return {.inputs = data_inputs(flavour_ == Flavour::numpy ? "a" : "data")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    Shape data = ctx.shape(In(0));
    const std::optional<Ints> dropped = dropped_axes(data);
    if (!dropped) return;
    Dims kept;
    for (int64_t axis = 0; axis < data.rank(); ++axis) {
      if (std::ranges::find(*dropped, axis) == dropped->end()) {
        kept.push_back(data[axis]);
      } else if (surely_different(data[axis], 1)) {
        ctx.fail("cannot squeeze axis {}, whose size is {} and not 1", axis, data[axis].str());
      } else {
        data[axis] = 1;
      }
    }
    // The classic operator makes no scalar in either mode.
    ctx.unify(Out(), kept.empty() && flavour_ == Flavour::classic ? Shape{1} : Shape(kept));
    ctx.unify(In(0), data);
  }
  void lower(Emitter& out) const override {
    Ints dropped = dropped_axes(out.shape(In(0))).value_or(Ints{});
    if (!out.shape(Out()).has_rank()) {
      Emitter::block("which axes it drops depends on sizes that are not fixed; give numbers for them");
    }
    std::ranges::sort(dropped);
    out.fit_output(out.squeeze(out.input(0), dropped));
  }
  std::string detail() const override { return axes_text(axes_.value_or(Ints{})); }

 private:
  // None while that cannot be told.
  std::optional<Ints> dropped_axes(const Shape& data) const {
    if (!data.has_rank()) return std::nullopt;
    if (data.rank() == 0) {  // NumPy lets a scalar pass as if it had one axis
      distinct_axes(axes_.value_or(Ints{}), 1);
      return Ints{};
    }
    if (axes_) return distinct_axes(*axes_, data.rank());
    Ints ones;
    for (int64_t axis = 0; axis < data.rank(); ++axis) {
      if (surely_equal(data[axis], 1)) {
        ones.push_back(axis);
      } else if (!surely_different(data[axis], 1)) {
        return std::nullopt;
      }
    }
    return ones;
  }

  std::optional<Ints> axes_;
  Flavour flavour_;
};

class AtLeastRank : public MxnetOperator {
 public:
  AtLeastRank(AttrReader& attrs, int64_t rank) : count_(attrs.num_args()), rank_(rank) {}
  Ports ports() const override { return {numbered_inputs(count_, "ary"), numbered_outputs(count_)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    for (size_t i = 0; i < count_; ++i) ctx.unify(Out(i), at_least_rank(ctx.shape(In(i)), rank_));
  }
  void infer_types(ShapeContext& ctx) const override {
    for (size_t i = 0; i < count_; ++i) ctx.same_type({In(i), Out(i)});
  }
  void lower(Emitter& out) const override {
    for (size_t i = 0; i < count_; ++i) out.fit_output(i, out.input(i));
  }

 private:
  size_t count_;
  int64_t rank_;
};

}  // namespace

void add_squeezes(Catalogue& catalogue) {
  catalogue.add<Flatten>("Flatten flatten _npx_batch_flatten", Family::reshaping);
  catalogue.add<ExpandDims>("expand_dims _npi_expand_dims", Family::reshaping);
  catalogue.add<Squeeze>("squeeze", Family::reshaping, Flavour::classic);
  for (const std::string prefix : {"_np_", "_npi_"}) {
    catalogue.add<Squeeze>(prefix + "squeeze", Family::reshaping, Flavour::numpy);
    for (const int64_t rank : {1, 2, 3}) {
      catalogue.add<AtLeastRank>(fmt::format("{}atleast_{}d", prefix, rank), Family::reshaping, rank);
    }
  }
}

}  // namespace mxviz::mxnet_ops::arrays

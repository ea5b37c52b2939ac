// Operators on a batch of sequences that may differ in length.
#include <limits>

#include "ops/mxnet_ops/neural/families.h"
#include "ops/mxnet_ops/neural/support.h"
#include "ops/mxnet_ops/shared/expr.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::neural {
namespace {

class SequenceOperator : public MxnetOperator {
 public:
  Ports ports() const override { return {.inputs = data_inputs(uses_length_ ? "data sequence_length" : "data")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.same_shape({In(0), Out()});
    infer_lengths(ctx);
  }

  void infer_types(ShapeContext& ctx) const override {
    ctx.same_type({In(0), Out()});
    type_like_data_by_default(ctx, In(1));
  }

  std::string detail() const override { return fmt::format("axis {}", time_axis_); }

 protected:
  SequenceOperator(AttrReader& attrs, double last_time_axis)
      : uses_length_(attrs.value_or<bool>("use_sequence_length", false)),
        time_axis_(attrs.value_or<int64_t>("axis", 0, {.low = 0, .high = last_time_axis})) {}

  int64_t batch_axis() const { return 1 - time_axis_; }
  static Expr lengths(Emitter& out) { return Expr::input(out, 1).cast(DType::int64); }

  Shape infer_lengths(ShapeContext& ctx) const {
    Shape data = with_rank_at_least(ctx, In(0), 2);
    ctx.unify(In(1), Shape{data.has_rank() ? data[batch_axis()] : Dim()});
    return data;
  }

  bool uses_length_;
  int64_t time_axis_;
};

class SequenceMask final : public SequenceOperator {
 public:
  explicit SequenceMask(AttrReader& attrs) : SequenceOperator(attrs, 1), value_(attrs.value_or<double>("value", 0)) {}

  void lower(Emitter& out) const override {
    const Expr data = Expr::input(out);
    if (!uses_length_) return out.set_output(data);
    const Shape shape = out.shape(In(0));
    const Expr steps = positions(out, shape[time_axis_]).along(time_axis_, shape.rank());
    out.set_output(where(steps < lengths(out).along(batch_axis(), shape.rank()), data, value_));
  }

 private:
  double value_;
};

class SequenceLast final : public SequenceOperator {
 public:
  explicit SequenceLast(AttrReader& attrs) : SequenceOperator(attrs, 1) {}

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape output = ctx.unify(Out(), infer_lengths(ctx).without(time_axis_));
    ctx.unify(In(0), output.inserted(time_axis_, {}));
  }

  void lower(Emitter& out) const override {
    if (!uses_length_) return out.set_output(Expr::input(out).at(time_axis_, -1));
    Values coordinates(2);
    coordinates[time_axis_] = (lengths(out) - 1).unsqueeze(1);
    coordinates[batch_axis()] = positions(out, out.shape(In(0))[batch_axis()]).unsqueeze(1);
    out.set_output(out.emit("GatherND", {out.input(0), out.concat(coordinates, 1)}));
  }
};

class SequenceReverse final : public SequenceOperator {
 public:
  explicit SequenceReverse(AttrReader& attrs) : SequenceOperator(attrs, 0) {}

  void lower(Emitter& out) const override {
    const Value data = out.input(0);
    if (uses_length_) {
      out.set_output(out.emit("ReverseSequence", {data, lengths(out)}, {{"time_axis", 0}, {"batch_axis", 1}}));
    } else {
      const Value past_the_start = out.ints({std::numeric_limits<int64_t>::min()});
      out.set_output(out.emit("Slice", {data, out.ints({-1}), past_the_start, out.ints({0}), out.ints({-1})}));
    }
  }
};

}  // namespace

void add_sequence_operators(Catalogue& catalogue) {
  catalogue.add<SequenceMask>("SequenceMask _npx_sequence_mask", Family::indexing);
  catalogue.add<SequenceLast>("SequenceLast _npx_sequence_last", Family::indexing);
  catalogue.add<SequenceReverse>("SequenceReverse _npx_sequence_reverse", Family::indexing);
}

}  // namespace mxviz::mxnet_ops::neural

// Loss heads, whose forward result is a prediction, and losses that are computed going forward.
#include "mxnet_ops/neural/families.h"
#include "mxnet_ops/neural/support.h"
#include "mxnet_ops/shared/idioms.h"
#include "mxnet_ops/shared/inference.h"

namespace mxviz::mxnet_ops::neural {
namespace {

std::vector<InputPort> data_and_label() { return {{.name = "data"}, {.name = "label", .slot = Slot::label}}; }

// Only its gradient sets it apart from a copy.
class GradientOnly : public MxnetOperator {
 public:
  void infer_shapes(ShapeContext& ctx) const override { ctx.same_shape({In(0), Out()}); }
  void lower(Emitter& out) const override { out.set_output(out.input(0)); }
};

class LossMarker final : public GradientOnly {
 public:
  explicit LossMarker(AttrReader& attrs) { attrs.ignore_rest(); }

  Ports ports() const override { return {.inputs = data_inputs("data"), .outputs = {{.suffix = "loss"}}}; }
};

class MakeLoss final : public GradientOnly {
 public:
  explicit MakeLoss(AttrReader& attrs) {
    attrs.value_or<double>("grad_scale", 1);
    attrs.value_or<double>("valid_thresh", 0);
    attrs.choice("normalization", {"null", "batch", "valid"}, "null");
  }
};

class SparsenessPenalty final : public GradientOnly {
 public:
  explicit SparsenessPenalty(AttrReader& attrs) {
    attrs.value_or<double>("sparseness_target", 0.1, {.low = 0, .high = 1});
    attrs.value_or<double>("penalty", 0.001);
    attrs.value_or<double>("momentum", 0.9, {.low = 0, .high = 1});
  }

  Ports ports() const override { return {.inputs = {{.name = "data"}, {.name = "moving_avg", .slot = Slot::state}}}; }

  void infer_shapes(ShapeContext& ctx) const override {
    GradientOnly::infer_shapes(ctx);
    ctx.unify(In(1), with_rank_at_least(ctx, In(0), 2).slice(1, 2));
  }
};

class SvmOutput final : public GradientOnly {
 public:
  explicit SvmOutput(AttrReader& attrs) {
    attrs.value_or<double>("margin", 1);
    attrs.value_or<double>("regularization_coefficient", 1);
    attrs.value_or<bool>("use_linear", false);
  }

  Ports ports() const override { return {.inputs = data_and_label()}; }

  void infer_shapes(ShapeContext& ctx) const override {
    GradientOnly::infer_shapes(ctx);
    ctx.unify(In(1), ctx.in_mode(ctx.shape(In(0)).until(-1)));
  }
};

class RegressionOutput final : public MxnetOperator {
 public:
  RegressionOutput(AttrReader& attrs, bool logistic) : logistic_(logistic) { attrs.value_or<double>("grad_scale", 1); }

  Ports ports() const override { return {.inputs = data_and_label()}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.same_shape({In(0), Out()});
    if (!data.is_known()) return;
    const Shape label = ctx.shape(In(1));
    if (!label.has_rank()) {
      // A single column's label is a vector, so an open width leaves the label's rank open.
      if (surely_equal(data.from(1), Shape{1})) ctx.unify(In(1), data.until(1));
      if (surely_different(data.from(1), Shape{1})) ctx.unify(In(1), data);
    } else if (surely_different(label.until(1), data.until(1)) || surely_different(label.elements(), data.elements())) {
      ctx.fail("the label is {}, but must have the batch and the size of the data, {}", label.str(), data.str());
    }
  }

  void lower(Emitter& out) const override {
    out.set_output(logistic_ ? out.emit("Sigmoid", {out.input(0)}) : out.input(0));
  }

 private:
  bool logistic_;
};

class SoftmaxCrossEntropy final : public MxnetOperator {
 public:
  explicit SoftmaxCrossEntropy(AttrReader& attrs) { attrs.ignore_rest(); }

  Ports ports() const override { return {.inputs = data_and_label()}; }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.unify(In(1), ctx.ranked(In(0), 2).until(1));
    ctx.unify(Out(), Shape{1});
  }

  void lower(Emitter& out) const override {
    constexpr double kLeastProbability = 1e-8;
    const Value probabilities = out.emit("Softmax", {out.input(0)}, {{"axis", -1}});
    const Value labels = out.unsqueeze(out.cast(out.input(1), DType::int64), {1});
    const Value picked = out.emit("GatherElements", {probabilities, labels}, {{"axis", 1}});
    const Value logarithms = out.emit("Log", {with_scalar(out, "Max", picked, kLeastProbability)});
    out.set_output(out.emit("Neg", {sum_over(out, logarithms, {0}, /*keep_axes=*/false)}));
  }
};

// Exported as the forward algorithm on logarithms. Its states are the labels with a blank before, between and after.
class CtcLoss final : public MxnetOperator {
 public:
  explicit CtcLoss(AttrReader& attrs)
      : has_data_lengths_(attrs.value_or<bool>("use_data_lengths", false)),
        has_label_lengths_(attrs.value_or<bool>("use_label_lengths", false)),
        blank_first_(attrs.choice("blank_label", {"first", "last"}, "first") == "first") {}

  Ports ports() const override {
    Ports ports{.inputs = data_and_label(), .outputs = numbered_outputs(2, 1)};
    if (has_data_lengths_) ports.inputs.push_back({.name = "data_lengths"});
    if (has_label_lengths_) ports.inputs.push_back({.name = "label_lengths", .slot = Slot::label});
    return ports;
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.ranked(In(0), 3);
    const Shape labels = ctx.unify(In(1), Shape{data[1], Dim()});
    if (surely_less(data[0], labels[1])) {
      ctx.fail("the labels are {} long, but the data has only {} steps", labels[1].str(), data[0].str());
    }
    for (const Port port : {In(2), In(3), Out(0)}) ctx.unify(port, Shape{data[1]});
    ctx.unify(Out(1), data);
  }

  void infer_types(ShapeContext& ctx) const override { ctx.same_type({In(0), Out(0), Out(1)}); }

  void lower(Emitter& out) const override {
    const Shape data = ranked_input(out, 0);
    const Value labels = out.cast(out.input(1), DType::int64);
    const Value states = with_blanks(out, labels, blank_first_ ? Dim(0) : data[2] - 1);
    const Value state_numbers = positions(out, out.shape(states)[1]);
    const Value scores = run_forward(out, states, state_numbers);

    // A path ends on the last label or on the blank after it.
    const Value last_blank = with_scalar(out, "Mul", label_lengths(out, labels), 2);
    const Value ends = out.emit("Or", {out.emit("Equal", {state_numbers, last_blank}),
                                       out.emit("Equal", {state_numbers, with_scalar(out, "Sub", last_blank, 1)})});
    const Value total = log_sum(out, only_where(out, ends, scores), 1);
    // MXNet gives 0 for labels that no path spells.
    const Value possible = with_scalar(out, "Greater", total, kImpossible / 2);
    out.fit_output(out.emit("Where", {possible, out.emit("Neg", {total}), out.scalar_like(0, total)}));
  }

 private:
  static constexpr double kImpossible = -1e30;  // finite, so that differences of it are no NaN

  static Value only_where(Emitter& out, Value condition, Value scores) {
    return out.emit("Where", {condition, scores, out.scalar_like(kImpossible, scores)});
  }

  static Value log_sum(Emitter& out, Value scores, int64_t axis) {
    return out.emit("ReduceLogSumExp", {scores}, {{"axes", Ints{axis}}, {"keepdims", 0}});
  }

  static Value shifted(Emitter& out, Value value, int64_t by, double fill) {
    return out.slice(pad_last_axes(out, value, {by}, {0}, fill), 1, 0, out.shape(value)[1]);
  }

  static Value with_blanks(Emitter& out, Value labels, const Dim& blank) {
    const Shape shape = out.shape(labels);
    const Value blanks = out.expand(out.size(blank), shape + Shape{1});
    const Value pairs = out.concat({blanks, out.unsqueeze(labels, {2})}, 2);
    return out.concat(
        {out.reshape(pairs, Shape{shape[0], shape[1] * 2}), out.expand(out.size(blank), Shape{shape[0], 1})}, 1);
  }

  // As (batch, 1). Without given lengths, a row ends at its first padding.
  Value label_lengths(Emitter& out, Value labels) const {
    if (has_label_lengths_) return out.unsqueeze(out.cast(out.inputs().back(), DType::int64), {1});
    const Dim longest = out.shape(labels)[1];
    const Value is_padding = with_scalar(out, "Equal", labels, blank_first_ ? 0 : -1);
    const Value stops =
        out.cast(out.emit("Where", {is_padding, positions(out, longest), out.size(longest)}), DType::int32);
    return out.cast(out.emit("ReduceMin", {stops}, {{"axes", Ints{1}}}), DType::int64);
  }

  Value run_forward(Emitter& out, Value states, Value state_numbers) const {
    const Shape data = ranked_input(out, 0);
    const Shape shape = out.shape(states);
    const Value logarithms = out.emit("LogSoftmax", {out.cast(out.input(0), DType::float32)}, {{"axis", -1}});
    const Value emissions =
        out.emit("GatherElements", {logarithms, out.expand(states, Shape{data[0]} + shape)}, {{"axis", 2}});
    const Value may_skip = out.emit("Not", {out.emit("Equal", {states, shifted(out, states, 2, 0)})});
    const Value lengths =
        has_data_lengths_ ? out.unsqueeze(out.cast(out.input(2), DType::int64), {1}) : out.size(data[0]);
    const Value start =
        only_where(out, with_scalar(out, "Equal", state_numbers, 0), out.filled(shape, 0, DType::float32));

    const auto step = [&](const Values& values) {
      const Value scores = values[0];
      Values sources = {scores, shifted(out, scores, 1, kImpossible),
                        only_where(out, may_skip, shifted(out, scores, 2, kImpossible))};
      for (Value& source : sources) source = out.unsqueeze(source, {2});
      const Value next = out.emit("Add", {log_sum(out, out.concat(sources, 2), 2), values[1]});
      return Values{out.emit("Where", {out.emit("Less", {values[2], lengths}), next, scores})};
    };
    return scan(out, {start}, {emissions, positions(out, data[0])}, 0, /*backwards=*/false, step).front();
  }

  bool has_data_lengths_, has_label_lengths_, blank_first_;
};

class HawkesLikelihood final : public MxnetOperator {
 public:
  explicit HawkesLikelihood(AttrReader& attrs) { attrs.ignore_rest(); }

  Ports ports() const override {
    return {.inputs = data_inputs("lda alpha beta state lags marks valid_length max_time"),
            .outputs = {{.suffix = "output"}, {.suffix = "out_state"}}};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.ranked(In(0), 2);
    const Shape intensities = ctx.same_shape({In(0), In(3), Out(1)});
    for (const Port port : {In(1), In(2)}) ctx.unify(port, intensities.from(1));
    ctx.unify(In(kMarks), ctx.unify(In(4), intensities.with(1, {})));
    for (const Port port : {In(6), In(7), Out(0)}) ctx.unify(port, intensities.until(1));
  }

  void infer_types(ShapeContext& ctx) const override {
    ctx.same_type({In(0), In(1), In(2), In(3), In(4), In(6), In(7), Out(0), Out(1)});
    ctx.unify(In(kMarks), DType::int32);
  }

 private:
  static constexpr size_t kMarks = 5;
};

}  // namespace

void add_losses(Catalogue& catalogue) {
  catalogue.add<LossMarker>("make_loss _sparse_make_loss", Family::loss);
  catalogue.add<MakeLoss>("MakeLoss", Family::loss);
  catalogue.add<SparsenessPenalty>("IdentityAttachKLSparseReg", Family::training);
  catalogue.add<SvmOutput>("SVMOutput", Family::loss);
  catalogue.add<RegressionOutput>("LinearRegressionOutput _sparse_LinearRegressionOutput", Family::loss, false);
  catalogue.add<RegressionOutput>("MAERegressionOutput _sparse_MAERegressionOutput", Family::loss, false);
  catalogue.add<RegressionOutput>("LogisticRegressionOutput _sparse_LogisticRegressionOutput", Family::loss, true);
  catalogue.add<SoftmaxCrossEntropy>("softmax_cross_entropy", Family::loss);
  catalogue.add<CtcLoss>("CTCLoss ctc_loss _contrib_CTCLoss _contrib_ctc_loss _npx_ctc_loss", Family::loss);
  catalogue.add<HawkesLikelihood>("_contrib_hawkesll", Family::loss);
}

}  // namespace mxviz::mxnet_ops::neural

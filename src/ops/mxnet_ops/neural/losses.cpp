// Loss heads, whose forward result is a prediction, and losses that are computed going forward.
#include "ops/mxnet_ops/neural/families.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/loops.h"
#include "ops/mxnet_ops/shared/shapes.h"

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
    const Expr probabilities = Expr::input(out).apply("Softmax", {}, {{"axis", -1}});
    const Expr labels = Expr::input(out, 1).cast(DType::int64).unsqueeze(1);
    const Expr picked = probabilities.apply("GatherElements", {labels}, {{"axis", 1}});
    out.set_output(-logarithm(larger(picked, kLeastProbability)).reduce("ReduceSum", {0}));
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
    const Expr labels = Expr::input(out, 1).cast(DType::int64);
    const Expr states = with_blanks(labels, blank_first_ ? Dim(0) : out.shape(In(0))[2] - 1);
    const Expr state_numbers = positions(out, states.shape()[1]);
    const Expr scores = run_forward(states, state_numbers);

    // A path ends on the last label or on the blank after it.
    const Expr last_blank = label_lengths(labels) * 2;
    const Expr on_blank = equal(state_numbers, last_blank);
    const Expr ends = either(on_blank, equal(state_numbers, last_blank - 1));
    const Expr total = where(ends, scores, kImpossible).reduce("ReduceLogSumExp", {1});
    // MXNet gives 0 for labels that no path spells.
    const Expr possible = total > kImpossible / 2;
    out.fit_output(where(possible, -total, 0));
  }

 private:
  static constexpr double kImpossible = -1e30;  // finite, so that differences of it are no NaN

  static Expr shifted(const Expr& rows, int64_t by, double fill) {
    return padded(rows, {by}, {0}, fill).slice(1, 0, rows.shape()[1]);
  }

  static Expr with_blanks(const Expr& labels, const Dim& blank) {
    const Shape shape = labels.shape();
    const Expr pairs = join({labels.size(blank).expand(shape + Shape{1}), labels.unsqueeze(2)}, 2);
    return join({pairs.reshape({shape[0], shape[1] * 2}), labels.size(blank).expand({shape[0], 1})}, 1);
  }

  // As (batch, 1). Without given lengths, a row ends at its first padding.
  Expr label_lengths(const Expr& labels) const {
    Emitter& out = labels.out();
    if (has_label_lengths_) return Expr(out, out.inputs().back()).cast(DType::int64).unsqueeze(1);
    const Expr places = positions(out, labels.shape()[1]);
    const Expr end = labels.size(labels.shape()[1]);
    const Expr stops = where(equal(labels, blank_first_ ? 0 : -1), places, end);
    return stops.cast(DType::int32).reduce("ReduceMin", {1}, true).cast(DType::int64);
  }

  Expr run_forward(const Expr& states, const Expr& state_numbers) const {
    Emitter& out = states.out();
    const Dim steps = out.shape(In(0))[0];
    const Expr logarithms = Expr::input(out).cast(DType::float32).apply("LogSoftmax", {}, {{"axis", -1}});
    const Expr emissions =
        logarithms.apply("GatherElements", {states.expand(Shape{steps} + states.shape())}, {{"axis", 2}});
    const Expr may_skip = !equal(states, shifted(states, 2, 0));
    const Expr lengths = has_data_lengths_ ? Expr::input(out, 2).cast(DType::int64).unsqueeze(1) : states.size(steps);
    const Expr is_first = equal(state_numbers, 0);
    const Expr start = where(is_first, logarithms.filled(states.shape(), 0), kImpossible);

    const auto step = [&](const Values& values) {
      const Expr scores(out, values[0]);
      const Expr emitted(out, values[1]);
      const Expr time(out, values[2]);
      Exprs sources = {scores, shifted(scores, 1, kImpossible),
                       where(may_skip, shifted(scores, 2, kImpossible), kImpossible)};
      for (Expr& source : sources) source = source.unsqueeze(2);
      const Expr next = join(sources, 2).reduce("ReduceLogSumExp", {2}) + emitted;
      return Values{where(time < lengths, next, scores)};
    };
    return {out, scan(out, {start}, {emissions, positions(out, steps)}, 0, /*backwards=*/false, step).front()};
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

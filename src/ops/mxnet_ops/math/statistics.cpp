// Moments, averages, percentiles and histograms.
#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/math/reduced_axes.h"
#include "ops/mxnet_ops/math/typing.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/caveats.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/functions.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"
#include "ops/mxnet_ops/shared/sorting.h"

namespace mxviz::mxnet_ops::math {
namespace {

Expr squared_deviations(const Expr& data, const Expr& mean) {
  const Expr deviations = data - mean;
  return deviations * deviations;
}

class Moments : public MxnetOperator {
 public:
  explicit Moments(AttrReader& attrs) : axes_(ReducedAxes::read(attrs, Flavour::classic, "axes")) {
    if (!axes_.listed) attrs.reject("axes", "no axes are given", "list the axes to take the moments over");
  }

  Ports ports() const override { return {data_inputs("data"), numbered_outputs(2)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.unify(Out(0), axes_.reduced(ctx.shape(In(0))));
    ctx.same_shape({Out(0), Out(1)});
  }

  void lower(Emitter& out) const override {
    const Expr data = float_input(out);
    note_compensated_sum(data);
    const Expr mean = axes_.kept().mean(data);
    out.fit_output(0, mean);
    out.fit_output(1, axes_.mean(squared_deviations(data, mean)));
  }

  std::string detail() const override { return axes_.str(); }

 private:
  ReducedAxes axes_;
};

class Spread : public MxnetOperator {
 public:
  Spread(AttrReader& attrs, bool takes_root)
      : takes_root_(takes_root),
        axes_(ReducedAxes::read(attrs, Flavour::numpy)),
        dtype_(read_result_type(attrs)),
        correction_(attrs.value_or<int64_t>("ddof", 0)) {}

  Ports ports() const override {
    return {data_inputs("a"), {{.suffix = takes_root_ ? "std" : "var"}, {.suffix = "mean", .hidden = true}}};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.unify(Out(0), axes_.reduced(ctx.shape(In(0))));
    ctx.same_shape({Out(0), Out(1)});
  }

  void infer_types(ShapeContext& ctx) const override {
    infer_stated_or_same(ctx, dtype_);
    ctx.same_type({In(0), Out(1)});
  }

  void lower(Emitter& out) const override {
    const Expr data = float_input(out);
    note_compensated_sum(data);
    const Expr mean = axes_.kept().mean(data);
    const Expr squares = squared_deviations(data, mean);
    const Expr variance = correction_ == 0 ? axes_.mean(squares)
                                           : axes_.sum(squares) / data.size(axes_.count(data.shape()) - correction_);
    out.fit_output(0, takes_root_ ? root(variance) : variance);
    out.fit_output(1, mean);
  }

  std::string detail() const override { return axes_.str(); }

 private:
  bool takes_root_;
  ReducedAxes axes_;
  MaybeDType dtype_;
  int64_t correction_;
};

// The second output is the sum of the weights, which have the shape of the data or lie along its one reduced axis.
class Average : public MxnetOperator {
 public:
  explicit Average(AttrReader& attrs)
      : axes_{Flavour::numpy, attrs.optional<Ints>("axis")},
        returns_total_(attrs.value_or<bool>("returned", false)),
        weighted_(attrs.value_or<bool>("weighted", true)) {}

  Ports ports() const override {
    return {data_inputs(weighted_ ? "a weights" : "a"), numbered_outputs(2, returns_total_ ? 0 : 1)};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.shape(In(0));
    const Shape weights = ctx.shape(In(1));
    const Shape result = ctx.unify(Out(0), axes_.reduced(data));
    if (!weighted_) ctx.unify(Out(1), Shape::scalar());
    if (!data.has_rank() || !weights.has_rank()) return;
    if (weights.rank() == data.rank()) {
      ctx.same_shape({In(0), In(1)});
      ctx.unify(Out(1), result);
    } else if (axes_.listed && axes_.listed->size() == 1) {
      ctx.unify(In(1), Shape{data[axes_.listed->front()]});
      ctx.unify(Out(1), Shape::scalar());
    } else {
      ctx.fail("weights of {} for data of {} need one axis to lie along, not {}", weights.str(), data.str(),
               axes_.str());
    }
  }

  void lower(Emitter& out) const override {
    const Expr data = float_input(out);
    note_compensated_sum(data);
    if (!weighted_) {
      out.fit_output(0, axes_.mean(data));
      out.fit_output(1, data.size(axes_.count(data.shape())));
      return;
    }
    Expr weights = float_input(out, 1);
    const bool is_line = weights.rank() != data.rank();
    const Expr total = is_line ? weights.reduce("ReduceSum", {0}) : axes_.sum(weights);
    if (is_line) weights = weights.along(axes_.of(data.rank()).front(), data.rank());
    out.fit_output(0, axes_.sum(data * weights) / total);
    out.fit_output(1, total);
  }

  std::string detail() const override { return axes_.str(); }

 private:
  ReducedAxes axes_;
  bool returns_total_, weighted_;
};

class Percentile : public MxnetOperator {
 public:
  explicit Percentile(AttrReader& attrs)
      : axes_(ReducedAxes::read(attrs, Flavour::numpy)),
        between_(attrs.choice("interpolation", {"linear", "lower", "higher", "midpoint", "nearest"}, "linear")),
        percent_(attrs.optional<double>("q_scalar", {.low = 0, .high = 100})) {}

  Ports ports() const override { return {.inputs = data_inputs(percent_ ? "a" : "a q")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape percents = percent_ ? Shape::scalar() : ctx.shape(In(1));
    if (percents.has_rank() && percents.rank() > 1) ctx.fail("q must be a scalar or a vector, not {}", percents.str());
    ctx.unify(Out(), percents + axes_.reduced(ctx.shape(In(0))));
  }

  void infer_types(ShapeContext& ctx) const override {
    if (const MaybeDType data = ctx.dtype(In(0))) ctx.unify(Out(), data == DType::float64 ? data : DType::float32);
  }

  void lower(Emitter& out) const override {
    const Expr data = Expr::input(out).cast(output_dtype(out));
    const Ints axes = axes_.of(data.rank());
    const Ints others = other_axes(axes, data.rank());
    const Dim count = axes_.count(data.shape());
    if (is_empty(data.shape())) Emitter::block("its input is empty");
    out.caveat(Severity::note, "where the data holds NaN or an infinity the result may differ");
    const Expr lines = data.transpose(joined(axes, others)).reshape(Shape{count} + data.shape().permuted(others));
    const Expr sorted = first_in_order(lines, 0, count, Order::ascending).values;

    const Expr percent = percent_ ? Expr(out, out.scalar(*percent_, DType::float64)) : float_input(out, 1);
    const Expr place = snapped((percent * percent.size(count - 1) / 100).cast(DType::float32));
    const Expr below = place.apply("Floor");
    const Expr lower = sorted.gather(0, below.cast(DType::int64));
    const Expr upper = sorted.gather(0, place.apply("Ceil").cast(DType::int64));
    const Expr share =
        (place - below).cast(data.dtype()).reshape(place.shape() + Shape::of_rank(std::ssize(others), 1));
    out.fit_output(between_ == "linear" || between_ == "midpoint" ? lower * (1 - share) + upper * share : lower);
  }

  std::string detail() const override {
    return percent_ ? fmt::format("{}%, {}", shortest_text(*percent_), axes_.str()) : axes_.str();
  }

 private:
  Expr snapped(const Expr& place) const {
    if (between_ == "lower") return place.apply("Floor");
    if (between_ == "higher") return place.apply("Ceil");
    if (between_ == "nearest") return round_half_away(place);
    return between_ == "midpoint" ? (place.apply("Floor") + place.apply("Ceil")) / 2 : place;
  }

  ReducedAxes axes_;
  std::string between_;
  std::optional<double> percent_;
};

// Its outputs are the counts and the edges of the bins.
class Histogram : public MxnetOperator {
 public:
  explicit Histogram(AttrReader& attrs)
      : bins_(attrs.optional<int64_t>("bin_cnt", at_least(1))),
        range_(attrs.optional<Floats>("range").value_or(Floats{})) {
    if (range_.size() != (bins_ ? 2 : 0)) attrs.reject("range", "bin_cnt and a range of two numbers go together");
  }

  Ports ports() const override { return {data_inputs(bins_ ? "data" : "data bins"), numbered_outputs(2)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Dim edges = bins_ ? Dim(*bins_) + 1 : ctx.ranked(In(1), 1)[0];
    if (surely_less(edges, 2)) ctx.fail("a bin has two edges, but there are {}", edges.str());
    ctx.unify(Out(0), Shape{edges - 1});
    ctx.unify(Out(1), Shape{edges});
  }

  void infer_types(ShapeContext& ctx) const override {
    ctx.unify(Out(0), DType::int64);
    ctx.same_type({In(0), Out(1)});
  }

  void lower(Emitter& out) const override {
    const Expr data = float_input(out).flat().unsqueeze(1);
    const Expr given = (bins_ ? even_edges(out) : Expr::input(out, 1)).cast(output_dtype(out, 1));
    const Expr edges = given.cast(data.dtype());
    const Dim bins = edges.shape()[0] - 1;
    const Expr ends = edges.slice(0, 1, bins + 1);
    const Expr is_last = equal(positions(out, bins), Expr::integer(out, bins - 1));
    const Expr inside = both(data >= edges.slice(0, 0, bins), either(data < ends, both(is_last, equal(data, ends))));
    out.set_output(0, inside.cast(DType::int64).reduce("ReduceSum", {0}));
    out.set_output(1, given);
  }

  std::string detail() const override { return bins_ ? fmt::format("{} bins", *bins_) : ""; }

 private:
  Expr even_edges(Emitter& out) const {
    const double margin = range_[0] == range_[1] ? 0.5 : 0;
    const Dim edges = out.shape(Out(1))[0];
    const Expr index = positions(out, edges).cast(DType::float64);
    const Expr bins = index.size(edges - 1);
    return (index * (range_[1] + margin) + (bins - index) * (range_[0] - margin)) / bins;
  }

  std::optional<int64_t> bins_;
  Floats range_;
};

class Bincount : public MxnetOperator {
 public:
  explicit Bincount(AttrReader& attrs) : weighted_(attrs.value_or<bool>("has_weights", false)) {
    attrs.value_or<int64_t>("minlength", 0);
  }

  Ports ports() const override { return {.inputs = data_inputs(weighted_ ? "data weights" : "data")}; }
  void infer_shapes(ShapeContext& ctx) const override { ctx.unify(Out(), Shape{ctx.data_dependent()}); }
  void infer_types(ShapeContext& ctx) const override { ctx.same_type({In(weighted_ ? 1 : 0), Out()}); }

 private:
  bool weighted_;
};

}  // namespace

void add_statistics(Catalogue& catalogue) {
  catalogue.add<Moments>("moments", Family::reduction);
  catalogue.add<Spread>("_npi_std", Family::reduction, true);
  catalogue.add<Spread>("_npi_var", Family::reduction, false);
  catalogue.add<Average>("_npi_average", Family::reduction);
  catalogue.add<Percentile>("_npi_percentile", Family::reduction);
  catalogue.add<Histogram>("_histogram _npi_histogram", Family::reduction);
  catalogue.add<Bincount>("_npi_bincount", Family::reduction);
}

}  // namespace mxviz::mxnet_ops::math

// Sums, products, extremes and truth values over axes.
#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/math/reduced_axes.h"
#include "ops/mxnet_ops/math/typing.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/caveats.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::math {
namespace {

enum class Fold : uint8_t { sum, mean, product, max, min, nan_sum, nan_product, square_sum, all, any };

bool is_extreme(Fold fold) { return fold == Fold::max || fold == Fold::min; }
bool is_logical(Fold fold) { return fold == Fold::all || fold == Fold::any; }

// MXNet converts the total, not the elements.
Expr accumulating(const Expr& data, DType result) {
  if (data.dtype() == result) return data.ready(Works::on_numbers);
  if (!is_float(data.dtype())) return data.cast(DType::int64);
  return result == DType::float64 ? data.cast(result) : data.ready(Works::in_steps);
}

Expr without_nan(const Expr& data, double neutral) {
  return is_float(data.dtype()) ? where(is_nan(data), neutral, data) : data;
}

class Reduction : public MxnetOperator {
 public:
  Reduction(AttrReader& attrs, Fold fold, Flavour flavour) : fold_(fold), axes_(ReducedAxes::read(attrs, flavour)) {
    if (flavour == Flavour::classic) {
      axes_.exclude = attrs.value_or<bool>("exclude", false);
    } else if (!is_logical(fold)) {
      has_initial_ = attrs.optional<double>("initial").has_value();
      if (is_extreme(fold)) return;
      dtype_ = read_dtype(attrs, "dtype", {"None", "bool", "float16", "float32", "float64", "int8", "int32", "int64"});
    }
  }

  Ports ports() const override { return {.inputs = data_inputs(is_classic() || is_logical(fold_) ? "data" : "a")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.shape(In(0));
    ctx.unify(Out(), axes_.reduced(data));
    if (is_extreme(fold_) && is_empty(data) && (is_classic() || surely_equal(axes_.count(data), 0))) {
      ctx.fail("an empty input of {} has no {} element", data.str(), fold_ == Fold::max ? "largest" : "smallest");
    }
  }

  void infer_types(ShapeContext& ctx) const override { infer_stated_or_same(ctx, stated_type(ctx.dtype(In(0)))); }

  void lower(Emitter& out) const override {
    if (has_initial_) Emitter::block("MXNet does not implement 'initial'");
    const Expr data = Expr::input(out);
    note_corners(data);
    if (is_empty(data.shape())) {  // even its product and mean are 0
      fill_output(out, fold_ == Fold::all ? 1 : 0);
    } else {
      out.fit_output(
          folded(is_logical(fold_) ? data.truth().cast(DType::int32) : accumulating(data, output_dtype(out))));
    }
  }

  std::string detail() const override { return axes_.str(); }

 private:
  bool is_classic() const { return axes_.flavour == Flavour::classic; }

  void note_corners(const Expr& data) const {
    if (is_logical(fold_)) return;
    if (is_extreme(fold_)) return note_nan_order(data);
    note_integer_total(data);
    // The classic sum and mean look out for infinities.
    const bool is_plain_sum = fold_ == Fold::sum || fold_ == Fold::mean;
    if (fold_ == Fold::nan_sum || (is_plain_sum && !is_classic())) note_compensated_sum(data);
  }

  MaybeDType stated_type(MaybeDType input) const {
    if (is_logical(fold_)) return DType::boolean;
    if (dtype_ || is_classic() || is_extreme(fold_) || !input) return dtype_;
    if (fold_ == Fold::mean) return is_float(*input) ? input : DType::float32;
    return input == DType::boolean ? DType::int64 : input;
  }

  Expr folded(const Expr& data) const {
    switch (fold_) {
      case Fold::sum:
        return axes_.sum(data);
      case Fold::mean:
        return mean(data);
      case Fold::product:
        return axes_.reduce("ReduceProd", data);
      case Fold::nan_sum:
        return axes_.sum(without_nan(data, 0));
      case Fold::nan_product:
        return axes_.reduce("ReduceProd", without_nan(data, 1));
      case Fold::square_sum:
        return axes_.sum(data * data);
      case Fold::max:
      case Fold::any:
        return axes_.reduce("ReduceMax", data);
      case Fold::min:
      case Fold::all:
        break;
    }
    return axes_.reduce("ReduceMin", data);
  }

  Expr mean(const Expr& data) const {
    const DType result = output_dtype(data.out());
    if (is_float(data.dtype()) && is_float(result)) return axes_.mean(data);
    const Expr total = axes_.sum(data).cast(result).ready(Works::on_numbers);
    return total / total.size(axes_.count(data.shape()));
  }

  Fold fold_;
  ReducedAxes axes_;
  MaybeDType dtype_;
  bool has_initial_ = false;
};

// The index of an extreme. Classic operators give it in the dtype of the data.
class Search : public MxnetOperator {
 public:
  Search(AttrReader& attrs, const char* op, Flavour flavour) : op_(op), axes_(ReducedAxes::read_one(attrs, flavour)) {}
  explicit Search(AttrReader& attrs) : op_("ArgMax"), axes_{Flavour::classic, Ints{1}} { attrs.ignore_rest(); }

  void infer_shapes(ShapeContext& ctx) const override { ctx.unify(Out(), axes_.reduced(ctx.shape(In(0)))); }
  void infer_types(ShapeContext& ctx) const override {
    infer_stated_or_same(ctx, axes_.flavour == Flavour::numpy ? MaybeDType(DType::int64) : std::nullopt);
  }

  void lower(Emitter& out) const override {
    const Expr data = Expr::input(out).ready(Works::on_numbers);
    note_nan_order(data);
    if (surely_equal(axes_.count(data.shape()), 0))
      Emitter::block("it searches an empty axis, which MXNet refuses to run");
    if (is_empty(data.shape())) {
      fill_output(out, 0);
    } else if (axes_.listed && data.rank() > 1) {
      out.fit_output(data.apply(op_, {}, {{"axis", axes_.of(data.rank()).front()}, {"keepdims", axes_.keep}}));
    } else {
      out.fit_output(data.flat().apply(op_, {}, {{"axis", 0}, {"keepdims", out.shape(Out()).rank() > 0}}));
    }
  }

  std::string detail() const override { return axes_.str(); }

 private:
  const char* op_;
  ReducedAxes axes_;
};

class RunningSum : public MxnetOperator {
 public:
  explicit RunningSum(AttrReader& attrs) : axis_(attrs.optional<int64_t>("axis")), dtype_(read_result_type(attrs)) {}

  Ports ports() const override { return {.inputs = data_inputs("a")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    if (!axis_) {
      ctx.unify(Out(), Shape{ctx.shape(In(0)).elements()});
    } else if (const Shape shape = ctx.all_same_shape(); shape.has_rank()) {
      at_least_vector(shape).axis(*axis_);
    }
  }

  void infer_types(ShapeContext& ctx) const override {
    infer_stated_or_same(ctx, !dtype_ && ctx.dtype(In(0)) == DType::boolean ? DType::int64 : dtype_);
  }

  void lower(Emitter& out) const override {
    Expr data = Expr::input(out).cast(output_dtype(out));
    data = data.ready(is_float(data.dtype()) ? Works::in_steps : Works::on_numbers);
    if (!axis_ || data.rank() == 0) data = data.flat();
    out.fit_output(data.apply("CumSum", {out.size(normal_axis(axis_.value_or(0), data.rank()))}));
  }

  std::string detail() const override { return axis_text(axis_); }

 private:
  std::optional<int64_t> axis_;
  MaybeDType dtype_;
};

class Trace : public MxnetOperator {
 public:
  explicit Trace(AttrReader& attrs)
      : offset_(attrs.value_or<int64_t>("offset", 0)),
        axes_{Flavour::numpy, Ints{attrs.value_or<int64_t>("axis1", 0), attrs.value_or<int64_t>("axis2", 1)}} {}

  void infer_shapes(ShapeContext& ctx) const override { ctx.unify(Out(), axes_.reduced(ctx.shape(In(0)))); }

  void lower(Emitter& out) const override {
    const Expr data = Expr::input(out).ready(Works::on_numbers);
    const Expr entries = diagonal(data.transpose(moved_last(*axes_.listed, data.rank())), offset_);
    if (is_empty(entries.shape())) return fill_output(out, 0);
    note_integer_total(entries);
    out.fit_output(entries.reduce("ReduceSum", {-1}));
  }

  std::string detail() const override { return axes_.str(); }

 private:
  int64_t offset_;
  ReducedAxes axes_;
};

}  // namespace

void add_reductions(Catalogue& catalogue) {
  const auto add = [&](Fold fold, std::string_view classic, std::initializer_list<std::string_view> numpy = {}) {
    if (!classic.empty()) catalogue.add<Reduction>(classic, Family::reduction, fold, Flavour::classic);
    for (const std::string_view names : numpy) catalogue.add<Reduction>(names, Family::reduction, fold, Flavour::numpy);
  };
  add(Fold::sum, "sum sum_axis _sparse_sum", {"_np_sum", "_npi_sum"});
  add(Fold::mean, "mean _sparse_mean", {"_npi_mean"});
  add(Fold::product, "prod", {"_np_prod _np_product", "_npi_prod"});
  add(Fold::max, "max max_axis", {"_np_max _np_amax", "_npi_max _npi_amax"});
  add(Fold::min, "min min_axis", {"_np_min _np_amin", "_npi_min _npi_amin"});
  add(Fold::nan_sum, "nansum");
  add(Fold::nan_product, "nanprod");
  add(Fold::square_sum, "_square_sum");
  add(Fold::all, "", {"_np_all", "_npi_all"});
  add(Fold::any, "", {"_np_any _np_sometrue", "_npi_any"});

  catalogue.add<Search>("argmax", Family::reduction, "ArgMax", Flavour::classic);
  catalogue.add<Search>("argmin", Family::reduction, "ArgMin", Flavour::classic);
  catalogue.add<Search>("_npi_argmax", Family::reduction, "ArgMax", Flavour::numpy);
  catalogue.add<Search>("_npi_argmin", Family::reduction, "ArgMin", Flavour::numpy);
  catalogue.add<Search>("argmax_channel", Family::reduction);
  catalogue.add<RunningSum>("_np_cumsum cumsum", Family::reduction);
  catalogue.add<RunningSum>("_npi_cumsum", Family::reduction);
  catalogue.add<Trace>("_np_trace", Family::reduction);
  catalogue.add<Trace>("_npi_trace", Family::reduction);
}

}  // namespace mxviz::mxnet_ops::math

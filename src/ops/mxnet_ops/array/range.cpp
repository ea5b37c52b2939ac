// Sequences of numbers: evenly spaced ones, and window functions.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/array/rules.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/axes.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/idioms.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

// start, start + step, ..., with each number `repeat` times.
struct Progression {
  double start, step;
  int64_t repeat;

  // MXNet computes in the output's dtype. It truncates `start` and `step` first for integers, and for float16 too.
  void lower(Emitter& out) const {
    if (lower_if_empty(out)) return;
    const DType dtype = output_dtype(out);
    const DType working = is_float(dtype) ? dtype : DType::int64;
    Expr values = positions(out, out.shape(Out()).elements());
    if (repeat != 1) values = values / values.size(repeat);
    values = values.cast(working);
    const auto as_given = [&](double number) { return dtype == DType::float16 ? std::trunc(number) : number; };
    if (step != 1) values = values * as_given(step);
    if (start != 0) values = values + as_given(start);
    out.fit_output(values);
  }

  std::string str(std::optional<double> stop) const {
    return shortest_text(start) + ":" + (stop ? shortest_text(*stop) : "") +
           (step == 1 ? "" : ":" + shortest_text(step));
  }
};

class Arange : public WithoutInputs {
 public:
  Arange(AttrReader& attrs, Flavour flavour)
      : WithoutInputs(read_output_dtype(attrs)),
        numbers_{attrs.required<double>("start"), attrs.value_or<double>("step", 1),
                 attrs.value_or<int64_t>("repeat", 1, at_least(1))},
        stop_(attrs.optional<double>("stop")),
        flavour_(flavour) {
    if (!attrs.value_or<bool>("infer_range", false) && !stop_) stop_ = std::exchange(numbers_.start, 0);
    if (numbers_.step == 0) attrs.reject("step", "'step' cannot be 0");
  }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.ranked(Out(), 1);
    if (!stop_) return;
    constexpr double kLongest = 0x1p62;
    const double count = std::ceil((*stop_ - numbers_.start) / numbers_.step);
    if (std::isnan(count) || count > kLongest) ctx.fail("the range {} has no end", detail());
    if (count <= 0 && flavour_ == Flavour::classic) ctx.fail("the range {} is empty", detail());
    ctx.unify(Out(), Shape{Dim(static_cast<int64_t>(std::max(count, 0.0))) * numbers_.repeat});
  }
  void lower(Emitter& out) const override { numbers_.lower(out); }
  std::string detail() const override { return numbers_.str(stop_); }

 private:
  Progression numbers_;
  std::optional<double> stop_;  // none: the readers of the output decide its length
  Flavour flavour_;
};

class ArangeLike : public MxnetOperator {
 public:
  explicit ArangeLike(AttrReader& attrs)
      : numbers_{attrs.value_or<double>("start", 0), attrs.value_or<double>("step", 1),
                 attrs.value_or<int64_t>("repeat", 1, at_least(1))},
        axis_(attrs.optional<int64_t>("axis")) {
    attrs.ignore({"ctx"});
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.shape(In(0));
    ctx.unify(Out(), axis_ ? Shape{data.has_rank() ? data[*axis_] : Dim()} : data);
  }
  void lower(Emitter& out) const override { numbers_.lower(out); }
  std::string detail() const override { return axis_ ? axis_text(axis_) : ""; }

 private:
  Progression numbers_;
  MaybeInt axis_;
};

class Linspace : public WithoutInputs {
 public:
  Linspace(AttrReader& attrs, bool is_logarithmic)
      : WithoutInputs(read_output_dtype(attrs)),
        start_(read_bound(attrs, "start")),
        stop_(read_bound(attrs, "stop")),
        count_(attrs.required<int64_t>("num", at_least(0))),
        includes_stop_(attrs.value_or<bool>("endpoint", true)),
        ends_exactly_(includes_stop_) {
    if (is_logarithmic) base_ = attrs.value_or<double>("base", 10);
  }

  void infer_shapes(ShapeContext& ctx) const override { ctx.unify(Out(), Shape{count_}); }
  void lower(Emitter& out) const override {
    const int64_t steps = includes_stop_ ? count_ - 1 : count_;
    const double step = steps > 0 ? (stop_ - start_) / static_cast<double>(steps) : 0;
    out.set_output(tabulate(out, {count_}, dtype(), [&](int64_t i) {
      const double number = ends_exactly_ && i > 0 && i == steps ? stop_ : start_ + step * static_cast<double>(i);
      return base_ ? std::pow(*base_, number) : number;
    }));
  }
  std::string detail() const override { return shortest_text(start_) + " to " + shortest_text(stop_); }

 private:
  static double read_bound(AttrReader& attrs, const std::string& key) {
    if (!attrs.has(key + "_double")) return attrs.required<double>(key);
    return read_typed_number(attrs, {key + "_int", key + "_uint", key + "_double"});
  }

  double start_, stop_;
  int64_t count_;
  bool includes_stop_, ends_exactly_;
  std::optional<double> base_;
};

// a − b·cos(x) + c·cos(2x), over one period.
class CosineWindow : public WithoutInputs {
 public:
  using Coefficients = std::array<double, 3>;

  CosineWindow(AttrReader& attrs, Coefficients coefficients)
      : WithoutInputs(read_output_dtype(attrs)),
        count_(std::max<int64_t>(attrs.required<int64_t>("M"), 0)),
        coefficients_(coefficients) {}

  void infer_shapes(ShapeContext& ctx) const override { ctx.unify(Out(), Shape{count_}); }
  void lower(Emitter& out) const override {
    if (!is_float(dtype())) Emitter::block("MXNet's window functions are meaningless in an integer dtype");
    out.set_output(tabulate(out, {count_}, dtype(), [&](int64_t i) {
      if (count_ == 1) return 1.0;
      const double angle = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(count_ - 1);
      return coefficients_[0] - coefficients_[1] * std::cos(angle) + coefficients_[2] * std::cos(2 * angle);
    }));
  }

 private:
  int64_t count_;
  Coefficients coefficients_;
};

}  // namespace

void add_ranges(Catalogue& catalogue) {
  catalogue.add<Arange>("_arange", Family::source, Flavour::classic);
  catalogue.add<Arange>("_npi_arange", Family::source, Flavour::numpy);
  catalogue.add<ArangeLike>("_contrib_arange_like _npx_arange_like", Family::source);
  catalogue.add<Linspace>("_linspace", Family::source, false);
  catalogue.add<Linspace>("_npi_linspace", Family::source, false);
  catalogue.add<Linspace>("_npi_logspace", Family::source, true);
  catalogue.add<CosineWindow>("_npi_hanning", Family::source, CosineWindow::Coefficients{0.5, 0.5, 0});
  catalogue.add<CosineWindow>("_npi_hamming", Family::source, CosineWindow::Coefficients{0.54, 0.46, 0});
  catalogue.add<CosineWindow>("_npi_blackman", Family::source, CosineWindow::Coefficients{0.42, 0.5, 0.08});
}

}  // namespace mxviz::mxnet_ops::arrays

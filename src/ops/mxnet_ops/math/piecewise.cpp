// Functions of one element that have attributes, and choices between tensors.
#include <cmath>
#include <limits>

#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/expr.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::math {
namespace {

class Elementwise : public MxnetOperator {
 public:
  void infer_shapes(ShapeContext& ctx) const override { ctx.all_same_shape(); }
  void lower(Emitter& out) const override { out.fit_output(formula(Expr::input(out))); }

 private:
  virtual Expr formula(const Expr& data) const = 0;
};

// MXNet holds the attribute as a float32, whatever the dtype of the data.
double as_float32(double number) {
  return std::abs(number) <= std::numeric_limits<float>::max() ? static_cast<float>(number) : number;
}

class Clip : public Elementwise {
 public:
  explicit Clip(AttrReader& attrs) : low_(attrs.required<double>("a_min")), high_(attrs.required<double>("a_max")) {}
  std::string detail() const override { return fmt::format("{} to {}", shortest_text(low_), shortest_text(high_)); }

 private:
  Expr formula(const Expr& data) const override {
    if (low_ > high_) {  // MXNet tests the upper bound first, and ONNX last
      const Expr x = data.ready(Works::in_steps);
      return where(x > as_float32(high_), as_float32(high_), larger(x, as_float32(low_)));
    }
    return clipped(data.ready(Works::on_numbers), as_float32(low_), as_float32(high_));
  }

  double low_, high_;
};

class HardSigmoid : public Elementwise {
 public:
  explicit HardSigmoid(AttrReader& attrs)
      : alpha_(attrs.value_or<double>("alpha", 0.2)), beta_(attrs.value_or<double>("beta", 0.5)) {}
  std::string detail() const override { return fmt::format("{} x + {}", shortest_text(alpha_), shortest_text(beta_)); }

 private:
  Expr formula(const Expr& data) const override {
    const Expr x = data.ready(Works::on_floats);
    if (x.dtype() != DType::float64) return x.apply("HardSigmoid", {}, {{"alpha", alpha_}, {"beta", beta_}});
    return clipped(x * as_float32(alpha_) + as_float32(beta_), 0, 1);
  }

  double alpha_, beta_;
};

class SmoothL1 : public Elementwise {
 public:
  explicit SmoothL1(AttrReader& attrs) : sigma_(attrs.value_or<double>("scalar", 1)) { attrs.ignore_rest(); }
  std::string detail() const override { return "σ " + shortest_text(sigma_); }

 private:
  Expr formula(const Expr& data) const override {
    const double sigma = is_float(data.dtype()) ? sigma_ : std::trunc(sigma_);
    const double bend = 1 / (sigma * sigma);
    const Expr x = data.ready(Works::in_steps);
    const Expr size = magnitude(x);
    return where(size > bend, size - bend / 2, x * x * (sigma * sigma / 2));
  }

  double sigma_;
};

class Quadratic : public Elementwise {
 public:
  explicit Quadratic(AttrReader& attrs)
      : a_(attrs.value_or<double>("a", 0)), b_(attrs.value_or<double>("b", 0)), c_(attrs.value_or<double>("c", 0)) {}
  std::string detail() const override {
    return fmt::format("{} x² + {} x + {}", shortest_text(a_), shortest_text(b_), shortest_text(c_));
  }

 private:
  Expr formula(const Expr& data) const override {
    return polynomial(data.ready(Works::in_steps), std::array{as_float32(a_), as_float32(b_), as_float32(c_)});
  }

  double a_, b_, c_;
};

class DivSqrtDim : public Elementwise {
 public:
  explicit DivSqrtDim(AttrReader& attrs) { attrs.ignore_rest(); }

 private:
  Expr formula(const Expr& data) const override {
    const Expr width = Expr::integer(data.out(), data.shape()[-1]);
    const Expr x = data.ready(Works::on_numbers);
    return x / root(width.cast(x.dtype() == DType::float64 ? DType::float64 : DType::float32)).cast(x.dtype());
  }
};

class Around : public Elementwise {
 public:
  explicit Around(AttrReader& attrs) : decimals_(attrs.value_or<int64_t>("decimals", 0)) {}
  Ports ports() const override { return {.inputs = data_inputs("x")}; }
  void infer_types(ShapeContext& ctx) const override {
    require_type(ctx.all_same_type(), [](DType dtype) { return dtype != DType::float16; }, "another");
  }
  std::string detail() const override { return fmt::format("{} decimals", decimals_); }

 private:
  Expr formula(const Expr& data) const override {
    constexpr double kLargestUnit = 1e9;  // int32 holds it
    const double unit = std::pow(10.0, std::abs(static_cast<double>(decimals_)));
    const Expr x = data.ready(Works::on_numbers);
    if (!is_float(x.dtype()) && decimals_ >= 0) return data;
    if (unit > kLargestUnit) Emitter::block(fmt::format("it rounds to {} decimals; the limit is 9", decimals_));
    if (!is_float(x.dtype())) return x / unit * unit;  // MXNet divides as integers, and so rounds towards 0
    if (decimals_ == 0) return x.apply("Round");
    return decimals_ > 0 ? (x * unit).apply("Round") / unit : (x / unit).apply("Round") * unit;
  }

  int64_t decimals_;
};

class NanToNum : public Elementwise {
 public:
  explicit NanToNum(AttrReader& attrs)
      : nan_(attrs.value_or<double>("nan", 0)),
        highest_(attrs.optional<double>("posinf")),
        lowest_(attrs.optional<double>("neginf")) {
    attrs.value_or<bool>("copy", true);
  }

 private:
  Expr formula(const Expr& data) const override {
    if (!is_float(data.dtype())) return data;
    const double limit = largest_of(data.dtype());
    const Expr x = where(is_nan(data), nan_, data);
    return where(x > limit, highest_.value_or(limit), where(x < -limit, lowest_.value_or(-limit), x));
  }

  double nan_;
  std::optional<double> highest_, lowest_;
};

// The condition has the shape of the choices, or one element for each of their rows.
// MXNet does not broadcast a smaller condition. It gives each of its values an equal run of the elements in order, so a
// condition of N or N×1 picks rows. It reads past the end of one whose size does not divide theirs.
class Where : public MxnetOperator {
 public:
  explicit Where(AttrReader& attrs) { attrs.ignore_rest(); }

  Ports ports() const override { return {.inputs = data_inputs("condition x y")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape shape = ctx.same_shape({In(1), In(2), Out()});
    const Shape condition = ctx.shape(In(0));
    if (!condition.has_rank()) return;
    const Shape leading = without_last_ones(condition);
    if (!shape.has_rank()) {
      if (condition.rank() > 1 && leading == condition) ctx.all_same_shape();
      return;
    }
    if (condition.rank() == 1 && shape.rank() > 1) {
      ctx.same(condition[0], shape[0], "the length of the condition and the number of rows");
    }
    if (starts_with(shape, leading)) {
      const Shape known = ctx.unify(Out(), leading + shape.from(leading.rank()));
      ctx.unify(In(0), known.until(leading.rank()) + condition.from(leading.rank()));
    } else if (is_empty(condition) || surely_different(shape.elements() % condition.elements(), 0)) {
      ctx.fail("the condition is {}, but has to be {}, or hold one value for each row", condition.str(), shape.str());
    } else {
      ctx.divide_evenly(shape.elements(), condition.elements(), "the number of elements to choose");
    }
  }
  void infer_types(ShapeContext& ctx) const override { ctx.same_type({In(1), In(2), Out()}); }

  void lower(Emitter& out) const override {
    const Expr x = Expr::input(out, 1);
    const Expr y = Expr::input(out, 2);
    const Expr condition = Expr::input(out, 0).truth();
    const Shape leading = without_last_ones(condition.shape());
    if (condition.rank() == 1 && x.rank() > 1) return out.set_output(where(condition.along(0, x.rank()), x, y));
    if (starts_with(x.shape(), leading)) {
      return out.set_output(where(condition.reshape(leading + Shape::of_rank(x.rank() - leading.rank(), 1)), x, y));
    }
    const Dim count = condition.shape().elements();
    const Shape runs = {count, x.shape().elements() / count};
    out.set_output(where(condition.reshape({count, 1}), x.reshape(runs), y.reshape(runs)).reshape(x.shape()));
  }

 private:
  static Shape without_last_ones(Shape shape) {
    while (shape.rank() > 0 && shape[-1] == 1) shape = shape.until(-1);
    return shape;
  }
  static bool starts_with(const Shape& shape, const Shape& leading) {
    return leading.rank() <= shape.rank() && !surely_different(shape.until(leading.rank()), leading);
  }
};

enum class ScalarChoices : uint8_t { none, first, second, both };

// All broadcast, and either choice may be a number.
class NumpyWhere : public MxnetOperator {
 public:
  NumpyWhere(AttrReader& attrs, ScalarChoices scalars, std::string_view inputs) : inputs_(inputs) {
    if (scalars == ScalarChoices::none) attrs.ignore_rest();
    if (scalars == ScalarChoices::first) yes_ = attrs.value_or<double>("scalar", 0);
    if (scalars == ScalarChoices::second) no_ = attrs.value_or<double>("scalar", 0);
    if (scalars == ScalarChoices::both) {
      yes_ = attrs.value_or<double>("x", 0);
      no_ = attrs.value_or<double>("y", 0);
    }
  }

  Ports ports() const override { return {.inputs = data_inputs(inputs_)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    Shape shape = ctx.shape(In(0));
    for (size_t index = 1; index < ctx.input_count(); ++index) shape = ctx.broadcast(shape, ctx.shape(In(index)));
    ctx.unify(Out(), shape);
  }

  void infer_types(ShapeContext& ctx) const override {
    if (yes_ && no_) ctx.unify(Out(), DType::float32);
    ctx.same_type({In(1), In(2), Out()});
  }

  void lower(Emitter& out) const override {
    const auto choice = [&](std::optional<double> number, size_t index) {
      return Expr(out, number ? out.scalar(*number, output_dtype(out)) : out.input(index));
    };
    const Expr yes = choice(yes_, 1);
    const Expr no = choice(no_, out.input_count() - 1);
    out.set_output(where(Expr::input(out).truth(), yes, no));
  }

  std::string detail() const override {
    if (!yes_ && !no_) return {};
    return fmt::format("{} else {}", yes_ ? shortest_text(*yes_) : "x", no_ ? shortest_text(*no_) : "x");
  }

 private:
  std::string_view inputs_;
  std::optional<double> yes_, no_;
};

}  // namespace

void add_piecewise(Catalogue& catalogue) {
  catalogue.add<Clip>("clip _npi_clip _sparse_clip", Family::activation);
  catalogue.add<HardSigmoid>("hard_sigmoid", Family::activation);
  catalogue.add<SmoothL1>("smooth_l1 _npx_smooth_l1", Family::arithmetic);
  catalogue.add<Quadratic>("_contrib_quadratic", Family::arithmetic);
  catalogue.add<DivSqrtDim>("_contrib_div_sqrt_dim", Family::arithmetic);
  catalogue.add<Around>("_npi_around", Family::arithmetic);
  catalogue.add<NanToNum>("_npi_nan_to_num", Family::arithmetic);
  catalogue.add<Where>("where _sparse_where", Family::indexing);

  const auto add_where = [&](std::string_view name, ScalarChoices scalars, std::string_view inputs) {
    catalogue.add<NumpyWhere>(name, Family::indexing, scalars, inputs);
  };
  add_where("_npi_where", ScalarChoices::none, "condition x y");
  add_where("_npi_where_lscalar", ScalarChoices::first, "condition x");
  add_where("_npi_where_rscalar", ScalarChoices::second, "condition y");
  add_where("_npi_where_scalar2", ScalarChoices::both, "condition");
}

}  // namespace mxviz::mxnet_ops::math

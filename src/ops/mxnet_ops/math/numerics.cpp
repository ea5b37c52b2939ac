// Differences, polynomials, interpolation and transforms along an axis.
#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/loops.h"

namespace mxviz::mxnet_ops::math {
namespace {

Expr differences(const Expr& data, int64_t axis) {
  const Expr later = data.slice(axis, 1, INT64_MAX);
  return later - data.slice(axis, 0, -1);
}

class Diff : public MxnetOperator {
 public:
  explicit Diff(AttrReader& attrs)
      : order_(attrs.value_or<int64_t>("n", 1, at_least(0))), axis_(attrs.value_or<int64_t>("axis", -1)) {}

  Ports ports() const override { return {.inputs = data_inputs("a")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.shape(In(0));
    if (data.has_rank()) ctx.unify(Out(), data.with(axis_, max(data[axis_] - order_, 0)));
  }

  void lower(Emitter& out) const override {
    Expr data = Expr::input(out).ready(Works::on_numbers);
    const int64_t steps = unrolled(order_, "steps", /*nodes_each=*/10);
    for (int64_t step = 0; step < steps; ++step) data = differences(data, axis_);
    out.fit_output(data);
  }

  std::string detail() const override { return fmt::format("order {}, axis {}", order_, axis_); }

 private:
  int64_t order_, axis_;
};

// The differences of the flattened input, between a head and a tail that are each an input, a number or absent.
class FlatDiff : public MxnetOperator {
 public:
  explicit FlatDiff(AttrReader& attrs)
      : head_{attrs.value_or<bool>("to_begin_arr_given", false), attrs.optional<double>("to_begin_scalar")},
        tail_{attrs.value_or<bool>("to_end_arr_given", false), attrs.optional<double>("to_end_scalar")} {}

  Ports ports() const override {
    std::vector<InputPort> inputs = data_inputs("input1 input2 input3");
    inputs.resize(1 + (head_.is_input ? 1 : 0) + (tail_.is_input ? 1 : 0));
    return {.inputs = inputs};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const auto length = [&](const Margin& margin, size_t input) {
      return margin.is_input ? ctx.shape(In(input)).elements() : Dim(margin.number ? 1 : 0);
    };
    const Dim inner = max(ctx.shape(In(0)).elements() - 1, 0);
    ctx.unify(Out(), Shape{length(head_, 1) + inner + length(tail_, ctx.input_count() - 1)});
  }

  void lower(Emitter& out) const override {
    Values parts;
    const auto add = [&](const Margin& margin, size_t input) {
      if (margin.is_input) {
        parts.push_back(Expr::input(out, input).flat());
      } else if (margin.number) {
        parts.push_back(out.filled({1}, *margin.number, output_dtype(out)));
      }
    };
    add(head_, 1);
    parts.push_back(differences(Expr::input(out).ready(Works::on_numbers).flat(), 0).cast(output_dtype(out)));
    add(tail_, out.input_count() - 1);
    out.set_output(out.concat(parts, 0));
  }

 private:
  struct Margin {
    bool is_input;
    std::optional<double> number;
  };
  Margin head_, tail_;
};

class Polyval : public MxnetOperator {
 public:
  explicit Polyval(AttrReader& attrs) { attrs.ignore_rest(); }

  Ports ports() const override { return {.inputs = data_inputs("p x")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.ranked(In(0), 1);
    ctx.same_shape({In(1), Out()});
  }

  void lower(Emitter& out) const override {
    const Expr coefficients = Expr::input(out, 0).ready(Works::on_numbers);
    const Expr x = Expr::input(out, 1).ready(Works::on_numbers);
    const int64_t count =
        unrolled(out.fixed(coefficients.shape()[0], "the number of coefficients"), "coefficients", /*nodes_each=*/10);
    Expr sum = count == 0 ? x.constant(0) : coefficients.at(0, 0);
    for (int64_t index = 1; index < count; ++index) sum = sum * x + coefficients.at(0, index);
    out.fit_output(sum.expand(x.shape()));
  }
};

class Interp : public MxnetOperator {
 public:
  explicit Interp(AttrReader& attrs) : at_scalar_(attrs.value_or<bool>("x_is_scalar", false)) {
    for (const std::string_view key : {"left", "right", "period"}) attrs.optional<double>(key);
    attrs.value_or<double>("x_scalar", 0);
  }

  Ports ports() const override { return {.inputs = data_inputs(at_scalar_ ? "xp fp" : "xp fp x")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.ranked(In(0), 1);
    ctx.same_shape({In(0), In(1)});
    ctx.unify(Out(), at_scalar_ ? Shape::scalar() : ctx.shape(In(2)));
  }
  void infer_types(ShapeContext& ctx) const override { ctx.unify(Out(), DType::float64); }

 private:
  bool at_scalar_;
};

// MXNet's transforms take rows, or images whose last axis they work on.
Shape rows_or_images(const ShapeContext& ctx) {
  Shape data = ctx.shape(In(0));
  if (data.has_rank() && data.rank() != 2 && data.rank() != 4)
    ctx.fail("the input needs 2 or 4 axes, but is {}", data.str());
  return data;
}

// A complex number is two neighbours on the last axis.
class Fourier : public MxnetOperator {
 public:
  Fourier(AttrReader& attrs, bool inverse) : inverse_(inverse) { attrs.value_or<int64_t>("compute_size", 128); }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = rows_or_images(ctx);
    if (data.has_rank()) ctx.unify(Out(), data.with(-1, inverse_ ? data[-1] / 2 : data[-1] * 2));
  }

 private:
  bool inverse_;
};

class CountSketch : public MxnetOperator {
 public:
  explicit CountSketch(AttrReader& attrs) : width_(attrs.required<int64_t>("out_dim", at_least(1))) {
    attrs.value_or<int64_t>("processing_batch_size", 32);
  }

  Ports ports() const override { return {.inputs = data_inputs("data h s")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = rows_or_images(ctx);
    if (!data.has_rank()) return;
    for (const Port table : {In(1), In(2)}) ctx.unify(table, Shape{Dim(), data[-1]});
    ctx.unify(Out(), data.with(-1, width_));
  }

 private:
  int64_t width_;
};

// How many elements a sparse matrix stores.
class StoredCount : public MxnetOperator {
 public:
  explicit StoredCount(AttrReader& attrs) : axis_(attrs.optional<int64_t>("axis", {.low = 0, .high = 1})) {}

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape matrix = ctx.ranked(In(0), 2);
    ctx.unify(Out(), axis_ ? matrix.without(*axis_) : Shape{1});
  }
  void infer_types(ShapeContext& ctx) const override { ctx.unify(Out(), DType::int64); }

 private:
  std::optional<int64_t> axis_;
};

}  // namespace

void add_numerics(Catalogue& catalogue) {
  catalogue.add<Diff>("_npi_diff", Family::arithmetic);
  catalogue.add<FlatDiff>("_npi_ediff1d", Family::arithmetic);
  catalogue.add<Polyval>("_npi_polyval", Family::arithmetic);
  catalogue.add<Interp>("_npi_interp", Family::arithmetic);
  catalogue.add<Fourier>("_contrib_fft", Family::arithmetic, false);
  catalogue.add<Fourier>("_contrib_ifft", Family::arithmetic, true);
  catalogue.add<CountSketch>("_contrib_count_sketch", Family::arithmetic);
  catalogue.add<StoredCount>("_contrib_getnnz", Family::reduction);
}

}  // namespace mxviz::mxnet_ops::math

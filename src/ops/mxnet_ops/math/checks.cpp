// Operators that answer one question about whole tensors.

#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/shared/axes.h"
#include "ops/mxnet_ops/shared/functions.h"

namespace mxviz::mxnet_ops::math {
namespace {

Expr holds_everywhere(const Expr& truths) {
  return equal((!truths).cast(DType::int64).reduce("ReduceSum", all_axes(truths.rank())), 0);
}

class Check : public MxnetOperator {
 public:
  Ports ports() const override { return {.inputs = inputs_}; }
  void infer_shapes(ShapeContext& ctx) const override { ctx.unify(Out(), shape_); }
  void infer_types(ShapeContext& ctx) const override { ctx.unify(Out(), dtype_); }

 protected:
  Check(std::vector<InputPort> inputs, Shape shape, DType dtype)
      : inputs_(std::move(inputs)), shape_(std::move(shape)), dtype_(dtype) {}

 private:
  std::vector<InputPort> inputs_;
  Shape shape_;
  DType dtype_;
};

class AllClose : public Check {
 public:
  explicit AllClose(AttrReader& attrs)
      : Check(data_inputs("a b"), Shape::scalar(), DType::uint8),
        relative_(attrs.value_or<double>("rtol", 1e-5)),
        absolute_(attrs.value_or<double>("atol", 1e-8)),
        nans_are_equal_(attrs.value_or<bool>("equal_nan", true)) {}

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.same_shape({In(0), In(1)});
    Check::infer_shapes(ctx);
  }

  void lower(Emitter& out) const override {
    const Expr a = Expr::input(out, 0).ready(Works::in_steps);
    const Expr b = Expr::input(out, 1).cast(a.dtype());
    const Expr close = either(equal(a, b), magnitude(a - b) <= magnitude(b) * relative_ + absolute_);
    out.fit_output(holds_everywhere(nans_are_equal_ ? either(close, both(is_nan(a), is_nan(b))) : close));
  }

 private:
  double relative_, absolute_;
  bool nans_are_equal_;
};

class AllFinite : public Check {
 public:
  AllFinite(AttrReader& attrs, bool of_many)
      : Check(of_many ? numbered_inputs(attrs.count("num_arrays", 1), "array_") : data_inputs("data"), {1},
              DType::float32),
        starts_afresh_(attrs.value_or<bool>("init_output", true)) {}

  void lower(Emitter& out) const override {
    if (!starts_afresh_) Emitter::block("without init_output its result depends on the run before");
    const auto passes = [&](size_t index) {
      return holds_everywhere(is_finite(Expr::input(out, index).ready(Works::in_steps)));
    };
    Expr all = passes(0);
    for (size_t index = 1; index < out.input_count(); ++index) all = both(all, passes(index));
    out.fit_output(all);
  }

 private:
  bool starts_afresh_;
};

class ConstraintCheck : public Check {
 public:
  explicit ConstraintCheck(AttrReader& attrs) : Check(data_inputs("input"), Shape::scalar(), DType::boolean) {
    attrs.value_or<std::string>("msg", "Constraint violated.");
  }

  void infer_types(ShapeContext& ctx) const override {
    Check::infer_types(ctx);
    ctx.all_same_type();
  }

  void lower(Emitter& out) const override {
    out.caveat(Severity::warning, "where MXNet stops at a broken constraint, the export gives false and goes on");
    out.set_output(holds_everywhere(Expr::input(out)));
  }
};

class SharesMemory : public Check {
 public:
  explicit SharesMemory(AttrReader& attrs) : Check(data_inputs("a b"), Shape::scalar(), DType::boolean) {
    attrs.ignore_rest();
  }
};

}  // namespace

void add_checks(Catalogue& catalogue) {
  catalogue.add<AllClose>("_contrib_allclose", Family::reduction);
  catalogue.add<AllFinite>("all_finite _npi_all_finite", Family::reduction, false);
  catalogue.add<AllFinite>("multi_all_finite _npi_multi_all_finite", Family::reduction, true);
  catalogue.add<ConstraintCheck>("_npx_constraint_check", Family::reduction);
  catalogue.add<SharesMemory>("_npi_share_memory", Family::reduction);
}

}  // namespace mxviz::mxnet_ops::math

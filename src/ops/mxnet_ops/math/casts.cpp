// Operators that pass their input on, at most in another dtype.

#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/shared/dtypes.h"

namespace mxviz::mxnet_ops::math {
namespace {

class PassOn : public MxnetOperator {
 public:
  void infer_shapes(ShapeContext& ctx) const override { ctx.all_same_shape(); }
  void lower(Emitter& out) const override { out.set_output(out.cast(out.input(0), output_dtype(out))); }
};

class Copy : public PassOn {
 public:
  Copy(AttrReader& attrs, std::string_view inputs) : inputs_(inputs) { attrs.ignore_rest(); }
  Ports ports() const override { return {.inputs = data_inputs(inputs_)}; }

 private:
  std::string_view inputs_;
};

class CastStorage : public PassOn {
 public:
  explicit CastStorage(AttrReader& attrs) : storage_(attrs.choice("stype", {"csr", "default", "row_sparse"})) {}
  std::string detail() const override { return "to " + (storage_ == "default" ? "dense" : storage_); }

 private:
  std::string storage_;
};

class GradientMultiplier : public PassOn {
 public:
  explicit GradientMultiplier(AttrReader& attrs) : factor_(attrs.value_or<double>("scalar", 1)) {
    attrs.value_or<bool>("is_int", true);
  }
  std::string detail() const override { return "gradient × " + shortest_text(factor_); }

 private:
  double factor_;
};

class Cast : public PassOn {
 public:
  explicit Cast(AttrReader& attrs) : to_(attrs.required<DType>("dtype")) {}
  void infer_types(ShapeContext& ctx) const override { ctx.unify(Out(), to_); }
  std::string detail() const override { return fmt::format("to {}", name_of(to_)); }

 protected:
  DType to() const { return to_; }

 private:
  DType to_;
};

// Automatic mixed precision leaves integers and float64 alone.
bool has_mixed_precision(DType dtype) { return is_float(dtype) && dtype != DType::float64; }

class AmpCast : public Cast {
 public:
  using Cast::Cast;
  void infer_types(ShapeContext& ctx) const override {
    if (const MaybeDType from = ctx.dtype(In(0))) ctx.unify(Out(), has_mixed_precision(*from) ? to() : *from);
  }
};

class AmpMulticast : public MxnetOperator {
 public:
  explicit AmpMulticast(AttrReader& attrs)
      : count_(attrs.count("num_outputs")), narrow_(attrs.value_or<bool>("cast_narrow", false)) {}

  Ports ports() const override { return {numbered_inputs(count_, "data_"), numbered_outputs(count_)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    for (size_t index = 0; index < count_; ++index) ctx.same_shape({In(index), Out(index)});
  }

  void infer_types(ShapeContext& ctx) const override {
    const MaybeDType common = narrow_ ? narrowest(ctx) : widest(ctx);
    for (size_t index = 0; index < count_; ++index) {
      if (const MaybeDType from = ctx.dtype(In(index)))
        ctx.unify(Out(index), has_mixed_precision(*from) ? common : from);
    }
  }

  void lower(Emitter& out) const override {
    for (size_t index = 0; index < count_; ++index) {
      if (out.wanted(index)) out.set_output(index, out.cast(out.input(index), output_dtype(out, index)));
    }
  }

  std::string detail() const override { return narrow_ ? "to the narrowest" : "to the widest"; }

 private:
  MaybeDType widest(const NodeFacts& facts) const {
    bool all_known = true;
    for (size_t index = 0; index < count_; ++index) {
      if (facts.dtype(In(index)) == DType::float32) return DType::float32;
      all_known = all_known && facts.dtype(In(index));
    }
    return all_known ? facts.dtype(In(0)) : std::nullopt;
  }

  MaybeDType narrowest(const NodeFacts& facts) const {
    for (size_t index = count_; index-- > 0;) {
      const MaybeDType dtype = facts.dtype(In(index));
      if (!dtype || dtype == DType::float16 || dtype == DType::bfloat16) return dtype;
    }
    return DType::float32;
  }

  size_t count_;
  bool narrow_;
};

}  // namespace

void add_casts(Catalogue& catalogue) {
  const auto add_copy = [&](std::string_view names, std::string_view inputs = "data") {
    catalogue.add<Copy>(names, Family::reshaping, inputs);
  };
  add_copy("_copy identity");
  add_copy("_copyto _npi_copyto");
  add_copy("_CrossDeviceCopy");
  add_copy("_np_copy", "a");
  add_copy("_npi_copy", "a");
  add_copy("_identity_with_attr_like_rhs", "lhs rhs");
  add_copy("BlockGrad stop_gradient _npx_stop_gradient _sparse_stop_gradient");
  catalogue.add<GradientMultiplier>("_contrib_gradientmultiplier", Family::training);
  catalogue.add<CastStorage>("cast_storage _sparse_cast_storage", Family::reshaping);
  catalogue.add<Cast>("Cast cast _npi_cast _npx_cast", Family::reshaping);
  catalogue.add<AmpCast>("amp_cast _npi_amp_cast", Family::reshaping);
  catalogue.add<AmpMulticast>("amp_multicast _npi_amp_multicast", Family::reshaping);
}

}  // namespace mxviz::mxnet_ops::math

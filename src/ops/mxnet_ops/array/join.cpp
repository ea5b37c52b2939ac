// Operators that join several arrays into one.
#include <algorithm>

#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/array/rules.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

class Joining : public MxnetOperator {
 public:
  void infer_shapes(ShapeContext& ctx) const override {
    std::vector<Shape> parts;
    parts.reserve(ctx.input_count());
    for (size_t i = 0; i < ctx.input_count(); ++i) parts.push_back(as_part(ctx.shape(In(i))));
    const auto ranked = std::ranges::find_if(parts, &Shape::has_rank);
    if (ranked != parts.end()) ctx.unify(Out(), joined_shape(ctx, parts, axis_for(ranked->rank())));
  }
  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    Values parts;
    for (const Value input : out.inputs()) {
      const Shape part = as_part(out.shape(input));
      if (!is_empty(part)) parts.push_back(out.reshape(input, part));
    }
    const Shape result = out.shape(Out());
    out.set_output(out.concat(parts, result.axis(axis_for(result.rank()))));
  }

 protected:
  virtual Shape as_part(const Shape& input) const = 0;
  virtual int64_t axis_for(int64_t rank) const = 0;
};

class Concat : public Joining {
 public:
  Concat(AttrReader& attrs, Flavour flavour)
      : count_(attrs.num_args()), has_numpy_names_(flavour == Flavour::numpy && !is_from_mxnet2(attrs)) {
    // NumPy's twin says `axis` from 1.7 to 1.9, and `dim` before and after.
    const bool says_axis = has_numpy_names_ && !attrs.has("dim");
    axis_ = says_axis ? attrs.optional_or<int64_t>("axis", 0) : attrs.optional_or<int64_t>("dim", 1);
  }
  Ports ports() const override {
    if (has_numpy_names_) return {.inputs = numbered_inputs(count_, "data"), .outputs = {{.suffix = "out"}}};
    return {.inputs = numbered_inputs(count_)};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    if (!axis_) return Joining::infer_shapes(ctx);
    infer_concatenation(ctx, count_, *axis_);
  }
  std::string detail() const override { return axis_text(axis_); }

 private:
  Shape as_part(const Shape& input) const override { return flat_unless(axis_, input); }
  int64_t axis_for(int64_t /*rank*/) const override { return axis_.value_or(0); }

  size_t count_;
  bool has_numpy_names_;
  MaybeInt axis_;
};

enum class Stacking : uint8_t { vertical, horizontal, depth, columns };

// NumPy's vstack and its like, which first give small arrays more axes.
class NumpyStack : public Joining {
 public:
  NumpyStack(AttrReader& attrs, Stacking kind) : count_(attrs.num_args()), kind_(kind) {
    if (is_like_concatenate()) attrs.ignore({"dim"});
  }
  Ports ports() const override {
    if (is_like_concatenate()) return {.inputs = numbered_inputs(count_, "data"), .outputs = {{.suffix = "out"}}};
    return {.inputs = numbered_inputs(count_)};
  }

 private:
  bool is_like_concatenate() const { return kind_ == Stacking::horizontal || kind_ == Stacking::depth; }

  Shape as_part(const Shape& input) const override {
    if (kind_ == Stacking::columns) return input.has_rank() && input.rank() < 2 ? Shape{input.elements(), 1} : input;
    if (kind_ == Stacking::horizontal) return at_least_rank(input, 1);
    return at_least_rank(input, kind_ == Stacking::depth ? 3 : 2);
  }
  int64_t axis_for(int64_t rank) const override {
    if (kind_ == Stacking::vertical || rank == 1) return 0;
    return kind_ == Stacking::depth ? 2 : 1;
  }

  size_t count_;
  Stacking kind_;
};

class Stack : public MxnetOperator {
 public:
  explicit Stack(AttrReader& attrs) : count_(attrs.num_args()), axis_(attrs.value_or<int64_t>("axis", 0)) {}
  Ports ports() const override { return {.inputs = numbered_inputs(count_)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    Shape part;
    for (size_t i = 0; i < count_; ++i) part = fit(ctx, i, part);
    part = ctx.unify(Out(), part.inserted(axis_, static_cast<int64_t>(count_))).without(axis_);
    for (size_t i = 0; i < count_; ++i) fit(ctx, i, part);
  }
  void lower(Emitter& out) const override {
    const int64_t axis = out.shape(Out()).axis(axis_);
    Values parts = out.inputs();
    const Shape first = out.shape(In(0));
    for (Value& part : parts) {
      if (surely_different(out.shape(part), first)) part = out.reshape(part, first);
      part = out.unsqueeze(part, {axis});
    }
    out.set_output(out.concat(parts, axis));
  }
  std::string detail() const override { return axis_text(axis_); }

 private:
  // MXNet reads every input in the shape of the first, so N×1 may stand beside N.
  static Shape fit(ShapeContext& ctx, size_t input, const Shape& part) {
    const Shape own = ctx.shape(In(input));
    if (!surely_different(own, part) || surely_different(own.elements(), part.elements())) {
      return ctx.unify(In(input), part);
    }
    ctx.same(own.elements(), part.elements(), "the numbers of elements of the inputs");
    return part;
  }

  size_t count_;
  int64_t axis_;
};

}  // namespace

void add_joins(Catalogue& catalogue) {
  catalogue.add<Concat>("Concat concat _sparse_concat", Family::reshaping, Flavour::classic);
  catalogue.add<Concat>("_npi_concatenate", Family::reshaping, Flavour::numpy);
  catalogue.add<Stack>("stack", Family::reshaping);
  catalogue.add<Stack>("_npi_stack", Family::reshaping);
  catalogue.add<NumpyStack>("_npi_vstack", Family::reshaping, Stacking::vertical);
  catalogue.add<NumpyStack>("_npi_hstack", Family::reshaping, Stacking::horizontal);
  catalogue.add<NumpyStack>("_npi_dstack", Family::reshaping, Stacking::depth);
  catalogue.add<NumpyStack>("_npi_column_stack", Family::reshaping, Stacking::columns);
}

}  // namespace mxviz::mxnet_ops::arrays

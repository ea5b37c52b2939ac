// What the operators of this folder share in reading attributes and inferring.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "ops/mxnet_ops/definition.h"
#include "ops/mxnet_ops/shared/axes.h"

namespace mxviz::mxnet_ops::arrays {

// An attribute that must be there, but may be "None".
template <typename T>
std::optional<T> required_or_none(AttrReader& attrs, std::string_view key, Range range = {}) {
  return attrs.has(key) ? attrs.optional<T>(key, range) : attrs.required<T>(key, range);
}

// MXNet 2 keeps some numbers in three attributes, signed, unsigned and float, of which `value_type` chooses one.
double read_typed_number(AttrReader& attrs, const std::array<std::string_view, 3>& keys);

// The `dtype` of an operator that has no input to take one from. Also reads its `ctx`.
DType read_output_dtype(AttrReader& attrs, DType fallback = DType::float32);

// The output has the dtype of the first input. The other inputs are indices, or give only their shape.
class TypedByFirstInput : public MxnetOperator {
 public:
  void infer_types(ShapeContext& ctx) const override { ctx.same_type({In(0), Out()}); }
};

// An operator without inputs, whose attributes give its dtype.
class WithoutInputs : public MxnetOperator {
 public:
  explicit WithoutInputs(DType dtype) : dtype_(dtype) {}
  Ports ports() const override { return {}; }
  void infer_types(ShapeContext& ctx) const override { ctx.unify(Out(), dtype_); }

 protected:
  DType dtype() const { return dtype_; }

 private:
  DType dtype_;
};

// Python's begin:end:step along one axis.
struct Span {
  MaybeInt begin, end;
  int64_t step = 1;  // never 0

  bool is_whole() const { return begin.value_or(0) == 0 && !end && step == 1; }
  Dim first(const Dim& length) const;
  Dim count(const Dim& length) const;
  std::string str() const;
};

// With axes of size 1 added as NumPy's atleast_1d, atleast_2d and atleast_3d do.
Shape at_least_rank(const Shape& shape, int64_t rank);
// The shape of the parts of `data` that `indices`, with coordinates along its first axis, points at.
Shape indexed_shape(const Shape& data, const Shape& indices);

// For an operator that keeps the number of elements: works out the input's one unknown size from the output.
void deduce_input_size(ShapeContext& ctx);

}  // namespace mxviz::mxnet_ops::arrays

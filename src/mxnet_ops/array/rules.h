// What the operators of this folder share in reading attributes, inferring and describing themselves.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "mxnet_ops/definition.h"

namespace mxviz::mxnet_ops::arrays {

using MaybeInt = std::optional<int64_t>;

// Whether an operator is the classic one or its NumPy twin, where the two differ in details.
enum class Flavour : uint8_t { classic, numpy };

// An attribute that must be there, but may be "None".
template <typename T>
std::optional<T> required_or_none(AttrReader& attrs, std::string_view key, Range range = {}) {
  return attrs.has(key) ? attrs.optional<T>(key, range) : attrs.required<T>(key, range);
}

// A tuple of two sizes or offsets, (0, 0) by default.
Ints read_pair(AttrReader& attrs, std::string_view key, Range range = {});

// MXNet 2 keeps some numbers in three attributes, signed, unsigned and float, of which `value_type` chooses one.
double read_typed_number(AttrReader& attrs, const std::array<std::string_view, 3>& keys);

// The `dtype` of an operator that has no input to take one from. Also reads its `ctx`.
DType read_source_dtype(AttrReader& attrs, DType fallback = DType::float32);

// The output has the dtype of the first input. The other inputs are indices, or give only their shape.
class TypedByFirstInput : public MxnetOperator {
 public:
  void infer_types(ShapeContext& ctx) const override { ctx.same_type({In(0), Out()}); }
};

// An operator without inputs, whose attributes give its dtype.
class Source : public MxnetOperator {
 public:
  explicit Source(DType dtype) : dtype_(dtype) {}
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

// For the NumPy convention that no axis means the flattened array.
Shape flat_unless(const MaybeInt& axis, const Shape& shape);
// With axes of size 1 put in front, up to `rank`.
Shape raised_to_rank(const Shape& shape, int64_t rank);
// With axes of size 1 added as NumPy's atleast_1d, atleast_2d and atleast_3d do.
Shape at_least_rank(const Shape& shape, int64_t rank);
// The shape of the parts of `data` that `indices`, with coordinates along its first axis, points at.
Shape indexed_shape(const Shape& data, const Shape& indices);

// For an operator that keeps the number of elements: works out the input's one unknown size from the output.
void deduce_input_size(ShapeContext& ctx);

std::string tuple_text(const Ints& values);   // "(0, -1)"
std::string axis_text(const MaybeInt& axis);  // "axis 1", or "flattened"

}  // namespace mxviz::mxnet_ops::arrays

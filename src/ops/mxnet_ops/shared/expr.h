// ONNX values with arithmetic on them, so that a lowering reads as its formula.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/graph/emitter.h"
#include "ops/mxnet_ops/attr_reader.h"

namespace mxviz::mxnet_ops {

// The dtypes that a formula is right for. Any other is cast first, as MXNet's kernels do.
enum class Works : uint8_t {
  on_numbers,  // bool and integers under 32 bits become int32, and uint32 int64: runtimes lack the rest
  on_floats,   // bool and integers become float32
  in_steps,    // half floats too, which would round or overflow between the steps
};

class Expr {
 public:
  Expr(Emitter& out, Value value) : out_(&out), value_(value) {}
  static Expr input(Emitter& out, size_t index = 0) { return {out, out.input(index)}; }
  static Expr integer(Emitter& out, const Dim& size) { return {out, out.size(size)}; }  // an int64 scalar
  operator Value() const { return value_; }

  Emitter& out() const { return *out_; }
  DType dtype() const { return out_->dtype(value_); }
  Shape shape() const { return out_->shape(value_); }
  int64_t rank() const { return out_->rank(value_); }

  // Constants and sizes of this dtype.
  Expr constant(double number) const { return {*out_, out_->scalar_like(number, value_)}; }
  Expr size(const Dim& dim) const { return integer(*out_, dim).cast(dtype()); }
  Expr numbers(const std::vector<double>& values, Ints dims = {}) const;  // of rank 1 without `dims`
  Expr positions(const Dim& count) const;                                 // 0, 1, ...
  Expr filled(const Shape& shape, double number) const { return {*out_, out_->filled(shape, number, dtype())}; }

  // The ONNX operator `op`, with this as its first input.
  Expr apply(std::string op, const Values& more = {}, Attributes attributes = {}) const;
  // `op` is one of ONNX's Reduce operators. No axes is no reduction.
  Expr reduce(std::string op, const Ints& axes, bool keep = false) const;

  Expr cast(DType to) const { return {*out_, out_->cast(value_, to)}; }
  Expr truth() const { return cast(DType::boolean); }
  Expr ready(Works works) const;

  Expr reshape(const Shape& to) const { return {*out_, out_->reshape(value_, to)}; }
  Expr flat() const { return reshape({shape().elements()}); }
  Expr expand(const Shape& to) const { return {*out_, out_->expand(value_, to)}; }
  Expr unsqueeze(int64_t axis) const { return {*out_, out_->unsqueeze(value_, {normal_axis(axis, rank() + 1)})}; }
  Expr unsqueeze(const Ints& axes) const { return {*out_, out_->unsqueeze(value_, axes)}; }
  Expr squeeze(const Ints& axes) const { return {*out_, out_->squeeze(value_, axes)}; }
  Expr along(int64_t axis, int64_t rank) const;  // a vector, made to broadcast along that axis of so many
  Expr transpose(const Ints& axes) const { return {*out_, out_->transpose(value_, axes)}; }
  Expr swap_axes(int64_t a, int64_t b) const;
  Expr transposed(bool really = true) const { return really ? swap_axes(-1, -2) : *this; }
  Expr slice(int64_t axis, const Dim& begin, const Dim& end) const;
  Expr gather(int64_t axis, Value indices) const;
  Expr at(int64_t axis, int64_t index) const;  // drops the axis
  Expr columns(int64_t begin, int64_t count) const { return slice(-1, begin, begin + count); }
  Expr column(int64_t index) const { return at(-1, index); }

 private:
  Emitter* out_;
  Value value_;
};

using Exprs = std::vector<Expr>;
Exprs exprs_of(Emitter& out, std::span<const Value> values);

// A expr, or a number that takes the dtype of the expr beside it.
struct Operand {
  Operand(const Expr& expr) : expr(expr) {}
  Operand(double number) : number(number) {}
  Expr beside(const Operand& other) const;

  std::optional<Expr> expr;
  double number = 0;
};

Expr operator+(const Operand& a, const Operand& b);
Expr operator-(const Operand& a, const Operand& b);
Expr operator*(const Operand& a, const Operand& b);
Expr operator/(const Operand& a, const Operand& b);
Expr operator<(const Operand& a, const Operand& b);
Expr operator>(const Operand& a, const Operand& b);
Expr operator<=(const Operand& a, const Operand& b);
Expr operator>=(const Operand& a, const Operand& b);
Expr equal(const Operand& a, const Operand& b);
Expr power(const Operand& a, const Operand& b);
Expr larger(const Operand& a, const Operand& b);
Expr smaller(const Operand& a, const Operand& b);
Expr where(const Expr& condition, const Operand& yes, const Operand& no);

inline Expr operator-(const Expr& x) { return x.apply("Neg"); }
inline Expr operator!(const Expr& x) { return x.apply("Not"); }
inline Expr both(const Expr& a, const Expr& b) { return a.apply("And", {b}); }
inline Expr either(const Expr& a, const Expr& b) { return a.apply("Or", {b}); }
inline Expr differ(const Expr& a, const Expr& b) { return a.apply("Xor", {b}); }
inline Expr matmul(const Expr& a, const Expr& b) { return a.apply("MatMul", {b}); }
inline Expr magnitude(const Expr& x) { return x.apply("Abs"); }
inline Expr root(const Expr& x) { return x.apply("Sqrt"); }
inline Expr logarithm(const Expr& x) { return x.apply("Log"); }
inline Expr exponential(const Expr& x) { return x.apply("Exp"); }
inline Expr is_nan(const Expr& x) { return x.apply("IsNaN"); }
inline Expr clipped(const Expr& x, double low, double high) {
  return x.apply("Clip", {x.constant(low), x.constant(high)});
}
inline Expr scaled(const Expr& x, double factor) { return factor == 1 ? x : x * factor; }

Expr polynomial(const Expr& x, std::span<const double> coefficients);                       // the highest power first
Expr positions(Emitter& out, const Dim& count, const Dim& first = 0, const Dim& step = 1);  // int64, of rank 1
Expr join(const Exprs& parts, int64_t axis = -1);  // leaves out those of length 0

}  // namespace mxviz::mxnet_ops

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

class Term {
 public:
  Term(Emitter& out, Value value) : out_(&out), value_(value) {}
  static Term input(Emitter& out, size_t index = 0) { return {out, out.input(index)}; }
  static Term integer(Emitter& out, const Dim& size) { return {out, out.size(size)}; }  // an int64 scalar
  operator Value() const { return value_; }

  Emitter& out() const { return *out_; }
  DType dtype() const { return out_->dtype(value_); }
  Shape shape() const { return out_->shape(value_); }
  int64_t rank() const { return out_->rank(value_); }

  // Constants and sizes of this dtype.
  Term constant(double number) const { return {*out_, out_->scalar_like(number, value_)}; }
  Term size(const Dim& dim) const { return integer(*out_, dim).cast(dtype()); }
  Term numbers(const std::vector<double>& values, Ints dims = {}) const;  // of rank 1 without `dims`
  Term positions(const Dim& count) const;                                 // 0, 1, ...
  Term filled(const Shape& shape, double number) const { return {*out_, out_->filled(shape, number, dtype())}; }

  // The ONNX operator `op`, with this as its first input.
  Term apply(std::string op, const Values& more = {}, Attributes attributes = {}) const;
  // `op` is one of ONNX's Reduce operators. No axes is no reduction.
  Term reduce(std::string op, const Ints& axes, bool keep = false) const;

  Term cast(DType to) const { return {*out_, out_->cast(value_, to)}; }
  Term truth() const { return cast(DType::boolean); }
  Term ready(Works works) const;

  Term reshape(const Shape& to) const { return {*out_, out_->reshape(value_, to)}; }
  Term flat() const { return reshape({shape().elements()}); }
  Term expand(const Shape& to) const { return {*out_, out_->expand(value_, to)}; }
  Term unsqueeze(int64_t axis) const { return {*out_, out_->unsqueeze(value_, {normal_axis(axis, rank() + 1)})}; }
  Term unsqueeze(const Ints& axes) const { return {*out_, out_->unsqueeze(value_, axes)}; }
  Term squeeze(const Ints& axes) const { return {*out_, out_->squeeze(value_, axes)}; }
  Term along(int64_t axis, int64_t rank) const;  // a vector, made to broadcast along that axis of so many
  Term transpose(const Ints& axes) const { return {*out_, out_->transpose(value_, axes)}; }
  Term swap_axes(int64_t a, int64_t b) const;
  Term transposed(bool really = true) const { return really ? swap_axes(-1, -2) : *this; }
  Term slice(int64_t axis, const Dim& begin, const Dim& end) const;
  Term gather(int64_t axis, Value indices) const;
  Term at(int64_t axis, int64_t index) const;  // drops the axis
  Term columns(int64_t begin, int64_t count) const { return slice(-1, begin, begin + count); }
  Term column(int64_t index) const { return at(-1, index); }

 private:
  Emitter* out_;
  Value value_;
};

using Terms = std::vector<Term>;
Terms terms_of(Emitter& out, std::span<const Value> values);

// A term, or a number that takes the dtype of the term beside it.
struct Operand {
  Operand(const Term& term) : term(term) {}
  Operand(double number) : number(number) {}
  Term beside(const Operand& other) const;

  std::optional<Term> term;
  double number = 0;
};

Term operator+(const Operand& a, const Operand& b);
Term operator-(const Operand& a, const Operand& b);
Term operator*(const Operand& a, const Operand& b);
Term operator/(const Operand& a, const Operand& b);
Term operator<(const Operand& a, const Operand& b);
Term operator>(const Operand& a, const Operand& b);
Term operator<=(const Operand& a, const Operand& b);
Term operator>=(const Operand& a, const Operand& b);
Term equal(const Operand& a, const Operand& b);
Term power(const Operand& a, const Operand& b);
Term larger(const Operand& a, const Operand& b);
Term smaller(const Operand& a, const Operand& b);
Term where(const Term& condition, const Operand& yes, const Operand& no);

inline Term operator-(const Term& x) { return x.apply("Neg"); }
inline Term operator!(const Term& x) { return x.apply("Not"); }
inline Term both(const Term& a, const Term& b) { return a.apply("And", {b}); }
inline Term either(const Term& a, const Term& b) { return a.apply("Or", {b}); }
inline Term differ(const Term& a, const Term& b) { return a.apply("Xor", {b}); }
inline Term matmul(const Term& a, const Term& b) { return a.apply("MatMul", {b}); }
inline Term magnitude(const Term& x) { return x.apply("Abs"); }
inline Term root(const Term& x) { return x.apply("Sqrt"); }
inline Term logarithm(const Term& x) { return x.apply("Log"); }
inline Term exponential(const Term& x) { return x.apply("Exp"); }
inline Term is_nan(const Term& x) { return x.apply("IsNaN"); }
inline Term clipped(const Term& x, double low, double high) {
  return x.apply("Clip", {x.constant(low), x.constant(high)});
}
inline Term scaled(const Term& x, double factor) { return factor == 1 ? x : x * factor; }

Term polynomial(const Term& x, std::span<const double> coefficients);                       // the highest power first
Term positions(Emitter& out, const Dim& count, const Dim& first = 0, const Dim& step = 1);  // int64, of rank 1
Term join(const Terms& parts, int64_t axis = -1);  // leaves out those of length 0

}  // namespace mxviz::mxnet_ops

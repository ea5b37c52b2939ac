// Detection operators are long formulas. This lets their lowerings be written as such.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "mxnet_ops/definition.h"

namespace mxviz::mxnet_ops::vision {

// A tensor of the ONNX graph whose methods write nodes. All of them broadcast.
class Term {
 public:
  Term(Emitter& out, Value value) : out_(&out), value_(value) {}
  // An input of the node, with float16 widened: boxes in pixels need more digits, and runtimes lack its kernels.
  static Term input(Emitter& out, size_t index);

  operator Value() const { return value_; }
  Emitter& out() const { return *out_; }
  Shape shape() const { return out_->shape(value_); }
  DType dtype() const { return out_->dtype(value_); }

  // Constants and sizes of this term's dtype.
  Term number(double value) const { return other(out_->scalar_like(value, value_)); }
  Term numbers(const Floats& values, Ints dims = {}) const;  // of rank 1 without `dims`
  Term size(const Dim& size) const { return other(out_->size(size)).cast(dtype()); }
  Term positions(const Dim& count) const;  // 0, 1, ...
  Term filled(const Shape& shape, double value) const { return other(out_->filled(shape, value, dtype())); }

  Term apply(std::string op, const Values& more = {}, Attributes attributes = {}) const;
  Term cast(DType to) const { return other(out_->cast(value_, to)); }
  Term reshape(const Shape& to) const { return other(out_->reshape(value_, to)); }
  Term expand(const Shape& to) const { return other(out_->expand(value_, to)); }
  Term transpose(const Ints& axes) const { return other(out_->transpose(value_, axes)); }
  Term unsqueeze(const Ints& axes) const { return other(out_->unsqueeze(value_, axes)); }
  Term slice(int64_t axis, const Dim& begin, const Dim& end) const {
    return other(out_->slice(value_, axis, begin, end));
  }
  Term columns(int64_t begin, int64_t count) const { return slice(-1, begin, begin + count); }
  Term column(int64_t index) const;                 // without the last axis
  Term reduce(std::string op, int64_t axis) const;  // ReduceMax, ArgMax and the like; the axis goes
  Term clip(double low, double high) const { return apply("Clip", {number(low), number(high)}); }
  Term rounded() const;  // halves away from zero, as in C

  // Of a batch of lists: the items at `places` (batch × count) of each.
  Term items(const Term& places) const;
  // Of a batch of lists of numbers or truths: the places of the `count` largest in each, the earlier of equals first.
  Term largest(const Dim& count) const;

 private:
  Term other(Value value) const { return {*out_, value}; }

  Emitter* out_;
  Value value_;
};

// The second operand of a step: a term, or a number of the first operand's dtype.
class Operand {
 public:
  Operand(const Term& term) : value_(term) {}
  Operand(double number) : number_(number) {}
  Value beside(const Term& term) const { return value_.present() ? value_ : Value(term.number(number_)); }

 private:
  Value value_;
  double number_ = 0;
};

inline Term operator+(const Term& a, Operand b) { return a.apply("Add", {b.beside(a)}); }
inline Term operator-(const Term& a, Operand b) { return a.apply("Sub", {b.beside(a)}); }
inline Term operator*(const Term& a, Operand b) { return a.apply("Mul", {b.beside(a)}); }
inline Term operator/(const Term& a, Operand b) { return a.apply("Div", {b.beside(a)}); }
inline Term operator<(const Term& a, Operand b) { return a.apply("Less", {b.beside(a)}); }
inline Term operator>(const Term& a, Operand b) { return a.apply("Greater", {b.beside(a)}); }
inline Term operator&(const Term& a, const Term& b) { return a.apply("And", {b}); }
inline Term operator|(const Term& a, const Term& b) { return a.apply("Or", {b}); }
inline Term operator!(const Term& a) { return a.apply("Not"); }
inline Term equals(const Term& a, Operand b) { return a.apply("Equal", {b.beside(a)}); }
inline Term lesser(const Term& a, Operand b) { return a.apply("Min", {b.beside(a)}); }
inline Term greater(const Term& a, Operand b) { return a.apply("Max", {b.beside(a)}); }
inline Term choose(const Term& condition, const Term& yes, Operand no) {
  return condition.apply("Where", {yes, no.beside(yes)});
}
Term join(const std::vector<Term>& parts, int64_t axis = -1);

}  // namespace mxviz::mxnet_ops::vision

#include "mxnet_ops/shared/term.h"

#include <utility>

#include "mxnet_ops/shared/idioms.h"
#include "mxnet_ops/shared/inference.h"

namespace mxviz::mxnet_ops {
namespace {

Term combine(std::string op, const Operand& a, const Operand& b) {
  const Term left = a.beside(b);
  return left.apply(std::move(op), {b.beside(a)});
}

bool fits_within(const Term& part, const Term& whole) {
  return part.shape() == Shape::scalar() || surely_equal(part.shape(), whole.shape());
}

}  // namespace

Term Term::numbers(const Floats& values, Ints dims) const {
  if (dims.empty()) dims = {std::ssize(values)};
  return {*out_, out_->constant(Array::of_numbers(dtype(), std::move(dims), values))};
}

Term Term::positions(const Dim& count) const { return Term(*out_, mxnet_ops::positions(*out_, count)).cast(dtype()); }

Term Term::apply(std::string op, const Values& more, Attributes attributes) const {
  Values inputs = {value_};
  inputs.insert(inputs.end(), more.begin(), more.end());
  return {*out_, out_->emit(std::move(op), std::move(inputs), std::move(attributes))};
}

Term Term::apply_in_float32(const std::string& op) const { return {*out_, emit_layer(*out_, op, {value_})}; }

Term Term::reduce(std::string op, const Ints& axes, bool keep) const {
  if (axes.empty()) return *this;
  Attributes attributes = {{"keepdims", keep}};
  if (std::cmp_equal(axes.size(), rank())) return apply(std::move(op), {}, attributes);
  Ints from_zero;
  for (const int64_t axis : axes) from_zero.push_back(normal_axis(axis, rank()));
  if (op == "ReduceSum") return apply(std::move(op), {out_->ints(from_zero)}, attributes);
  attributes.emplace_back("axes", from_zero);
  return apply(std::move(op), {}, attributes);
}

Term Term::ready(Works works) const {
  const bool is_narrow = size_of(dtype()) < size_of(DType::float32);
  if (is_float(dtype())) return works == Works::in_steps && is_narrow ? cast(DType::float32) : *this;
  if (works != Works::on_numbers) return cast(DType::float32);
  return is_narrow ? cast(DType::int32) : *this;
}

Term Term::swap_axes(int64_t a, int64_t b) const { return transpose(swapped_axes(rank(), a, b)); }

Term Term::slice(int64_t axis, const Dim& begin, const Dim& end) const {
  return {*out_, out_->slice(value_, normal_axis(axis, rank()), begin, end)};
}

Term Term::gather(int64_t axis, Value indices) const {
  return {*out_, mxnet_ops::gather(*out_, value_, indices, normal_axis(axis, rank()))};
}

Term Term::at(int64_t axis, int64_t index) const { return gather(axis, out_->size(index)); }

Term Operand::beside(const Operand& other) const {
  if (term) return *term;
  if (!other.term) Emitter::block("two numbers have no dtype");
  return other.term->constant(number);
}

Term operator+(const Operand& a, const Operand& b) { return combine("Add", a, b); }
Term operator-(const Operand& a, const Operand& b) { return combine("Sub", a, b); }
Term operator*(const Operand& a, const Operand& b) { return combine("Mul", a, b); }
Term operator/(const Operand& a, const Operand& b) { return combine("Div", a, b); }
Term operator<(const Operand& a, const Operand& b) { return combine("Less", a, b); }
Term operator>(const Operand& a, const Operand& b) { return combine("Greater", a, b); }
Term operator<=(const Operand& a, const Operand& b) { return combine("LessOrEqual", a, b); }
Term operator>=(const Operand& a, const Operand& b) { return combine("GreaterOrEqual", a, b); }
Term equal(const Operand& a, const Operand& b) { return combine("Equal", a, b); }
Term power(const Operand& a, const Operand& b) { return combine("Pow", a, b); }
Term larger(const Operand& a, const Operand& b) { return combine("Max", a, b); }
Term smaller(const Operand& a, const Operand& b) { return combine("Min", a, b); }

Term where(const Term& condition, const Operand& yes, const Operand& no) {
  const Term if_true = yes.beside(no);
  const Term if_false = no.beside(yes);
  // A test of an operator's scalar is settled here, and leaves no node.
  if (const auto& known = condition.out().facts(condition).value; known && known->dims().empty()) {
    const bool holds = known->integer(0) != 0;
    if (holds && fits_within(if_false, if_true)) return if_true;
    if (!holds && fits_within(if_true, if_false)) return if_false;
  }
  return condition.apply("Where", {if_true.ready(Works::on_numbers), if_false.ready(Works::on_numbers)})
      .cast(if_true.dtype());
}

Term polynomial(const Term& x, std::span<const double> coefficients) {
  Term sum = x.constant(coefficients.front());
  for (const double coefficient : coefficients.subspan(1)) sum = sum * x + coefficient;
  return sum;
}

Term counting(Emitter& out, const Dim& count, const Dim& first, const Dim& step) {
  return Term(out, positions(out, count, first, step)).reshape({count});
}

Term diagonal(const Term& matrices, int64_t offset) {
  const Shape shape = matrices.shape();
  const Dim row = max(-Dim(offset), 0);
  const Dim column = max(Dim(offset), 0);
  const Dim length = max(min(shape[-2] - row, shape[-1] - column), 0);
  const Dim first = row * shape[-1] + column;
  const Dim step = shape[-1] + 1;
  return matrices.reshape(shape.until(-2) + Shape{shape[-2] * shape[-1]})
      .gather(-1, counting(matrices.out(), length, first, step));
}

}  // namespace mxviz::mxnet_ops

#include "ops/mxnet_ops/shared/expr.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "ops/mxnet_ops/shared/axes.h"

namespace mxviz::mxnet_ops {
namespace {

Expr combine(std::string op, const Operand& a, const Operand& b) {
  const Expr left = a.beside(b);
  return left.apply(std::move(op), {b.beside(a)});
}

bool fits_within(const Expr& part, const Expr& whole) {
  return part.shape() == Shape::scalar() || surely_equal(part.shape(), whole.shape());
}

// Whether a few steps with constants make it from random numbers, as in 2 * RandomUniform + 1.
bool is_noise(const Expr& expr) {
  constexpr int kMostSteps = 32;
  const Emitter& out = expr.out();
  Value value = expr;
  for (int step = 0; step < kMostSteps; ++step) {
    const Node& node = out.producer(value);
    if (node.op.starts_with("Random")) return true;
    Values computed;
    std::ranges::copy_if(node.inputs, std::back_inserter(computed),
                         [&](Value input) { return input.present() && !out.producer(input).value; });
    if (computed.size() != 1) return false;
    value = computed.front();
  }
  return false;
}

}  // namespace

Expr Expr::numbers(const std::vector<double>& values, Ints dims) const {
  if (dims.empty()) dims = {std::ssize(values)};
  return {*out_, out_->constant(Array::of_numbers(dtype(), std::move(dims), values))};
}

Expr Expr::positions(const Dim& count) const { return mxnet_ops::positions(*out_, count).cast(dtype()); }

Expr Expr::apply(std::string op, const Values& more, Attributes attributes) const {
  Values inputs = {value_};
  inputs.insert(inputs.end(), more.begin(), more.end());
  return {*out_, out_->emit(std::move(op), std::move(inputs), std::move(attributes))};
}

Expr Expr::reduce(std::string op, const Ints& axes, bool keep) const {
  if (axes.empty()) return *this;
  Attributes attributes = {{"keepdims", keep}};
  if (std::cmp_equal(axes.size(), rank())) return apply(std::move(op), {}, attributes);
  Ints from_zero;
  for (const int64_t axis : axes) from_zero.push_back(normal_axis(axis, rank()));
  if (op == "ReduceSum") return apply(std::move(op), {out_->ints(from_zero)}, attributes);
  attributes.emplace_back("axes", from_zero);
  return apply(std::move(op), {}, attributes);
}

Expr Expr::ready(Works works) const {
  const bool is_narrow = size_of(dtype()) < size_of(DType::float32);
  if (is_float(dtype())) return works == Works::in_steps && is_narrow ? cast(DType::float32) : *this;
  if (works != Works::on_numbers) {
    if (!is_narrow) {
      out_->caveat(Severity::note,
                   "its integers are computed in float32, so a result may be off by 1, and by more above 2^24");
    }
    return cast(DType::float32);
  }
  if (dtype() == DType::uint32) return cast(DType::int64);
  return is_narrow ? cast(DType::int32) : *this;
}

Expr Expr::along(int64_t axis, int64_t rank) const {
  return unsqueeze(axes_between(1, rank - normal_axis(axis, rank)));
}

Expr Expr::swap_axes(int64_t a, int64_t b) const { return transpose(swapped_axes(rank(), a, b)); }

Expr Expr::slice(int64_t axis, const Dim& begin, const Dim& end) const {
  return {*out_, out_->slice(value_, normal_axis(axis, rank()), begin, end)};
}

Expr Expr::gather(int64_t axis, Value indices) const {
  return apply("Gather", {indices}, {{"axis", axis < 0 ? normal_axis(axis, rank()) : axis}});
}

Expr Expr::at(int64_t axis, int64_t index) const { return gather(axis, out_->size(index)); }

Exprs exprs_of(Emitter& out, std::span<const Value> values) {
  Exprs terms;
  terms.reserve(values.size());
  for (const Value value : values) terms.emplace_back(out, value);
  return terms;
}

Expr Operand::beside(const Operand& other) const {
  if (expr) return *expr;
  if (!other.expr) Emitter::block("two numbers have no dtype");
  return other.expr->constant(number);
}

Expr operator+(const Operand& a, const Operand& b) { return combine("Add", a, b); }
Expr operator-(const Operand& a, const Operand& b) {
  // OpenVINO takes noise that is subtracted for a constant, and draws it only once. It turns a + (-b) into a - b too.
  if (b.expr && is_noise(*b.expr)) return -combine("Sub", b, a);
  return combine("Sub", a, b);
}
Expr operator*(const Operand& a, const Operand& b) { return combine("Mul", a, b); }
Expr operator/(const Operand& a, const Operand& b) { return combine("Div", a, b); }
Expr operator<(const Operand& a, const Operand& b) { return combine("Less", a, b); }
Expr operator>(const Operand& a, const Operand& b) { return combine("Greater", a, b); }
Expr operator<=(const Operand& a, const Operand& b) { return combine("LessOrEqual", a, b); }
Expr operator>=(const Operand& a, const Operand& b) { return combine("GreaterOrEqual", a, b); }
Expr equal(const Operand& a, const Operand& b) { return combine("Equal", a, b); }
Expr power(const Operand& a, const Operand& b) { return combine("Pow", a, b); }
Expr larger(const Operand& a, const Operand& b) { return combine("Max", a, b); }
Expr smaller(const Operand& a, const Operand& b) { return combine("Min", a, b); }

Expr where(const Expr& condition, const Operand& yes, const Operand& no) {
  const Expr if_true = yes.beside(no);
  const Expr if_false = no.beside(yes);
  // A test of an operator's scalar is settled here, and leaves no node.
  if (const auto& known = condition.out().facts(condition).value; known && known->dims().empty()) {
    const bool holds = known->integer(0) != 0;
    if (holds && fits_within(if_false, if_true)) return if_true;
    if (!holds && fits_within(if_true, if_false)) return if_false;
  }
  return condition.apply("Where", {if_true.ready(Works::on_numbers), if_false.ready(Works::on_numbers)})
      .cast(if_true.dtype());
}

Expr polynomial(const Expr& x, std::span<const double> coefficients) {
  Expr sum = x.constant(coefficients.front());
  for (const double coefficient : coefficients.subspan(1)) sum = sum * x + coefficient;
  return sum;
}

Expr positions(Emitter& out, const Dim& count, const Dim& first, const Dim& step) {
  return {out, out.emit("Range", {out.size(first), out.size(first + count * step), out.size(step)})};
}

Expr join(const Exprs& parts, int64_t axis) {
  Values values;
  for (const Expr& part : parts) {
    if (!part.shape().has_rank() || part.shape()[axis] != 0) values.push_back(part);
  }
  Emitter& out = parts.front().out();
  return values.empty() ? parts.front() : Expr(out, out.concat(values, axis));
}

}  // namespace mxviz::mxnet_ops

#include "ops/mxnet_ops/shared/term.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "ops/mxnet_ops/shared/axes.h"

namespace mxviz::mxnet_ops {
namespace {

Term combine(std::string op, const Operand& a, const Operand& b) {
  const Term left = a.beside(b);
  return left.apply(std::move(op), {b.beside(a)});
}

bool fits_within(const Term& part, const Term& whole) {
  return part.shape() == Shape::scalar() || surely_equal(part.shape(), whole.shape());
}

// Whether a few steps with constants make it from random numbers, as in 2 * RandomUniform + 1.
bool is_noise(const Term& term) {
  constexpr int kMostSteps = 32;
  const Emitter& out = term.out();
  Value value = term;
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

Term Term::numbers(const std::vector<double>& values, Ints dims) const {
  if (dims.empty()) dims = {std::ssize(values)};
  return {*out_, out_->constant(Array::of_numbers(dtype(), std::move(dims), values))};
}

Term Term::positions(const Dim& count) const { return mxnet_ops::positions(*out_, count).cast(dtype()); }

Term Term::apply(std::string op, const Values& more, Attributes attributes) const {
  Values inputs = {value_};
  inputs.insert(inputs.end(), more.begin(), more.end());
  return {*out_, out_->emit(std::move(op), std::move(inputs), std::move(attributes))};
}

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

Term Term::along(int64_t axis, int64_t rank) const {
  return unsqueeze(axes_between(1, rank - normal_axis(axis, rank)));
}

Term Term::swap_axes(int64_t a, int64_t b) const { return transpose(swapped_axes(rank(), a, b)); }

Term Term::slice(int64_t axis, const Dim& begin, const Dim& end) const {
  return {*out_, out_->slice(value_, normal_axis(axis, rank()), begin, end)};
}

Term Term::gather(int64_t axis, Value indices) const {
  return apply("Gather", {indices}, {{"axis", axis < 0 ? normal_axis(axis, rank()) : axis}});
}

Term Term::at(int64_t axis, int64_t index) const { return gather(axis, out_->size(index)); }

Terms terms_of(Emitter& out, std::span<const Value> values) {
  Terms terms;
  terms.reserve(values.size());
  for (const Value value : values) terms.emplace_back(out, value);
  return terms;
}

Term Operand::beside(const Operand& other) const {
  if (term) return *term;
  if (!other.term) Emitter::block("two numbers have no dtype");
  return other.term->constant(number);
}

Term operator+(const Operand& a, const Operand& b) { return combine("Add", a, b); }
Term operator-(const Operand& a, const Operand& b) {
  // OpenVINO takes noise that is subtracted for a constant, and draws it only once. It turns a + (-b) into a - b too.
  if (b.term && is_noise(*b.term)) return -combine("Sub", b, a);
  return combine("Sub", a, b);
}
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

Term positions(Emitter& out, const Dim& count, const Dim& first, const Dim& step) {
  return {out, out.emit("Range", {out.size(first), out.size(first + count * step), out.size(step)})};
}

Term join(const Terms& parts, int64_t axis) {
  Values values;
  for (const Term& part : parts) {
    if (!part.shape().has_rank() || part.shape()[axis] != 0) values.push_back(part);
  }
  Emitter& out = parts.front().out();
  return values.empty() ? parts.front() : Term(out, out.concat(values, axis));
}

}  // namespace mxviz::mxnet_ops

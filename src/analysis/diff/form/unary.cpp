// Terms that compute each element from one element of one operand.
#include <algorithm>
#include <utility>

#include "analysis/diff/form/builder.h"
#include "analysis/diff/form/view.h"

namespace mxviz::diff {
namespace {

// float32 holds every int16, but not every int32.
bool holds_every_value(DType to, DType from) {
  if (to == from || from == DType::boolean) return true;
  if (size_of(to) <= size_of(from) || to == DType::bfloat16) return false;
  if (is_float(to)) return true;
  if (is_float(from)) return false;
  return is_signed(to) || !is_signed(from);
}

// The map that does to the input of a Transpose what `map` does to its output, if the channels lie along one axis.
// A bias on the last axis of NHWC is a bias on axis 1 of the NCHW that it was transposed from.
std::optional<Affine> map_before_transpose(Affine map, const Term& transpose) {
  if (map.channels == 1) return map;

  const Ints& axes = transpose.attribute<Ints>("perm");
  const Shape& input = transpose.operands[0].shape;
  const Shape output = input.permuted(axes);
  for (int64_t axis = 0; axis < output.rank(); ++axis) {
    const bool is_channel_axis = output.from(axis + 1).elements() == map.inner;
    if (!is_channel_axis) continue;
    if (output[axis] % static_cast<int64_t>(map.channels) != 0) return std::nullopt;

    map.inner = input.from(axes[axis] + 1).elements();
    return map;
  }
  return std::nullopt;
}

}  // namespace

Operand Builder::unary(std::string op, const Operand& x, Attributes attributes, MaybeDType dtype) {
  if (can_sink(x)) {
    const Operand result = unary(std::move(op), first_operand(x), std::move(attributes), dtype);
    return with_first_operand(x, result);
  }
  if (op == "Sqrt") return square_root(x);
  if (op == "Log") return logarithm(x);

  Term term{.op = std::move(op), .attributes = std::move(attributes), .operands = {flat(x)}};
  return add(std::move(term), x.shape, dtype ? dtype : x.dtype);
}

// Sqrt(x + 1e-5) is one term, whose attribute `epsilon` is 1e-5.
// Sqrt(x + 1e-12) equals Sqrt(x), because float32 loses so little beside any ordinary sum of squares.
Operand Builder::square_root(const Operand& x) {
  constexpr double kLargestTinyEpsilon = 1e-8F;
  const Affine& map = (*this)[x].affine;
  const bool adds_epsilon = is(x, kAffine) && map.is_uniform() && !map.scales() && map.shift[0] > 0;

  Term term{.op = "Sqrt", .operands = {flat(x)}};
  double epsilon = 0;
  if (adds_epsilon) {
    term = term_replacing(x, "Sqrt");
    term.operands = {(*this)[x].operands[0]};
    epsilon = static_cast<float>(map.shift[0]);  // as the attribute of a LayerNormalization would have it
  }

  const bool is_tiny = epsilon <= kLargestTinyEpsilon;
  term.attributes = {{"epsilon", is_tiny ? 0.0 : epsilon}};
  term.edge_behaviour.epsilon = is_tiny ? epsilon : 0.0;
  return add(std::move(term), x.shape, x.dtype);
}

Operand Builder::cast(const Operand& x, DType to) {
  // A cast from one float type to another makes no term. Only the narrowest type is noted.
  const bool is_between_floats = x.is_real() && is_float(to);
  if (x.dtype == to || is_between_floats) {
    Operand same = x;
    same.dtype = to;
    note_float_type(same);
    if (is(x, "Transpose")) note_float_type(first_operand(same));
    return same;
  }
  if (can_sink(x)) return with_first_operand(x, cast(first_operand(x), to));

  // A cast that loses nothing is skipped: int8 to float32 to int64 is int8 to int64.
  if (is(x, "Cast")) {
    const Term& earlier = (*this)[x];
    const Operand& original = earlier.operands[0];
    const bool lost_nothing =
        original.dtype && holds_every_value(earlier.narrowest.value_or(earlier.dtype.value()), *original.dtype);
    if (lost_nothing) return cast(original, to).seen_as(x.shape);
  }
  return unary("Cast", x, {}, to);
}

Operand Builder::clip(const Operand& x, double low, double high) {
  const bool bounds_are_in_order = low <= high;  // not so for NaN
  if (!bounds_are_in_order) throw Fault("attribute", "bounds in the wrong order");

  // Relu(Sigmoid(x)) is Sigmoid(x).
  const Term& before = (*this)[x];
  if (low <= before.range.low && high >= before.range.high) return x;
  if (can_sink(x)) return with_first_operand(x, clip(first_operand(x), low, high));

  // Min(Relu(x), 6) is Clip(x, 0, 6).
  Term term{.op = "Clip", .operands = {flat(x)}};
  Range bounds = {low, high};
  if (is(x, "Clip")) {
    term = term_replacing(x, "Clip");
    term.operands = before.operands;
    bounds.low = std::clamp(before.attribute<double>("min"), low, high);
    bounds.high = std::clamp(before.attribute<double>("max"), low, high);
  }

  // A bound that is never reached is left out: Clip(Exp(x), 0, 6) is Min(Exp(x), 6).
  const Range input = (*this)[term.operands[0]].range;
  if (bounds.low <= input.low) bounds.low = -kInfinity;
  if (bounds.high >= input.high) bounds.high = kInfinity;

  term.attributes = {{"min", bounds.low}, {"max", bounds.high}};
  return add(std::move(term), x.shape, x.dtype);
}

// Not if its first operand is constant. Nor if that is a product too, or each factor would rebuild a whole chain.
bool Builder::can_take_factor(const Operand& product) const {
  const Operand& first = (*this)[product].operands[0];
  if ((*this)[first].is_leaf() || is(first, "MatMul")) return false;

  const bool is_transposed_product = is(first, "Transpose") && is((*this)[first].operands[0], "MatMul");
  return !is_transposed_product;
}

Operand Builder::affine(const Operand& x, Affine map) {
  const bool may_pair_with_absent_weights = keep_neutral_ && map.channels > 1;
  map = std::move(map).compacted();
  if (map.is_identity() && !may_pair_with_absent_weights) return x;

  if (can_sink(x)) {
    std::optional<Affine> moved = map_before_transpose(map, (*this)[x]);
    if (moved) return with_first_operand(x, affine(first_operand(x), std::move(*moved)));
  }

  // MatMul(a, b) * 2 is MatMul(a * 2, b).
  if (is(x, "MatMul") && map.is_factor() && can_take_factor(x)) {
    return with_first_operand(x, affine(first_operand(x), std::move(map)));
  }

  Term term{.op = std::string(kAffine), .operands = {flat(x)}, .affine = map, .stages = {{step, map}}};
  return add(std::move(term), x.shape, x.dtype);
}

Operand Builder::scaled_by(const Operand& x, const Term& factor) {
  const NodeId present_step = std::exchange(step, factor.steps[0]);
  Operand result = affine(x, factor.affine);
  step = present_step;
  return result;
}

}  // namespace mxviz::diff

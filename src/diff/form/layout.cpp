// Terms that move elements and do not change them.
#include <algorithm>
#include <numeric>
#include <utility>

#include "diff/form/builder.h"
#include "diff/sorting.h"

namespace mxviz::diff {
namespace {

struct Permutation {
  Dims sizes;  // of the input
  Ints axes;
};

template <typename Key>
Ints order_by(size_t count, Key key) {
  Ints order(count);
  std::iota(order.begin(), order.end(), 0);
  sort_stably(order, key);
  return order;
}

Ints inverse_of(const Ints& axes) {
  return order_by(axes.size(), [&](int64_t i) { return axes[i]; });
}

// Without axes of size 1, and with axes that stay neighbours merged.
Permutation simplified(const Permutation& whole) {
  Ints rank_among_kept(whole.sizes.size());
  int64_t kept = 0;
  for (size_t axis = 0; axis < whole.sizes.size(); ++axis) rank_among_kept[axis] = whole.sizes[axis] == 1 ? -1 : kept++;
  Ints firsts;  // of the runs, in the order of the output
  Dims run_sizes;
  int64_t previous = -2;
  for (const int64_t axis : whole.axes) {
    if (rank_among_kept[axis] < 0) continue;
    if (rank_among_kept[axis] == previous + 1) {
      run_sizes.back() = run_sizes.back() * whole.sizes[axis];
    } else {
      firsts.push_back(axis);
      run_sizes.push_back(whole.sizes[axis]);
    }
    previous = rank_among_kept[axis];
  }
  const Ints runs = inverse_of(firsts);
  Permutation result{.axes = inverse_of(runs)};
  for (const int64_t run : runs) result.sizes.push_back(run_sizes[run]);
  return result;
}

bool divides(const Dim& part, const Dim& whole) { return part != 0 && whole / part * part == whole; }

// `first`, then `second`, as one permutation, if the shapes between them can be cut into the same pieces.
std::optional<Permutation> composed(const Permutation& first, const Permutation& second) {
  Dims left = Shape(first.sizes).permuted(first.axes).dims(), right = second.sizes, pieces;
  const Ints destinations = inverse_of(second.axes);
  Ints from, to;  // by piece: its axis in the first input, and in the last output
  for (size_t i = 0, j = 0; i < left.size() || j < right.size();) {
    if (i == left.size() || j == right.size()) return std::nullopt;
    if (!divides(left[i], right[j]) && !divides(right[j], left[i])) return std::nullopt;
    pieces.push_back(divides(left[i], right[j]) ? left[i] : right[j]);
    from.push_back(first.axes[i]);
    to.push_back(destinations[j]);
    left[i] = left[i] / pieces.back();
    right[j] = right[j] / pieces.back();
    if (left[i] != 1 && right[j] != 1) return std::nullopt;
    i += left[i] == 1 ? 1 : 0;
    j += right[j] == 1 ? 1 : 0;
  }
  const Ints input_order = order_by(pieces.size(), [&](int64_t piece) { return from[piece]; });
  const Ints places = inverse_of(input_order);
  Permutation both;
  for (const int64_t piece : input_order) both.sizes.push_back(pieces[piece]);
  for (const int64_t piece : order_by(pieces.size(), [&](int64_t p) { return to[p]; }))
    both.axes.push_back(places[piece]);
  return simplified(both);
}

}  // namespace

Operand Builder::transpose(const Operand& x, const Ints& axes) {
  const Shape result = x.shape.permuted(axes);
  Permutation moves = simplified({x.shape.dims(), axes});
  if (moves.axes.size() < 2) return x.seen_as(result);
  Term term{.op = "Transpose"};
  Operand input = x;
  if (is(x, "Transpose")) {
    const Term& before = (*this)[x];
    if (auto both = composed({before.operands[0].shape.dims(), *find_value<Ints>(before.attributes, "perm")}, moves)) {
      moves = std::move(*both);
      term = successor(x, "Transpose");
      input = before.operands[0];
      input.dtype = x.dtype;
    }
  }
  if (moves.axes.size() < 2) return input.seen_as(result);
  term.attributes = {{"perm", moves.axes}};
  term.operands = {input.seen_as(moves.sizes)};
  return add(std::move(term), result, x.dtype);
}

std::optional<Builder::Untransposed> Builder::untransposed(const Operand& x, int64_t axis) const {
  if (!is(x, "Transpose") || is((*this)[x].operands[0], "Transpose")) return std::nullopt;
  const Operand& input = (*this)[x].operands[0];
  const Ints& axes = *find_value<Ints>((*this)[x].attributes, "perm");
  const Shape output = input.shape.permuted(axes);
  const Dim inner = x.shape.from(axis + 1).elements();
  for (int64_t whole = 0; whole < output.rank(); ++whole) {
    const Dim after = output.from(whole + 1).elements();
    if (!divides(after, inner) || !divides(inner / after * x.shape[axis], output[whole])) continue;
    const int64_t cut = axes[whole];
    const Shape parts = {output[whole] / (inner / after * x.shape[axis]), x.shape[axis], inner / after};
    Untransposed result{input.seen_as(input.shape.until(cut) + parts + input.shape.from(cut + 1)), cut + 1};
    result.input.dtype = x.dtype;
    for (const int64_t old : axes) {
      if (old == cut) result.axes.insert(result.axes.end(), {cut, cut + 1});
      result.axes.push_back(old < cut ? old : old + 2);
    }
    return result;
  }
  return std::nullopt;
}

Operand Builder::transposed_again(const Operand& x, const Operand& input, const Ints& axes) {
  const NodeId present = std::exchange(step, (*this)[x].steps[0]);
  Operand result = transpose(input, axes);
  step = present;
  return result;
}

Operand Builder::slice(const Operand& x, int64_t axis, Dim start, Dim count, int64_t stride) {
  axis = x.shape.axis(axis);
  const Shape result = x.shape.with(axis, count);
  if (count == 1) stride = 1;
  if (stride == 1 && count == x.shape[axis]) return x;
  if (const auto before = untransposed(x, axis)) {
    return transposed_again(x, slice(before->input, before->axis, start, count, stride), before->axes).seen_as(result);
  }
  const Dim outer = x.shape.until(axis).elements(), inner = x.shape.from(axis + 1).elements();
  Term term{.op = "Slice"};
  Operand input = x.seen_as({outer, x.shape[axis], inner});
  if (stride == 1) {
    input.shape = {outer, x.shape[axis] * inner, 1};
    start = start * inner;
    count = count * inner;
    const Term& before = (*this)[x];
    if (is(x, "Slice") && *find_value<int64_t>(before.attributes, "step") == 1 &&
        before.operands[0].shape[0] == outer) {
      term = successor(x, "Slice");
      input = before.operands[0];
      start = start + before.sizes[0];
    }
  }
  term.attributes = {{"step", stride}};
  term.sizes = {start, count};
  term.operands = {input};
  return add(std::move(term), result, x.dtype);
}

Operand Builder::concat(const Operands& parts, int64_t axis, Shape result) {
  axis = result.axis(axis);
  const Dim outer = result.until(axis).elements();
  Term term{.op = "Concat", .attributes = {{"axis", 1}}};
  for (const Operand& part : parts) {
    if (part.shape[axis] != 0) term.operands.push_back(part.seen_as({outer, part.shape.from(axis).elements()}));
  }
  if (term.operands.empty()) term.operands = {flat(parts[0])};
  if (term.operands.size() == 1) return term.operands[0].seen_as(std::move(result));
  return add(std::move(term), std::move(result), parts[0].dtype);
}

Operand Builder::expand(const Operand& x, Shape result) {
  if (x.shape.elements() == result.elements()) return x.seen_as(std::move(result));
  if (const auto value = scalar(x)) {
    return constant(Array::of_numbers(x.dtype.value(), {}, std::span(&*value, 1)), std::move(result), x.dtype);
  }
  const Shape own = Shape::of_rank(result.rank() - x.shape.rank(), 1) + x.shape;
  std::vector<int> repeated;
  for (const Dim& size : own) repeated.push_back(size == 1 ? 1 : 0);
  const Grouped groups = grouped(result, repeated);
  Dims seen = groups.sizes;
  for (size_t i = 0; i < seen.size(); ++i) {
    if (groups.kinds[i] == 1) seen[i] = 1;
  }
  return add({.op = "Expand", .sizes = groups.sizes, .operands = {x.seen_as(seen)}}, std::move(result), x.dtype);
}

}  // namespace mxviz::diff

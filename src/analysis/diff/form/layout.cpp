// Terms that move elements and do not change them.
#include <algorithm>
#include <numeric>
#include <utility>

#include "analysis/diff/form/builder.h"
#include "analysis/diff/sorting.h"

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

// A permutation with its axes cut into pieces, so that each axis of another view of its output is a run of them.
struct Pieces {
  Permutation moves;
  Ints owners;  // by piece of the output: its axis in the view
};

std::optional<Pieces> cut_for(const Permutation& whole, Dims view) {
  Dims output = Shape(whole.sizes).permuted(whole.axes).dims(), sizes;
  Pieces pieces;
  Ints sources;  // by piece of the output: its axis in the input
  for (size_t i = 0, j = 0;;) {
    while (i < output.size() && output[i] == 1) ++i;
    while (j < view.size() && view[j] == 1) ++j;
    if (i == output.size() && j == view.size()) break;
    if (i == output.size() || j == view.size()) return std::nullopt;
    if (!divides(output[i], view[j]) && !divides(view[j], output[i])) return std::nullopt;
    sizes.push_back(divides(output[i], view[j]) ? output[i] : view[j]);
    sources.push_back(whole.axes[i]);
    pieces.owners.push_back(static_cast<int64_t>(j));
    output[i] = output[i] / sizes.back();
    view[j] = view[j] / sizes.back();
    if (output[i] != 1 && view[j] != 1) return std::nullopt;
  }
  const Ints input_order = inverse_of(sources);
  for (const int64_t piece : input_order) pieces.moves.sizes.push_back(sizes[piece]);
  pieces.moves.axes = inverse_of(input_order);
  return pieces;
}

// `first`, then `second`, as one permutation, if the shapes between them can be cut into the same pieces.
std::optional<Permutation> composed(const Permutation& first, const Permutation& second) {
  const std::optional<Pieces> pieces = cut_for(first, second.sizes);
  if (!pieces) return std::nullopt;
  const Ints destinations = inverse_of(second.axes);
  Permutation both{.sizes = pieces->moves.sizes};
  for (const int64_t piece : order_by(both.sizes.size(), [&](int64_t p) { return destinations[pieces->owners[p]]; })) {
    both.axes.push_back(pieces->moves.axes[piece]);
  }
  return simplified(both);
}

Permutation moves_of(const Term& transpose) {
  return {transpose.operands[0].shape.dims(), *find_value<Ints>(transpose.attributes, "perm")};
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
    if (auto both = composed(moves_of(before), moves)) {
      moves = std::move(*both);
      term = successor(x, "Transpose");
      input = inside(x);
    }
  }
  if (moves.axes.size() < 2) return input.seen_as(result);
  term.attributes = {{"perm", moves.axes}};
  term.operands = {input.seen_as(moves.sizes)};
  return add(std::move(term), result, x.dtype);
}

Ints Untransposed::parts_of(const Ints& seen_axes) const {
  Ints parts;
  for (size_t piece = 0; piece < axes.size(); ++piece) {
    if (std::ranges::count(seen_axes, owners[piece]) > 0) parts.push_back(axes[piece]);
  }
  return parts;
}

bool Builder::can_sink(const Operand& x) const {
  return is(x, "Transpose") && !is((*this)[x].operands[0], "Transpose");
}

std::optional<Untransposed> Builder::untransposed(const Operand& x) const {
  std::optional<Pieces> pieces = can_sink(x) ? cut_for(moves_of((*this)[x]), x.shape.dims()) : std::nullopt;
  if (!pieces) return std::nullopt;
  return Untransposed{.input = inside(x).seen_as(pieces->moves.sizes),
                      .axes = std::move(pieces->moves.axes),
                      .owners = std::move(pieces->owners),
                      .step = (*this)[x].steps[0]};
}

Operand Builder::moved_back(const Operand& y, const Untransposed& like) {
  Dims sizes = like.input.shape.permuted(like.axes).dims();
  for (size_t piece = 0; piece < sizes.size(); ++piece) {
    if (y.shape[like.owners[piece]] == 1) sizes[piece] = 1;
  }
  return transpose(y.seen_as(sizes), inverse_of(like.axes));
}

Operand Builder::transposed_again(const Operand& result, const Untransposed& before) {
  const NodeId present = std::exchange(step, before.step);
  Operand again = transpose(result, before.axes);
  step = present;
  return again;
}

Operand Builder::slice(const Operand& x, int64_t axis, Dim start, Dim count, int64_t stride) {
  axis = x.shape.axis(axis);
  const Shape result = x.shape.with(axis, count);
  if (count == 1) stride = 1;
  if (stride == 1 && count == x.shape[axis]) return x;
  Operand input = x.seen_as(around(x.shape, axis));
  const Dim outer = input.shape[0], inner = input.shape[2];
  if (const auto before = untransposed(input); before && before->parts_of({1}).size() == 1) {
    const Operand part = slice(before->input, before->parts_of({1})[0], start, count, stride);
    return transposed_again(part, *before).seen_as(result);
  }
  Term term{.op = "Slice"};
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

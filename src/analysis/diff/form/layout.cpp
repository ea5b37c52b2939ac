// Terms that pick, join or repeat elements, and do not change them.
#include <span>
#include <utility>

#include "analysis/diff/form/builder.h"
#include "analysis/diff/form/view.h"

namespace mxviz::diff {

Operand Builder::slice(const Operand& x, int64_t axis, Dim start, Dim count, int64_t stride) {
  axis = x.shape.axis(axis);
  const Shape result = x.shape.with(axis, count);
  if (count == 1) stride = 1;
  if (stride == 1 && count == x.shape[axis]) return x;

  // Some rows of Transpose(x) are the Transpose of some columns of x.
  Operand input = x.seen_as(around(x.shape, axis));
  if (const auto before = untransposed(input)) {
    const Ints input_axes = before->input_axes_of({1});
    if (input_axes.size() == 1) {
      const Operand part = slice(before->input, input_axes[0], start, count, stride);
      return transposed_again(part, *before).seen_as(result);
    }
  }

  Term term{.op = "Slice"};
  if (stride == 1) {
    // The inner axes join the sliced one: [:, 1:3] of 2×4×5 is [:, 5:15] of 2×20.
    const Dim outer = input.shape[0];
    const Dim inner = input.shape[2];
    input.shape = {outer, x.shape[axis] * inner, 1};
    start = start * inner;
    count = count * inner;

    // x[2:8][1:3] is x[3:5].
    const Term& earlier = (*this)[x];
    const bool continues_slice =
        is(x, "Slice") && earlier.attribute<int64_t>("step") == 1 && earlier.operands[0].shape[0] == outer;
    if (continues_slice) {
      term = term_replacing(x, "Slice");
      input = earlier.operands[0];
      start = start + earlier.sizes[0];
    }
  }
  term.attributes = {{"step", stride}};
  term.sizes = {start, count};
  term.operands = {input};
  return add(std::move(term), result, x.dtype);
}

// Each part is seen as a matrix: 2×3×5 and 2×4×5 along axis 1 are 2×15 and 2×20. Empty parts are left out.
Operand Builder::concat(const Operands& parts, int64_t axis, Shape result) {
  axis = result.axis(axis);
  const Dim outer = result.until(axis).elements();

  Term term{.op = "Concat", .attributes = {{"axis", 1}}};
  for (const Operand& part : parts) {
    if (part.shape[axis] == 0) continue;
    term.operands.push_back(part.seen_as({outer, part.shape.from(axis).elements()}));
  }
  if (term.operands.empty()) return parts[0].seen_as(std::move(result));
  if (term.operands.size() == 1) return term.operands[0].seen_as(std::move(result));
  return add(std::move(term), std::move(result), parts[0].dtype);
}

Operand Builder::expand(const Operand& x, Shape result) {
  if (x.shape.elements() == result.elements()) return x.seen_as(std::move(result));
  if (const std::optional<double> number = scalar(x)) {
    const Array one = Array::of_numbers(x.dtype.value(), {}, std::span(&*number, 1));
    return constant(one, std::move(result), x.dtype);
  }

  // From 3×1×1 to 2×3×4×5 is from 1×3×1 to 2×3×20.
  std::vector<AxisRole> roles;
  for (const Dim& size : with_leading_ones(x.shape, result.rank())) {
    roles.push_back(size == 1 ? AxisRole::first_repeats : AxisRole::plain);
  }
  const MergedAxes merged = merge_axes(result, roles);

  Dims view = merged.sizes;
  for (size_t axis = 0; axis < view.size(); ++axis) {
    if (merged.roles[axis] == AxisRole::first_repeats) view[axis] = 1;
  }
  return add({.op = "Expand", .sizes = merged.sizes, .operands = {x.seen_as(view)}}, std::move(result), x.dtype);
}

}  // namespace mxviz::diff

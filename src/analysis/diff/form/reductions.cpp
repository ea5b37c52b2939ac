// Terms that work along some axes of their operand.
#include <utility>

#include "analysis/diff/form/builder.h"
#include "analysis/diff/form/view.h"

namespace mxviz::diff {
namespace {

// Over axes [2, 3] of 2×3×4×5 becomes over axes [1] of 6×20.
Term term_over_axes(std::string op, const Operand& x, const Ints& axes) {
  std::vector<AxisRole> roles(x.shape.rank(), AxisRole::plain);
  for (const int64_t axis : axes) roles[x.shape.axis(axis)] = AxisRole::reduced;
  const MergedAxes merged = merge_axes(x.shape, roles);

  Ints merged_axes;
  for (int64_t axis = 0; axis < std::ssize(merged.roles); ++axis) {
    if (merged.roles[axis] == AxisRole::reduced) merged_axes.push_back(axis);
  }
  return {.op = std::move(op), .attributes = {{"axes", merged_axes}}, .operands = {x.seen_as(merged.sizes)}};
}

}  // namespace

Operand Builder::reduce(std::string op, const Operand& x, const Ints& axes) {
  const Shape result = with_ones_at(x.shape, axes);
  if (result == x.shape) return x;

  // The sums of the rows of Transpose(x) are the sums of the columns of x.
  Term term = term_over_axes(op, x, axes);
  if (const auto before = untransposed(term.operands[0])) {
    const Ints input_axes = before->input_axes_of(term.attribute<Ints>("axes"));
    const Operand reduced = reduce(std::move(op), before->input, input_axes);
    return transposed_again(reduced, *before).seen_as(result);
  }
  return add(std::move(term), result, x.dtype);
}

Operand Builder::softmax(std::string op, const Operand& x, const Ints& axes) {
  // Softmax(Transpose(x), axis=1) is Transpose(Softmax(x, axis=0)).
  Term term = term_over_axes(op, x, axes);
  if (const auto before = untransposed(term.operands[0])) {
    const Ints input_axes = before->input_axes_of(term.attribute<Ints>("axes"));
    return with_first_operand(x, softmax(std::move(op), before->input, input_axes));
  }
  return add(std::move(term), x.shape, x.dtype);
}

}  // namespace mxviz::diff

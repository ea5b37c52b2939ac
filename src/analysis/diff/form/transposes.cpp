// Transpose terms, and the means to sink them.
#include <algorithm>
#include <utility>

#include "analysis/diff/form/builder.h"
#include "analysis/diff/form/permutation.h"

namespace mxviz::diff {
namespace {

Permutation permutation_of(const Term& transpose) {
  return {transpose.operands[0].shape.dims(), transpose.attribute<Ints>("perm")};
}

}  // namespace

Ints Untransposed::input_axes_of(const Ints& reader_axes) const {
  Ints input_axes;
  for (size_t piece = 0; piece < axes.size(); ++piece) {
    if (std::ranges::count(reader_axes, view_axes[piece]) > 0) input_axes.push_back(axes[piece]);
  }
  return input_axes;
}

Operand Builder::transpose(const Operand& x, const Ints& axes) {
  // From 1×3 to 3×1 is only another view.
  const Shape result = x.shape.permuted(axes);
  Permutation permutation = simplified({x.shape.dims(), axes});
  if (permutation.moves_nothing()) return x.seen_as(result);

  // Transpose(Transpose(x)) is one Transpose of x, or x itself.
  Term term{.op = "Transpose"};
  Operand input = x;
  if (is(x, "Transpose")) {
    if (std::optional<Permutation> both = composed(permutation_of((*this)[x]), permutation)) {
      permutation = std::move(*both);
      term = term_replacing(x, "Transpose");
      input = first_operand(x);
    }
  }
  if (permutation.moves_nothing()) return input.seen_as(result);

  term.attributes = {{"perm", permutation.axes}};
  term.operands = {input.seen_as(permutation.sizes)};
  return add(std::move(term), result, x.dtype);
}

// The second of two Transposes that could not be merged stays, or each reader would rebuild a whole chain.
bool Builder::can_sink(const Operand& x) const {
  return is(x, "Transpose") && !is((*this)[x].operands[0], "Transpose");
}

std::optional<Untransposed> Builder::untransposed(const Operand& x) const {
  if (!can_sink(x)) return std::nullopt;

  const Term& transpose = (*this)[x];
  std::optional<CutPermutation> cut = cut_for_view(permutation_of(transpose), x.shape.dims());
  if (!cut) return std::nullopt;
  return Untransposed{.input = first_operand(x).seen_as(cut->pieces.sizes),
                      .axes = std::move(cut->pieces.axes),
                      .view_axes = std::move(cut->view_axes),
                      .step = transpose.steps[0]};
}

// `y` is broadcast to the output of `like`. The result is broadcast to its input in the same way.
Operand Builder::transposed_back(const Operand& y, const Untransposed& like) {
  Dims sizes = like.input.shape.permuted(like.axes).dims();
  for (size_t piece = 0; piece < sizes.size(); ++piece) {
    const bool is_repeated = y.shape[like.view_axes[piece]] == 1;
    if (is_repeated) sizes[piece] = 1;
  }
  return transpose(y.seen_as(sizes), sorting_order(like.axes));
}

Operand Builder::transposed_again(const Operand& result, const Untransposed& before) {
  const NodeId present_step = std::exchange(step, before.step);
  Operand again = transpose(result, before.axes);
  step = present_step;
  return again;
}

}  // namespace mxviz::diff

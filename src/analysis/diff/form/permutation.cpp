#include "analysis/diff/form/permutation.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace mxviz::diff {
namespace {

bool divides(const Dim& part, const Dim& whole) { return part != 0 && whole / part * part == whole; }

// The smaller of two sizes, if it divides the larger.
std::optional<Dim> common_piece(const Dim& a, const Dim& b) {
  if (divides(a, b)) return a;
  if (divides(b, a)) return b;
  return std::nullopt;
}

size_t skip_ones(const Dims& sizes, size_t axis) {
  while (axis < sizes.size() && sizes[axis] == 1) ++axis;
  return axis;
}

// Takes the pieces in the order of the output: the size of each, and the axis of the input that it is from.
Permutation permutation_of_pieces(const Dims& sizes, const Ints& input_axes) {
  const Ints in_input_order = sorting_order(input_axes);
  Permutation result{.axes = sorting_order(in_input_order)};
  for (const int64_t piece : in_input_order) result.sizes.push_back(sizes[piece]);
  return result;
}

}  // namespace

Ints sorting_order(const Ints& axes) {
  Ints order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t index) { return std::pair(axes[index], index); });
  return order;
}

Permutation simplified(const Permutation& whole) {
  Dims run_sizes;  // of the runs of neighbours, in the order of the output
  Ints run_starts;
  size_t next_in_run = SIZE_MAX;  // the axis of the input that would continue the last run
  for (const int64_t axis : whole.axes) {
    const Dim& size = whole.sizes[axis];
    if (size == 1) continue;

    if (std::cmp_equal(axis, next_in_run)) {
      run_sizes.back() = run_sizes.back() * size;
    } else {
      run_starts.push_back(axis);
      run_sizes.push_back(size);
    }
    next_in_run = skip_ones(whole.sizes, axis + 1);
  }
  return permutation_of_pieces(run_sizes, run_starts);
}

std::optional<CutPermutation> cut_for_view(const Permutation& whole, Dims view) {
  Dims output = Shape(whole.sizes).permuted(whole.axes).dims();
  Dims piece_sizes;
  Ints input_axes;
  Ints view_axes;

  // Each round takes a piece off the front of both shapes, which uses up an axis of at least one.
  size_t output_axis = skip_ones(output, 0);
  size_t view_axis = skip_ones(view, 0);
  while (output_axis < output.size() && view_axis < view.size()) {
    const std::optional<Dim> piece = common_piece(output[output_axis], view[view_axis]);
    if (!piece) return std::nullopt;

    piece_sizes.push_back(*piece);
    input_axes.push_back(whole.axes[output_axis]);
    view_axes.push_back(static_cast<int64_t>(view_axis));

    output[output_axis] = output[output_axis] / *piece;
    view[view_axis] = view[view_axis] / *piece;
    if (output[output_axis] != 1 && view[view_axis] != 1) return std::nullopt;
    output_axis = skip_ones(output, output_axis);
    view_axis = skip_ones(view, view_axis);
  }
  if (output_axis < output.size() || view_axis < view.size()) return std::nullopt;

  return CutPermutation{permutation_of_pieces(piece_sizes, input_axes), std::move(view_axes)};
}

std::optional<Permutation> composed(const Permutation& first, const Permutation& second) {
  const std::optional<CutPermutation> cut = cut_for_view(first, second.sizes);
  if (!cut) return std::nullopt;

  // Each piece goes where `second` puts the axis that it is part of.
  const Ints axis_destinations = sorting_order(second.axes);
  Ints piece_destinations;
  for (const int64_t axis : cut->view_axes) piece_destinations.push_back(axis_destinations[axis]);

  Permutation both{.sizes = cut->pieces.sizes};
  for (const int64_t piece : sorting_order(piece_destinations)) both.axes.push_back(cut->pieces.axes[piece]);
  return simplified(both);
}

}  // namespace mxviz::diff

#include "analysis/diff/form/form.h"

#include <algorithm>
#include <array>

namespace mxviz::diff {

bool Term::is_commutative() const {
  constexpr std::array<std::string_view, 8> kOps = {"Add", "Mul", "Max", "Min", "And", "Or", "Xor", "Equal"};
  return operands.size() == 2 && std::ranges::find(kOps, op) != kOps.end();
}

bool Term::is_random() const {
  return op.starts_with("Random") || op == "Multinomial" || op == "Bernoulli" || op == "Dropout";
}

bool Term::only_moves() const {
  constexpr std::array<std::string_view, 7> kOps = {"Transpose", "Slice", "Concat", "Expand", "Pad", "Gather", kMoves};
  return understood && std::ranges::find(kOps, op) != kOps.end();
}

bool is_half(MaybeDType dtype) { return dtype == DType::float16 || dtype == DType::bfloat16; }

bool is_printable(const Shape& shape) {
  return shape.has_rank() && std::ranges::all_of(shape, [](const Dim& dim) { return dim.is_printable(); });
}

}  // namespace mxviz::diff

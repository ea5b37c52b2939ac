#include "analysis/diff/form/form.h"

#include <algorithm>
#include <array>

namespace mxviz::diff {

bool Term::is_commutative() const {
  constexpr std::array<std::string_view, 8> kOps = {"Add", "Mul", "Max", "Min", "And", "Or", "Xor", "Equal"};
  return operands.size() == 2 && std::ranges::find(kOps, op) != kOps.end();
}

bool Term::is_random() const {
  if (op.starts_with(kUnknownPrefix) || op.starts_with(kMxnetPrefix)) return true;

  const auto draws_numbers = [](const std::shared_ptr<const Form>& body) { return body && body->has_random_terms; };
  if (std::ranges::any_of(bodies, draws_numbers)) return true;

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

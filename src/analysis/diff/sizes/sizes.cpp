#include "analysis/diff/sizes/sizes.h"

namespace mxviz::diff {

int64_t number_at(const Dim& dim, const Sizes& sizes) {
  if (!dim.is_symbolic() || !dim.is_printable()) return dim.number();  // which throws unless it is one

  const Dim::Parts parts = dim.parts();
  if (parts.step == Dim::Step::name) {
    const auto size = sizes.find(dim.str());
    return size == sizes.end() ? dim.number() : size->second;
  }

  // As Dims, so that an overflow throws.
  const Dim left = number_at(parts.left, sizes);
  const Dim right = number_at(parts.right, sizes);
  if (parts.step == Dim::Step::add) return (left + right).number();
  if (parts.step == Dim::Step::multiply) return (left * right).number();
  if (parts.step == Dim::Step::floor_divide) return (left / right).number();
  if (parts.step == Dim::Step::min) return min(left, right).number();
  return max(left, right).number();
}

Ints numbers_at(const Shape& shape, const Sizes& sizes) {
  Ints numbers(shape.rank());
  for (int64_t axis = 0; axis < shape.rank(); ++axis) numbers[axis] = number_at(shape[axis], sizes);
  return numbers;
}

void NamesAndNumbers::add(const Dim& dim) {
  if (dim.is_number()) numbers.insert(dim.number());
  if (!dim.is_symbolic()) return;

  const Dim::Parts parts = dim.parts();
  if (parts.step == Dim::Step::name) names.insert(dim.key());
  add(parts.left);
  add(parts.right);
}

}  // namespace mxviz::diff

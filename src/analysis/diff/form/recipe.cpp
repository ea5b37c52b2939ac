#include "analysis/diff/form/recipe.h"

#include "base/graph/shape.h"

namespace mxviz::diff {
namespace {

uint64_t digest_of_shape(const Shape& shape) { return static_cast<uint64_t>(recipe_of(shape.str())); }

}  // namespace

// Each Transpose adds a number, and the Transpose back adds its negative, modulo 2^64. That the order of the additions
// is lost does no harm: Transposes of one run of elements, seen as different matrices, can be done in any order.
Recipe transposed(Recipe recipe, const Dim& rows, const Dim& columns) {
  constexpr uint64_t kItsOwnNegative = uint64_t{1} << 63;
  const bool moves_nothing = rows == 1 || columns == 1;
  if (moves_nothing) return recipe;

  const auto digest = static_cast<uint64_t>(recipe);
  if (rows == columns) return Recipe{digest + kItsOwnNegative};
  return Recipe{digest + digest_of_shape({rows, columns}) - digest_of_shape({columns, rows})};
}

}  // namespace mxviz::diff

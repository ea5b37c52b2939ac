// A weight that is absent has no numbers to compare, but what is done to it can be compared all the same.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/graph/dim.h"

namespace mxviz::diff {

// A digest of how a constant is made from absent weights. `w` and `Reshape(w)` have one recipe; `Neg(w)` has another.
enum class Recipe : uint64_t {};
inline constexpr Recipe kNoRecipe{};

inline Recipe recipe_of(std::string_view description) { return Recipe{std::hash<std::string_view>()(description)}; }
inline std::string text_of(Recipe recipe) { return std::to_string(static_cast<uint64_t>(recipe)); }

// Of a matrix that has this shape before it is transposed. The same elements as 2×6 and as 3×4 get different recipes.
// Transposing back gives the old recipe, so MatMul(x, Transpose(w)) comes out as Gemm(x, w, transB=1) does.
Recipe transposed(Recipe recipe, const Dim& rows, const Dim& columns);

}  // namespace mxviz::diff

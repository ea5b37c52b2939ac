// A weight that is absent has no numbers to compare, but what is done to it can be compared all the same.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace mxviz::diff {

// A digest of how a constant is made from absent weights. `w` and `Reshape(w)` have one recipe; `Neg(w)` has another.
enum class Recipe : uint64_t {};
inline constexpr Recipe kNoRecipe{};

inline Recipe recipe_of(std::string_view description) { return Recipe{std::hash<std::string_view>()(description)}; }
inline std::string text_of(Recipe recipe) { return std::to_string(static_cast<uint64_t>(recipe)); }

// Of a matrix. It undoes itself, so MatMul(x, Transpose(w)) comes out as Gemm(x, w, transB=1) does.
inline Recipe transposed(Recipe recipe) { return Recipe{~static_cast<uint64_t>(recipe)}; }

}  // namespace mxviz::diff

// Most things in a diff come in twos: one of the first model ("ours"), and one of the other ("theirs").
#pragma once

#include <array>
#include <cstdint>
#include <utility>

namespace mxviz::diff {

enum class Which : uint8_t { ours, theirs };
inline constexpr std::array kBothSides = {Which::ours, Which::theirs};

constexpr Which opposite(Which side) { return side == Which::ours ? Which::theirs : Which::ours; }
constexpr Which theirs_if(bool condition) { return condition ? Which::theirs : Which::ours; }

template <typename T>
struct Both {
  T ours;
  T theirs;

  T& operator[](Which side) { return side == Which::ours ? ours : theirs; }
  const T& operator[](Which side) const { return side == Which::ours ? ours : theirs; }
};

// `own` on that side, and `rest` on the opposite one: both_with(Which::theirs, 1, 0) is {0, 1}.
template <typename T>
Both<T> both_with(Which side, T own, T rest) {
  if (side == Which::ours) return {std::move(own), std::move(rest)};
  return {std::move(rest), std::move(own)};
}

}  // namespace mxviz::diff

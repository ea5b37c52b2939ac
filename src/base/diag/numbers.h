#pragma once

#include <charconv>
#include <concepts>
#include <memory>
#include <optional>
#include <string_view>

namespace mxviz {

// None unless all of `text` is a decimal number that fits T.
template <std::integral T>
std::optional<T> whole_number(std::string_view text) {
  T number = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

}  // namespace mxviz

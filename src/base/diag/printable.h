// All text from a model or a flag goes through here before a terminal or a picture shows it.
#pragma once

#include <string>
#include <string_view>

namespace mxviz {

inline constexpr char32_t kStrayByte = 0x110000;  // the code of a byte that is not UTF-8

struct Character {
  char32_t code;
  size_t bytes;
};

Character first_character(std::string_view text);  // `text` must not be empty

bool is_plain_ascii(std::string_view text);

// Valid UTF-8 in which stray bytes, control characters, and marks that hide or reorder text show as escapes.
std::string printable(std::string_view text, bool keep_newlines = false);

}  // namespace mxviz

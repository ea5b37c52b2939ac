#include "report/terminal.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cwchar>
#include <vector>

#include "base/io/utf8.h"

namespace mxviz::report {
namespace {

struct Glyph {
  size_t bytes, width;
};

std::vector<Glyph> glyphs_of(std::string_view text) {
  const io::Utf8Scope utf8;
  std::vector<Glyph> glyphs;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    const int width = ::wcwidth(static_cast<wchar_t>(code));  // negative for one that the C library does not know yet
    glyphs.push_back({.bytes = bytes, .width = static_cast<size_t>(std::abs(width))});
    text.remove_prefix(bytes);
  }
  return glyphs;
}

// The bytes in as many glyphs as fit `width`.
template <typename Iterator>
size_t bytes_within(Iterator glyph, const Iterator& end, size_t width) {
  size_t bytes = 0;
  for (size_t used = 0; glyph != end; ++glyph) {
    used += glyph->width;
    if (used > width) break;
    bytes += glyph->bytes;
  }
  return bytes;
}

}  // namespace

std::string Terminal::paint(std::string_view text, Ink ink) const {
  constexpr std::array kCodes = {"", "1", "2", "1;31", "1;33", "1;32", "1;36", "1;34"};
  if (!colour || ink == Ink::plain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<size_t>(ink)), text);
}

size_t display_width(std::string_view text) {
  if (is_plain_ascii(text)) return text.size();
  size_t width = 0;
  for (const Glyph& glyph : glyphs_of(text)) width += glyph.width;
  return width;
}

std::string shortened(std::string_view text, size_t width) {
  if (width == 0 || display_width(text) <= width) return std::string(text);
  const std::vector<Glyph> glyphs = glyphs_of(text);
  const size_t front_width = (width - 1) / 3;
  const size_t front = bytes_within(glyphs.begin(), glyphs.end(), front_width);
  const size_t back = bytes_within(glyphs.rbegin(), glyphs.rend(), width - 1 - front_width);
  return fmt::format("{}…{}", text.substr(0, front), text.substr(text.size() - back));
}

std::string with_commas(int64_t number) { return fmt::to_string(fmt::group_digits(number)); }

}  // namespace mxviz::report

#include "report/terminal.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cwchar>
#include <vector>

#include "io/utf8.h"

namespace mxviz::report {
namespace {

struct Glyph {
  std::string_view bytes;
  wchar_t code;  // 0 for a byte that is not UTF-8
  int width;     // negative when it cannot be printed
};

bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

std::vector<Glyph> glyphs_of(std::string_view text) {
  const io::Utf8Scope utf8;
  std::vector<Glyph> glyphs;
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t code = 0;
    const size_t length = std::mbrtowc(&code, text.data(), text.size(), &state);
    const bool valid = length != 0 && length <= text.size();
    glyphs.push_back(valid ? Glyph{text.substr(0, length), code, ::wcwidth(code)} : Glyph{text.substr(0, 1), 0, -1});
    text.remove_prefix(glyphs.back().bytes.size());
  }
  return glyphs;
}

// Zero-width spaces, and the marks that reorder the text around them.
bool is_deceptive(wchar_t code) {
  return (code >= 0x200B && code <= 0x200F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2060 && code <= 0x2069) || code == 0x061C || code == 0xFEFF;
}

std::string escape_of(const Glyph& glyph) {
  if (glyph.bytes.size() > 1) return fmt::format("\\u{{{:x}}}", static_cast<uint32_t>(glyph.code));
  if (glyph.code == '\n') return "\\n";
  if (glyph.code == '\r') return "\\r";
  if (glyph.code == '\t') return "\\t";
  return fmt::format("\\x{:02x}", static_cast<unsigned char>(glyph.bytes.front()));
}

// The bytes in as many glyphs as fit `width`.
template <typename Iterator>
size_t bytes_within(Iterator glyph, const Iterator& end, size_t width) {
  size_t bytes = 0;
  for (size_t used = 0; glyph != end; ++glyph) {
    used += std::max(glyph->width, 0);
    if (used > width) break;
    bytes += glyph->bytes.size();
  }
  return bytes;
}

}  // namespace

std::string Terminal::paint(std::string_view text, Ink ink) const {
  constexpr std::array kCodes = {"", "1", "2", "1;31", "1;33", "1;32", "1;36", "1;34"};
  if (!colour || ink == Ink::plain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<size_t>(ink)), text);
}

std::string printable(std::string_view text) {
  if (is_plain_ascii(text)) return std::string(text);
  std::string result;
  for (const Glyph& glyph : glyphs_of(text)) {
    result += glyph.width < 0 || is_deceptive(glyph.code) ? escape_of(glyph) : std::string(glyph.bytes);
  }
  return result;
}

size_t display_width(std::string_view text) {
  if (is_plain_ascii(text)) return text.size();
  size_t width = 0;
  for (const Glyph& glyph : glyphs_of(text)) width += std::max(glyph.width, 0);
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

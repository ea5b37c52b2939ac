#include "picture/layout/text.h"

#include <algorithm>
#include <array>

namespace mxviz::layout {
namespace {

// Hundredths of an em, from the space to the tilde.
constexpr std::array<uint8_t, 95> kRegularWidths = {
    28, 28, 35, 56, 56, 89, 67, 19, 33,  33, 39, 58, 28, 33, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56,
    56, 56, 28, 28, 58, 58, 58, 56, 102, 67, 67, 72, 72, 67, 61, 78, 72, 28, 50, 67, 56, 83, 72, 78,
    67, 78, 72, 67, 61, 72, 67, 94, 67,  67, 61, 28, 28, 28, 47, 56, 33, 56, 56, 50, 56, 56, 28, 56,
    56, 22, 22, 50, 22, 83, 56, 56, 56,  56, 33, 50, 28, 56, 50, 72, 50, 50, 50, 33, 26, 33, 58};
constexpr std::array<uint8_t, 95> kBoldWidths = {
    28, 33, 47, 56, 56, 89, 72, 24, 33, 33, 39, 58, 28, 33, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56,
    56, 56, 33, 33, 58, 58, 58, 61, 98, 72, 72, 72, 72, 67, 61, 78, 72, 28, 56, 72, 61, 83, 72, 78,
    67, 78, 72, 67, 61, 72, 67, 94, 67, 67, 61, 33, 28, 33, 58, 56, 33, 56, 61, 56, 61, 56, 33, 61,
    61, 28, 28, 56, 28, 89, 61, 61, 61, 61, 39, 56, 33, 61, 56, 78, 56, 56, 50, 39, 28, 39, 58};

constexpr std::string_view kEllipsis = "…";

// A line may break before a space, and after any character of Chinese or Japanese, which are written without spaces.
size_t end_of_word(std::string_view text, size_t begin) {
  size_t end = begin;
  while (end < text.size()) {
    const auto [code, bytes] = first_character(text.substr(end));
    const bool starts_next_word = code == ' ' && end > begin;
    if (starts_next_word) break;

    end += bytes;
    const bool is_chinese_or_japanese = code >= 0x2e80 && code < 0xa000;
    if (is_chinese_or_japanese) break;
  }
  return end;
}

// After the first word, and as many more as fit.
size_t end_of_line(std::string_view text, const Font& font, double width) {
  size_t end = end_of_word(text, 0);
  double used = font.width_of(text.substr(0, end));
  while (end < text.size()) {
    const size_t next = end_of_word(text, end);
    used += font.width_of(text.substr(end, next - end));
    if (used > width) break;
    end = next;
  }
  return end;
}

size_t bytes_of_last_character(std::string_view text) {
  size_t bytes = 1;
  while (continues_character(text[text.size() - bytes])) ++bytes;
  return bytes;
}

// In elevenths of the style's font size.
double relative_size_of(TextLine::Role role) {
  switch (role) {
    case TextLine::Role::title:
      return 11;
    case TextLine::Role::detail:
      return 10;
    case TextLine::Role::name:
    case TextLine::Role::message:
      return 9.5;
    default:
      return 9;
  }
}

int hundredths_of(char32_t code, bool bold) {
  if (code >= ' ' && code <= '~') return (bold ? kBoldWidths : kRegularWidths).at(code - ' ');
  if (code == U'×' || code == U'−' || code == U'÷') return 58;
  if (code == U'·') return 28;
  if (code >= 0x300 && code < 0x370) return 0;                           // combining accents
  if (code < 0x530) return bold ? 85 : 78;                               // Latin, Greek, Cyrillic
  if (code >= 0x1f000 || (code >= 0x2600 && code < 0x27c0)) return 130;  // emoji
  return 102;
}

}  // namespace

double Font::width_of(std::string_view text) const {
  int64_t hundredths = 0;
  while (!text.empty()) {
    const Character character = first_character(text);
    hundredths += hundredths_of(character.code, bold);
    text.remove_prefix(character.bytes);
  }
  return static_cast<double>(hundredths) / 100 * size * stretch;
}

Font font_of(TextLine::Role role, const Style& style) {
  return {.size = style.font_size * relative_size_of(role) / 11,
          .stretch = style.font_width,
          .bold = role == TextLine::Role::title};
}

std::string fitted(std::string_view text, const Font& font, double width) {
  std::string shown = printable(text);
  // Combining accents take no room, so the bytes need a bound of their own.
  const auto most_bytes = static_cast<size_t>(std::max(0.0, 16 * width / font.size));
  if (shown.size() <= most_bytes && font.width_of(shown) <= width) return shown;

  // Characters are kept from both ends while they fit. Names differ most at their ends, so the tail gets two for each
  // one of the head: "0123456789" becomes "01…6789".
  std::string_view dropped = shown;
  double room = width - font.width_of(kEllipsis);
  for (size_t turn = 0; !dropped.empty(); ++turn) {
    const size_t kept_bytes = shown.size() - dropped.size();
    if (kept_bytes >= most_bytes) break;

    const bool from_head = turn % 3 == 0;
    const size_t bytes = from_head ? first_character(dropped).bytes : bytes_of_last_character(dropped);
    const size_t start = from_head ? 0 : dropped.size() - bytes;
    room -= font.width_of(dropped.substr(start, bytes));
    if (room < 0) break;

    if (from_head) {
      dropped.remove_prefix(bytes);
    } else {
      dropped.remove_suffix(bytes);
    }
  }

  const auto head_bytes = static_cast<size_t>(dropped.data() - shown.data());
  return shown.replace(head_bytes, dropped.size(), kEllipsis);
}

std::vector<std::string> wrapped(std::string_view text, const Font& font, double width, size_t most_lines) {
  constexpr double kRounding = 0.01;  // a line measured whole may be a little wider than the sum of its words
  const std::string shown = printable(text);
  std::string_view rest = shown;
  std::vector<std::string> lines;
  while (!rest.empty()) {
    const bool is_last_line = lines.size() + 1 >= most_lines;
    const size_t end = is_last_line ? rest.size() : end_of_line(rest, font, width);
    lines.push_back(fitted(rest.substr(0, end), font, width + kRounding));

    rest.remove_prefix(end);
    if (rest.starts_with(' ')) rest.remove_prefix(1);
  }
  return lines;
}

Size size_of(const TextLines& lines, const Style& style) {
  Size size;
  for (const TextLine& line : lines) {
    const Font font = font_of(line.role, style);
    size.width = std::max(size.width, font.width_of(line.text));
    size.height += font.line_height();
  }
  return size;
}

}  // namespace mxviz::layout

#include "base/diag/printable.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

namespace mxviz {
namespace {

bool is_unprintable(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  const bool is_control = code < 0x20 || within(0x7f, 0x9f);
  const bool hides_or_reorders =
      within(0x200b, 0x200f) || within(0x2028, 0x202e) || within(0x2060, 0x2069) || code == 0x61c || code == 0xfeff;
  const bool is_noncharacter = within(0xfdd0, 0xfdef) || (code & 0xfffe) == 0xfffe;
  return is_control || hides_or_reorders || is_noncharacter;
}

std::string escape_of(Character character, char first_byte) {
  if (character.bytes > 1) return fmt::format("\\u{{{:x}}}", static_cast<uint32_t>(character.code));
  if (character.code == '\n') return "\\n";
  if (character.code == '\r') return "\\r";
  if (character.code == '\t') return "\\t";
  return fmt::format("\\x{:02x}", static_cast<unsigned char>(first_byte));
}

}  // namespace

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const size_t bytes = 2 + static_cast<size_t>(lead >= 0xe0) + static_cast<size_t>(lead >= 0xf0);
  if (lead < 0xc2 || lead > 0xf4 || text.size() < bytes) return {kStrayByte, 1};
  char32_t code = lead & (0x7fU >> bytes);
  for (const unsigned char next : text.substr(1, bytes - 1)) {
    if ((next & 0xc0) != 0x80) return {kStrayByte, 1};
    code = code << 6 | (next & 0x3fU);
  }
  const bool overlong = (bytes == 3 && code < 0x800) || (bytes == 4 && code < 0x10000);
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return overlong || surrogate || code >= kStrayByte ? Character{kStrayByte, 1} : Character{code, bytes};
}

bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

std::string printable(std::string_view text, bool keep_newlines) {
  if (is_plain_ascii(text)) return std::string(text);
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const Character character = first_character(text);
    const bool stays =
        character.code == '\n' ? keep_newlines : character.code != kStrayByte && !is_unprintable(character.code);
    if (stays) {
      out += text.substr(0, character.bytes);
    } else {
      out += escape_of(character, text.front());
    }
    text.remove_prefix(character.bytes);
  }
  return out;
}

}  // namespace mxviz

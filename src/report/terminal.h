// Text as a terminal shows it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace mxviz::report {

enum class Ink : uint8_t { plain, bold, faint, red, yellow, green, cyan, blue };

struct Terminal {
  bool colour = false;
  size_t width = 0;  // in columns; 0 for a file or a pipe, where lines may be as long as they need

  std::string paint(std::string_view text, Ink ink) const;
};

// `text` with whatever a terminal would obey or hide (control characters, direction marks, bytes that are not UTF-8)
// spelt out as escapes. All text from a model or a flag goes through this.
std::string printable(std::string_view text);

// These take printable text.
size_t display_width(std::string_view text);
std::string shortened(std::string_view text, size_t width);  // by an ellipsis in the middle, as names differ at the end

std::string with_commas(int64_t number);  // "25,557,032"

}  // namespace mxviz::report

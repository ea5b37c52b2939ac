// Text made safe to show, and measured without loading a font: that would take longer than most layouts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/diag/printable.h"
#include "picture/layout/geometry.h"

namespace mxviz::layout {

struct Font {
  double size = 0;
  double stretch = 1;  // Style::font_width
  bool bold = false;

  double line_height() const { return size * 1.25; }
  // From the top of a line to its baseline.
  double ascent() const { return size * 0.97; }
  // By Helvetica's widths, which Arial and Liberation Sans share. Other scripts get room to spare.
  double width_of(std::string_view text) const;
};

// Whether this byte of UTF-8 is any but the first of its character.
inline bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

Font font_of(TextLine::Role role, const Style& style);

// Printable text that is no wider than `width`, with an ellipsis in place of its middle if need be.
std::string fitted(std::string_view text, const Font& font, double width);

// Printable lines no wider than `width`, broken between words. The last of `most_lines` is shortened to hold the rest.
std::vector<std::string> wrapped(std::string_view text, const Font& font, double width, size_t most_lines);

Size size_of(const TextLines& lines, const Style& style);

}  // namespace mxviz::layout

// Text as a terminal shows it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/diag/printable.h"

namespace mxviz::report {

enum class Ink : uint8_t { plain, bold, faint, red, yellow, green, cyan, blue };

struct Terminal {
  bool colour = false;
  size_t width = 0;  // in columns; 0 for a file or a pipe, where lines may be as long as they need

  std::string paint(std::string_view text, Ink ink) const;
};

// These take printable text.
size_t display_width(std::string_view text);
std::string shortened(std::string_view text, size_t width);  // by an ellipsis in the middle, as names differ at the end

std::string with_commas(int64_t number);  // "25,557,032"

}  // namespace mxviz::report

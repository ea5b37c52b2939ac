#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/terminal.h"

namespace mxviz::report {

struct Column {
  enum class Kind : uint8_t {
    text,
    elastic,  // text that is shortened when the terminal is too narrow
    number,   // aligned to the right
  };
  std::string title;
  Kind kind = Kind::text;
};

// Cells hold raw text; each form of output makes it safe in its own way.
struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;

  std::string text(const Terminal& terminal) const;
  std::string csv() const;  // RFC 4180; no cell is a formula to a spreadsheet
  std::string markdown() const;
};

}  // namespace mxviz::report

#pragma once

#include <string>
#include <string_view>

#include "diag/finding.h"
#include "diag/shell.h"

namespace mxviz::model {

inline constexpr std::string_view kCommandLine = "command line";  // as the source of an excerpt

// A word in its place on the command line: `data` in `--shape data=1,3`.
struct Typed {
  std::string flag;  // empty for a positional argument
  std::string word;
  std::string before, after;  // the rest of the argument

  Place place() const;
  std::string with(std::string_view other_word) const;  // the flag and its argument, ready to paste
};

}  // namespace mxviz::model

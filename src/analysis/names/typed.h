#pragma once

#include <string>
#include <string_view>

#include "base/diag/finding.h"
#include "base/diag/mention.h"

namespace mxviz::names {

// A word in its place in the value of an option: `data` in the shape "data=1,3".
struct Typed {
  Option option = option::name;
  std::string word;
  std::string before, after;  // the rest of the value

  Place place() const;                                  // the source of its excerpt is a mention of the option
  std::string with(std::string_view other_word) const;  // a mention of the option, with the value changed
};

}  // namespace mxviz::names

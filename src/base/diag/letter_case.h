#pragma once

#include <string>
#include <string_view>

namespace mxviz {

// Of ASCII letters only, whatever locale a program that uses the library has set.
inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

}  // namespace mxviz

// The page that a poster fills.
#pragma once

#include <string>
#include <string_view>

#include "picture/scene/scene.h"

namespace mxviz::poster {

struct Paper {
  std::string name;  // as the user gave it
  Size size;

  // In points. Text on a slide is read from far away, so it must be larger than in print.
  double least_font() const;
  double margin() const;
};

// From "slide", "a4", "letter" or "WIDTHxHEIGHT", in any letter case. Throws Failure for anything else.
Paper parse_paper(std::string_view text);

}  // namespace mxviz::poster

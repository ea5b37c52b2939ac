#include "picture/scene/style.h"

#include "target.h"

namespace mxviz::fuzz {

void run(const std::string& input) {
  const Style style = parse_style(input, "fuzzed");
  for (const Colour& fill : style.families) style.text_on(blend(fill, style.background, 0.5));
}

}  // namespace mxviz::fuzz

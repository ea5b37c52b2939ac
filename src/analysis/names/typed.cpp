#include "analysis/names/typed.h"

#include <fmt/format.h>

namespace mxviz::names {

Place Typed::place() const {
  return {.excerpt = Excerpt{.source = mention(option),
                             .text = before + word + after,
                             .mark_begin = before.size(),
                             .mark_end = before.size() + word.size()}};
}

std::string Typed::with(std::string_view other_word) const {
  return mention(option, fmt::format("{}{}{}", before, other_word, after));
}

}  // namespace mxviz::names

#include "model/typed.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace mxviz::model {

Place Typed::place() const {
  const std::string lead = (flag.empty() ? "" : flag + ' ') + before;
  return {.excerpt = Excerpt{.source = std::string(kCommandLine),
                             .text = lead + word + after,
                             .mark_begin = lead.size(),
                             .mark_end = lead.size() + word.size()}};
}

std::string Typed::with(std::string_view other_word) const {
  return (flag.empty() ? "" : flag + ' ') + shell_quoted(fmt::format("{}{}{}", before, other_word, after));
}

}  // namespace mxviz::model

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

std::string shell_quoted(std::string_view argument) {
  const auto is_inert = [](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 ||
           std::string_view("_-+=,./:@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!argument.empty() && std::ranges::all_of(argument, is_inert)) return std::string(argument);
  std::string quoted = "'";
  for (const char c : argument) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

}  // namespace mxviz::model

#include "cli/refusal.h"

#include <fmt/format.h>

#include <utility>

namespace mxviz::cli {

Diagnostic::Place place_of_argument(const std::string& flag, const std::string& word) {
  const std::string text = flag.empty() ? word : flag + ' ' + word;
  return {.source = std::string(kCommandLine),
          .text = text,
          .mark_begin = text.size() - word.size(),
          .mark_end = text.size()};
}

void refuse_usage(std::string message, std::string help, std::optional<Diagnostic::Place> place) {
  throw Error({{.code = "usage", .message = std::move(message), .help = std::move(help), .place = std::move(place)}},
              Error::Kind::unusable);
}

void refuse_both(std::string_view flag, bool is_given, std::string_view other, bool other_is_given) {
  if (is_given && other_is_given) refuse_usage(fmt::format("give only one of {} and {}", flag, other));
}

}  // namespace mxviz::cli

#include "cli/shell.h"

#include <algorithm>
#include <cctype>

namespace mxviz::cli {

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

}  // namespace mxviz::cli

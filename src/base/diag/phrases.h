// Wording that the messages of many modules share.
#pragma once

#include <fmt/format.h>

#include <span>
#include <string>
#include <string_view>

namespace mxviz {

// "1 array", "2 arrays".
inline std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// "'a', 'b' and 'c'", or past `most`, "'a', 'b' and 7 more".
std::string listed(std::span<const std::string> names, size_t most = 6);

// Nothing follows the suggestion, so that it can be copied as it is.
inline std::string did_you_mean(std::string_view suggestion) { return fmt::format("did you mean: {}", suggestion); }

}  // namespace mxviz

// The program's own errors, about its arguments.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mxviz/diagnostic.h"

namespace mxviz::cli {

inline constexpr std::string_view kCommandLine = "command line";  // as the source of a place

// `flag` is empty for a positional argument.
Diagnostic::Place place_of_argument(const std::string& flag, const std::string& word);

// Nothing follows the suggestion, so that it can be copied as it is.
inline std::string did_you_mean(const std::string& suggestion) { return "did you mean: " + suggestion; }

// These throw Error.
[[noreturn]] void refuse_usage(std::string message, std::string help = {}, std::optional<Diagnostic::Place> place = {});
// When two flags that exclude each other are both given.
void refuse_both(std::string_view flag, bool is_given, std::string_view other, bool other_is_given);

}  // namespace mxviz::cli

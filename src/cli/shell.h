#pragma once

#include <string>
#include <string_view>

namespace mxviz::cli {

// One argument as a POSIX shell needs it, for fixes that are meant to be pasted.
std::string shell_quoted(std::string_view argument);

}  // namespace mxviz::cli

#pragma once

#include <string>
#include <vector>

#include "mxviz/diagnostic.h"

namespace mxviz::cli {

// Asks the desktop to open a file, and does not wait. Returns a warning if there is nothing to ask.
std::vector<Diagnostic> open_in_default_program(const std::string& path);

}  // namespace mxviz::cli

#pragma once

#include <string>

#include "diag/finding.h"

namespace mxviz::io {

// Asks the desktop to open a file, and does not wait. Returns a warning if there is nothing to ask.
Findings open_in_default_program(const std::string& path);

}  // namespace mxviz::io

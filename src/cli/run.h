#pragma once

#include <string>
#include <vector>

#include "cli/exit.h"

namespace mxviz::cli {

// The whole program. `arguments` lacks the program's own name.
Exit run(const std::vector<std::string>& arguments);

}  // namespace mxviz::cli

#pragma once

#include <span>
#include <string>

#include "cli/command.h"

namespace mxviz::cli {

// Stores the arguments that follow a command's name in the targets of its flags. Returns false if they ask for help
// instead. Throws Error for bad usage.
bool parse(const Usage& usage, std::span<const std::string> arguments);

}  // namespace mxviz::cli

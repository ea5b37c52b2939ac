#pragma once

#include <memory>
#include <vector>

#include "cli/command.h"

namespace mxviz::cli {

std::vector<std::unique_ptr<Command>> all_commands();  // in the order of --help

}  // namespace mxviz::cli

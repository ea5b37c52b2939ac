#pragma once

#include <memory>
#include <vector>

#include "cli/command.h"

namespace mxviz::cli {

std::vector<std::unique_ptr<Command>> all_commands();  // in the order of --help
std::vector<Usage> usages_of(const std::vector<std::unique_ptr<Command>>& commands);

}  // namespace mxviz::cli

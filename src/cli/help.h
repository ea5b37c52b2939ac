#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/command.h"

namespace mxviz::cli {

inline constexpr std::string_view kPurpose = "inspect, draw, export and diff MXNet models";

std::string program_help(std::span<const Usage> usages, const Terminal& terminal);
std::string command_help(const Usage& usage, const Terminal& terminal);

std::string synopsis(const Usage& usage);  // "mxviz outputs MODEL [NAME]... [FLAGS]"
std::string spelling(const Flag& flag);    // "-o, --output FILE"
std::string meaning(const Flag& flag);     // its help, with its choices and whether it may be repeated

}  // namespace mxviz::cli

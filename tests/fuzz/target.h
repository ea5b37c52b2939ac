#pragma once

#include <string>

namespace mxviz::fuzz {

// Each target defines this. It may refuse its input with Failure; any other exception is a fault.
void run(const std::string& input);

}  // namespace mxviz::fuzz

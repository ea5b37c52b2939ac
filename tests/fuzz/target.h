#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace mxviz::fuzz {

// Each target defines this. It may refuse its input with Failure; any other exception is a fault.
void run(const std::string& input);

}  // namespace mxviz::fuzz

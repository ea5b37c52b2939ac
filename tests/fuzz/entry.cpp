#include <cstddef>
#include <cstdint>

#include "base/diag/finding.h"
#include "target.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    mxviz::fuzz::run(std::string(data, data + size));
  } catch (const mxviz::Failure&) {
    return 0;
  }
  return 0;
}

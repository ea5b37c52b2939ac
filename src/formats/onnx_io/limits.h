// The limits on ONNX files, beside those on models in base/diag/limits.h.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/diag/limits.h"

namespace mxviz::limits {

inline constexpr size_t kOnnxBytes = INT32_MAX;                   // protobuf's own; larger weights are external
inline constexpr size_t kOnnxStructureBytes = size_t{256} << 20;  // in memory, of all but the weights

}  // namespace mxviz::limits

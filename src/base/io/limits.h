// The limits on files, beside those on models in base/diag/limits.h.
#pragma once

#include <cstddef>

#include "base/diag/limits.h"

namespace mxviz::limits {

inline constexpr size_t kStreamBytes = size_t{512} << 20;  // a pipe cannot be mapped, so it is held in memory
inline constexpr size_t kUnpackedBytes = size_t{2} << 30;  // of a compressed archive, and of a sparse array made dense
// No real weights compress so well, and a bomb is refused after little work.
inline constexpr size_t kPackingRatio = 100;
inline constexpr size_t kBytesAtAnyRatio = size_t{128} << 20;
inline constexpr size_t kArchiveNameBytes = size_t{4} << 10;
inline constexpr size_t kArchiveMembers = 100'000;

}  // namespace mxviz::limits

// Input beyond these is refused. Each is far above any real model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace mxviz::limits {

inline constexpr size_t kSymbolBytes = size_t{64} << 20;
inline constexpr size_t kNodes = 500'000;      // subgraphs included
inline constexpr size_t kTensors = 2'000'000;  // subgraphs included
inline constexpr size_t kSubgraphDepth = 16;
inline constexpr size_t kRank = 32;
inline constexpr size_t kPortsPerNode = 100'000;  // inputs, and outputs
inline constexpr size_t kAttributesPerNode = 1000;
inline constexpr size_t kFoldedBytes = size_t{64} << 20;  // by how much one folded constant may outgrow its inputs

// Throws Failure when `count` of `what` ("nodes") is over `limit`.
void enforce(size_t count, size_t limit, std::string_view what);

}  // namespace mxviz::limits

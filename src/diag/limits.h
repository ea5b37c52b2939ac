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
inline constexpr size_t kAttributes = 1'000'000;
inline constexpr size_t kNameBytes = size_t{128} << 20;  // a name counts at each input and output that repeats it
inline constexpr size_t kInferenceSteps = 2'000'000;     // and kStepsPerPort more for each input and output
inline constexpr size_t kStepsPerPort = 100;
inline constexpr size_t kFoldedBytes = size_t{64} << 20;  // by how much one folded constant may outgrow its inputs

// Throws Failure when `count` of `what` ("nodes") is over `limit`.
void enforce(size_t count, size_t limit, std::string_view what);

// A running count that is held to a limit.
class Budget {
 public:
  Budget(size_t limit, std::string_view what) : limit_(limit), what_(what) {}
  void spend(size_t count = 1) { enforce(spent_ += count, limit_, what_); }

 private:
  size_t limit_, spent_ = 0;
  std::string_view what_;
};

}  // namespace mxviz::limits

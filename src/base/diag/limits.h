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
inline constexpr size_t kAttributeBytes = size_t{1} << 20;  // of one value, which bounds every loop over a tuple
inline constexpr size_t kAttributes = 1'000'000;
inline constexpr size_t kNameBytes = size_t{128} << 20;  // a name counts at each input and output that repeats it
inline constexpr size_t kInferenceSteps = 500'000;       // and kStepsPerPort more for each input and output
inline constexpr size_t kStepsPerPort = 50;
inline constexpr size_t kWrittenNodes = 100'000;  // in an export, and kWrittenPerNode more for each of the model's
inline constexpr size_t kWrittenPerNode = 100;
inline constexpr size_t kTableBytes = size_t{256} << 20;  // that an export computes, beyond four times the weights
inline constexpr size_t kFoldedElements = 8'388'608;      // by how many one computed constant may outgrow its inputs

// Throws Failure when `count` of `what` ("nodes") is over `limit`.
void enforce(size_t count, size_t limit, std::string_view what);

// A running count that is held to a limit.
class Budget {
 public:
  Budget(size_t limit, std::string_view what) : limit_(limit), what_(what) {}
  bool is_half_spent() const { return 2 * spent_ > limit_; }
  void raise(size_t more) { limit_ += more; }
  void spend(size_t count = 1) { enforce(spent_ += count, limit_, what_); }

 private:
  size_t limit_, spent_ = 0;
  std::string_view what_;
};

}  // namespace mxviz::limits

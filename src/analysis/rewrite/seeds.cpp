#include "analysis/rewrite/seeds.h"

#include "base/graph/emitter.h"

namespace mxviz {

// Not 1, 2, 3: ONNX Runtime's generator is linear, so its draws from seed 2 are twice those from seed 1, modulo 1.
double Seeds::next() {
  constexpr uint32_t kLeast = 1U << 23;  // up to twice this, a float32 holds every whole number
  // OpenVINO also draws from each seed plus 10,000. That sum has this bit, so it is no other generator's seed.
  constexpr uint32_t kClearBit = 16;
  if (given_.size() >= kLeast / 4) Emitter::block("the model has too many random generators");
  while (true) {
    const uint32_t seed = (kLeast + static_cast<uint32_t>(engine_() % kLeast)) & ~kClearBit;
    if (given_.insert(seed).second) return seed;
  }
}

}  // namespace mxviz

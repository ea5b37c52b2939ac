#include "formats/weights/weights.h"

#include "target.h"

namespace mxviz::fuzz {

void run(const std::string& input) {
  constexpr size_t kMostDenseBytes = 1 << 20;
  for (const weights::Entry& entry : weights::read_weights(io::Input::of("fuzzed", input))) {
    weights::statistics_of(entry);
    if (entry.array && entry.array->byte_size() <= kMostDenseBytes) entry.array->bytes();
  }
}

}  // namespace mxviz::fuzz

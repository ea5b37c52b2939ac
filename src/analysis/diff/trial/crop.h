// A region with large tensors is run on a small piece of them: 1×64×4×4 for 1×64×56×56. That shows the same differences
// as long as no operator in it cares how long those axes are.
#pragma once

#include <map>

#include "base/graph/graph.h"

namespace mxviz::diff {

class Crop {
 public:
  // Which axis the weights fix.
  enum class Kind : uint8_t { none, channels_first, channels_last };

  explicit Crop(Kind kind) : kind_(kind) {}

  Ints applied_to(const Ints& dims) const;
  // A tensor that is drawn later has to fit those that were computed: after a stride of 2, 28 is 2 and not 4.
  void remember(const Ints& dims, const Ints& cropped);

  // Whether the operator does to the piece what it would to the whole. `before` is the most axes that are cropped in
  // one of its inputs, `after` how many are in its result. A sum over a cropped axis does not; nor does a Slice or
  // Reshape.
  static bool is_faithful(const Node& node, size_t before, size_t after);
  // Whether its windows lie as they would on the whole. SAME padding with a stride of 2 starts at 0 on 28, at -1 on 1.
  static bool keeps_windows(const Node& node, const Ints& dims, const Ints& cropped);

 private:
  Kind kind_;
  std::map<std::pair<size_t, int64_t>, int64_t> sizes_;  // by axis, counted from the last, and true size
};

}  // namespace mxviz::diff

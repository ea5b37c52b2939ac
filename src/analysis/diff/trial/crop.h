// A region with large tensors is run on a small piece of them: 1×64×4×4 for 1×64×56×56. That shows the same differences
// as long as no operator in it cares how long those axes are.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "base/graph/graph.h"

namespace mxviz::diff {

using CroppedAxes = std::vector<bool>;  // by axis of one tensor

class Crop {
 public:
  // Where the channels are. That axis has to stay whole, to fit the weights.
  enum class Kind : uint8_t { none, channels_first, channels_last };

  explicit Crop(Kind kind) : kind_(kind) {}

  Ints applied_to(const Ints& dims) const;
  // A random tensor has to fit those that were computed. If a stride of 2 made 2 of the 4 that stand for 56, then 28 is
  // cropped to 2 from now on, and not to 4.
  void remember(const Ints& dims, const Ints& cropped);

  // Whether the operator does to the piece what it would to the whole. A Conv does. A Slice, a Reshape or a ReduceSum
  // over a cropped axis does not.
  static bool suits(const Node& node, const std::vector<CroppedAxes>& inputs, const CroppedAxes& result);
  // Refuses a step that would make the run have both a sum and a mean over cropped axes. The two differ by the length
  // of the axis: Softmax(x) * 64 is Exp(x) / mean(Exp(x)) on 64 elements, but not on 4.
  bool add_step(const Node& node, const std::vector<CroppedAxes>& inputs, const CroppedAxes& result);
  // Whether its windows lie as they would on the whole. SAME padding with a stride of 2 starts at 0 on 28, at -1 on 1.
  static bool keeps_windows(const Node& node, const Ints& dims, const Ints& cropped);

 private:
  Kind kind_;
  std::map<std::pair<size_t, int64_t>, int64_t> cropped_sizes_;  // by axis, counted from the last, and true size
  bool has_sum_ = false;                                         // over a cropped axis, in some step so far
  bool has_mean_ = false;                                        // likewise
};

}  // namespace mxviz::diff

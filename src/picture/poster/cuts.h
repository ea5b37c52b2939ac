// Chooses where a long layout is cut into strips.
#pragma once

#include <cstddef>
#include <vector>

#include "picture/layout/geometry.h"

namespace mxviz::poster {

class Cutter {
 public:
  Cutter(const Scene& scene, const Geometry& whole);

  size_t ranks() const { return ends_.size() - 1; }

  // The strip of each box. The strips are about equally long, and few edges join them. `strips` is at most ranks().
  std::vector<size_t> strip_of_boxes(size_t strips) const;

 private:
  // A rank is what stands side by side, and cannot be parted.
  std::vector<size_t> rank_of_box_;
  std::vector<double> ends_;        // the length of the first so many ranks
  std::vector<size_t> edges_into_;  // by rank: how many edges a cut before it would cross
};

}  // namespace mxviz::poster

// What one set of random numbers shows of a difference. Pairs are given by their index in the alignment.
#pragma once

#include <span>
#include <vector>

#include "analysis/diff/trial/experiment.h"

namespace mxviz::diff {

struct Trial {
  // Each says more than the one before it.
  enum class Outcome : uint8_t {
    unknown,
    same,    // the two gave the very same numbers
    faint,   // they gave nearly the same
    undone,  // they gave other numbers, and what follows made them agree again
    differ,
  };
  Outcome outcome = Outcome::unknown;
  double deviation = 0;         // of `differ`: the largest, relative to the largest element
  Sizes sizes;                  // of `differ`
  std::vector<size_t> passed;   // the pairs that the difference was followed to
  std::vector<size_t> untried;  // pairs just after it that differ too and could not be run; they might undo it
  bool is_cut_short = false;    // differences go on beyond the last pair that was run

  bool is_complete() const { return outcome != Outcome::unknown && untried.empty(); }
};

// By pair: the pairs that read its result, directly or through a mismatch.
using PairReaders = std::vector<std::vector<size_t>>;
PairReaders readers_of_pairs(const Aligned& models);

Trial compare_outputs(const TensorMap& tensors, Experiment& experiment);

// Follows the difference at the first of `pairs` through the rest. It is undone if on every way the numbers come to
// agree, as those of x + 3 and x do at a Softmax.
Trial follow_difference(const TensorMap& tensors, const PairReaders& readers, std::span<const size_t> pairs,
                        Experiment& experiment);

}  // namespace mxviz::diff

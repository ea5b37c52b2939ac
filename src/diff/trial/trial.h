// Runs the neighbourhood of a difference on both sides, with the same random numbers going in.
// Numbers can show that a difference is real, or raise the doubt that it is undone further on. They prove nothing
// equal.
#pragma once

#include <vector>

#include "diff/align/alignment.h"

namespace mxviz::diff {

struct Trial {
  enum class Outcome : uint8_t { unknown, agree, differ };
  Outcome outcome = Outcome::unknown;
  double deviation = 0;        // the largest, relative to the largest element
  std::vector<size_t> inside;  // the pairs that were run
  std::vector<size_t> ahead;   // the pair and the next that follow from it, run or not
};

class Trials {
 public:
  Trials(const Comparer& comparer, const Alignment& alignment);

  Trial run(size_t pair);

 private:
  class Run;

  const Comparer& comparer_;
  const Alignment& alignment_;
  std::vector<std::vector<size_t>> readers_;  // the pairs that read a term of the first form
  std::vector<TermId> makers_;                // by number: a term of the first form that is proven to have it
  double budget_;                             // for all trials, in steps
};

}  // namespace mxviz::diff

// Which terms of two forms stand for each other.
//
// Terms are numbered from the inputs forward: two get one number when they are the same and their operands' numbers
// are. That is the proof. Where it gets stuck, the nearest pair of terms from which the forms agree again is taken to
// be equal, what lies before it is recorded, and the numbering goes on.
#pragma once

#include <vector>

#include "analysis/diff/align/comparer.h"

namespace mxviz::diff {

struct Pair {
  TermId model, other;
  Links links;
  Aspects aspects;
  std::vector<size_t> mismatches;  // in Alignment::mismatches

  bool is_clean() const { return !aspects.any() && mismatches.empty(); }
};

// Linked operands that are not the same tensor.
struct Mismatch {
  Link link;
  std::vector<TermId> terms, other_terms;  // what only one side does on the way there, in data-flow order
  size_t first;                            // the gap of which this one is a further effect; else its own index
};

struct Alignment {
  static constexpr uint32_t kUnnumbered = UINT32_MAX;
  std::vector<Pair> pairs;  // in the data-flow order of the first form
  std::vector<Mismatch> mismatches;
  std::vector<uint32_t> numbers, other_numbers;  // by term
};

// The forms have the same number of outputs.
Alignment align(const Comparer& comparer);
// The proof alone, which stops at differences.
Alignment number_equal_terms(const Comparer& comparer);

}  // namespace mxviz::diff

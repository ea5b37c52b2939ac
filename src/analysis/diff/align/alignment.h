// Which terms of two forms stand for each other.
//
// Terms are numbered from the inputs forward. Two get one number when they are the same and their operands have the
// same numbers. That is the proof.
//
// Where the proof gets stuck, the nearest pair of terms from which the forms agree again is taken to be equal. What
// lies before that pair is recorded as a mismatch, and the numbering goes on:
//   model:  x  Conv  Relu  Pool  Dense
//   other:  x  Conv  Tanh  Pool  Dense
// The Convs are proven equal. The Pools are paired, with a mismatch of Relu and Tanh. The Denses are then equal again.
#pragma once

#include <vector>

#include "analysis/diff/align/comparer.h"

namespace mxviz::diff {

struct Pair {
  TermId model;
  TermId other;
  Links links;
  Aspects aspects;
  std::vector<size_t> mismatches;  // indices into Alignment::mismatches

  bool is_clean() const { return !aspects.any() && mismatches.empty(); }
};

// Linked operands that are not the same tensor.
struct Mismatch {
  Link link;
  // What only that side does on the way there, in data-flow order. If both are empty, only the wiring differs.
  std::vector<TermId> terms;
  std::vector<TermId> other_terms;
  // The earliest mismatch with the same cause, which may be this one. A missing Relu with three readers gives three
  // mismatches, and all have the first as their `first`.
  size_t first;
};

struct Alignment {
  static constexpr uint32_t kUnnumbered = UINT32_MAX;

  std::vector<Pair> pairs;  // in the data-flow order of the first form
  std::vector<Mismatch> mismatches;
  std::vector<uint32_t> numbers;        // by term of the first form
  std::vector<uint32_t> other_numbers;  // by term of the second
};

// The forms have the same number of outputs.
Alignment align(const Comparer& comparer);
// The proof alone, which stops at differences.
Alignment number_equal_terms(const Comparer& comparer);

}  // namespace mxviz::diff

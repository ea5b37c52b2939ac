// Looks past a difference for the place where two forms agree again.
//
// It takes some terms after the difference on each side, and scores every pair of them. Each search is bounded, so the
// whole stays linear however much differs.
#pragma once

#include <optional>
#include <vector>

#include "analysis/diff/align/numbering.h"
#include "analysis/diff/align/similarity.h"

namespace mxviz::diff {

// Two terms without numbers that seem to stand for each other.
struct Meeting {
  TermId model = kNoTerm;
  TermId other = kNoTerm;
  double score = -kInfinity;
};

class MeetingSearch {
 public:
  MeetingSearch(const Numbering& numbering, Similarity& similarity);

  // The meeting's term of the first form is `stuck`, or follows from it.
  std::optional<Meeting> find_after(TermId stuck);

 private:
  // `reach` is the most terms that it takes on each side.
  Meeting best_within(TermId stuck, size_t reach);
  std::vector<TermId> starts_in_other(const std::vector<TermId>& model_terms, size_t reach) const;
  void add_other_readers(const Operand& numbered, size_t most, std::vector<TermId>& starts) const;

  const Numbering& numbering_;
  Similarity& similarity_;
  const NumberedForm& model_;
  const NumberedForm& other_;
  size_t far_failures_left_;  // how many more far searches may find nothing convincing
};

}  // namespace mxviz::diff

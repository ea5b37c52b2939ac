// Looks past a difference for the place where two forms agree again.
#pragma once

#include <map>
#include <optional>
#include <utility>

#include "analysis/diff/align/numbering.h"

namespace mxviz::diff {

class Scout {
 public:
  explicit Scout(const Numbering& numbering);

  // Two open terms that stand for each other, of which the first is `stuck` or follows from it.
  std::optional<std::pair<TermId, TermId>> meeting_after(TermId stuck);
  Links links_of(TermId a, TermId b);  // the likeliest

 private:
  struct Candidate {
    TermId a = kNoTerm, b = kNoTerm;
    double score = -kInfinity;
  };
  Candidate best_within(TermId stuck, size_t reach);
  std::vector<TermId> other_starts(const std::vector<TermId>& window, size_t reach) const;
  bool may_pair(TermId a, TermId b) const;
  double likeness(TermId a, TermId b);
  double likeness_ahead(TermId a, TermId b, int depth);
  double kinship(const Operand& x, const Operand& y);

  const Numbering& numbering_;
  const NumberedForm &model_, &other_;
  size_t far_searches_left_;                                 // that may yet find nothing convincing
  std::map<std::tuple<TermId, TermId, int>, double> known_;  // likeness at depth 0, and ahead
};

}  // namespace mxviz::diff

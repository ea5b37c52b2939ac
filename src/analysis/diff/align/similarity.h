// Scores for how likely two terms stand for each other. They only choose where a difference is reported, and are no
// part of the proof.
#pragma once

#include <map>
#include <tuple>

#include "analysis/diff/align/numbering.h"

namespace mxviz::diff {

// In each function, `a` and `x` belong to the first form, and `b` and `y` to the second.
class Similarity {
 public:
  explicit Similarity(const Numbering& numbering)
      : numbering_(numbering), model_(numbering.model), other_(numbering.other) {}

  bool may_pair(TermId a, TermId b) const;

  // 1 for two terms that are the same apart from their data, 3 if they have weights too, and less if they differ.
  double of_terms(TermId a, TermId b);
  // The best sum along a chain of up to `depth` pairs of readers, in which further pairs count less.
  double of_readers(TermId a, TermId b, int depth);

  Links likeliest_links(TermId a, TermId b);
  // Some linked operands have nothing in common.
  bool are_wired_differently(TermId a, TermId b);

 private:
  double score_terms(TermId a, TermId b) const;
  double of_operands(const Operand& x, const Operand& y);
  Links links_of_concats(const Operands& parts, const Operands& other_parts);

  const Numbering& numbering_;
  const NumberedForm& model_;
  const NumberedForm& other_;
  std::map<std::tuple<TermId, TermId, int>, double> known_;  // by depth: 0 for `of_terms`, more for `of_readers`
};

}  // namespace mxviz::diff

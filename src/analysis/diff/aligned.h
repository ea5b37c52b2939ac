// Two models with their alignment. Causes, trials and the verdict all start from this.
#pragma once

#include <vector>

#include "analysis/diff/align/alignment.h"
#include "analysis/diff/side.h"

namespace mxviz::diff {

inline Both<TermId> term_ids(const Pair& pair) { return {pair.model, pair.other}; }

inline Both<const std::vector<TermId>&> term_ids(const Mismatch& mismatch) {
  return {mismatch.terms, mismatch.other_terms};
}

struct Aligned {
  Sides sides;
  const Comparer& comparer;
  const Alignment& alignment;

  const Form& form(Which side) const { return sides[side].form(); }
  bool have_all_weights() const { return sides.ours.form().absent_weights + sides.theirs.form().absent_weights == 0; }

  Both<const Term&> terms(const Pair& pair) const {
    return {sides.ours.form()[pair.model], sides.theirs.form()[pair.other]};
  }
  Both<const Operand&> operands(const Pair& pair, const Link& link) const {
    const auto [ours, theirs] = terms(pair);
    return {operand_at(ours, link.model), operand_at(theirs, link.other)};
  }
};

}  // namespace mxviz::diff

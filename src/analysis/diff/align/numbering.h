// The proof: gives equal terms of two forms one number, from the inputs forward.
//
// A term is ready once all its operands have numbers. A ready term of the first form is compared with the ready terms
// of the second that read the same numbers. If it gets a number, its readers may become ready in turn.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "analysis/diff/align/numbered_form.h"
#include "base/diag/limits.h"

namespace mxviz::diff {

class Numbering {
 public:
  explicit Numbering(const Comparer& comparer);

  // Numbers all that follows from the numbers so far.
  void prove();
  // The number that either has already, or a new one. Either may be kNoTerm. A term that has a number keeps it.
  void give_same_number(TermId a, TermId b);

  // Two operands that are not data count as the same here: constants are for the Comparer.
  bool same_data(const Operand& x, const Operand& y) const;

  const std::vector<TermId>& other_terms_with(uint32_t number) const { return other_terms_by_number_[number]; }
  // They are ready, but have no number.
  const std::set<TermId>& stuck_other_terms() const { return stuck_other_terms_; }

  const Comparer& comparer;
  NumberedForm model;
  NumberedForm other;
  std::vector<Pair> pairs;

 private:
  using TermsByChecksum = std::multimap<double, TermId>;

  uint32_t number_for(TermId a, TermId b);
  void number_model_term(TermId a, uint32_t number);
  void number_other_term(TermId b, uint32_t number);
  void add_ready_other_term(TermId b);

  void pair_with_equal_terms(TermId a);
  std::optional<Links> links_if_equal(TermId a, TermId b) const;
  bool are_equal(TermId a, TermId b, const Links& links) const;

  limits::Budget comparisons_;
  std::deque<TermId> ready_model_terms_;
  std::unordered_map<size_t, TermsByChecksum> ready_other_terms_;  // by a hash of the operator and what it reads
  std::set<TermId> stuck_other_terms_;
  std::vector<std::vector<TermId>> other_terms_by_number_;
};

}  // namespace mxviz::diff

// The state of an alignment in progress, and the proof.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "analysis/diff/align/alignment.h"
#include "base/diag/limits.h"

namespace mxviz::diff {

struct NumberedForm {
  explicit NumberedForm(const Form& form);

  bool is_open(TermId id) const { return numbers[id] == Alignment::kUnnumbered && !form[id].is_leaf(); }
  bool is_open(const Operand& operand) const { return operand.present() && is_open(operand.term); }

  // The open terms that `operands` need, in data-flow order. The search stops once it has more than `most`.
  std::vector<TermId> open_before(std::span<const Operand> operands, size_t most = SIZE_MAX) const;

  std::span<const TermId> open_readers(TermId id) const;  // from the first that is open on

  const Form& form;
  std::vector<uint32_t> numbers;
  std::vector<uint32_t> waiting;  // operands that have no number yet
  std::vector<std::vector<TermId>> readers;
  std::vector<std::vector<uint32_t>> places;  // beside `readers`: which of its operands each reads the term as

 private:
  mutable std::vector<uint32_t> closed_readers_;  // how many at the front of `readers` are known to have a number
};

class Numbering {
 public:
  explicit Numbering(const Comparer& comparer);

  void prove();  // numbers all that follows from the numbers so far
  // Gives both one number: the one that either has, or a new one. Either may be kNoTerm.
  void unite(TermId a, TermId b);
  bool same_data(const Operand& x, const Operand& y) const;  // constants are not data, and count as the same

  const std::vector<TermId>& others_numbered(uint32_t number) const { return members_[number]; }
  const std::set<TermId>& other_frontier() const { return frontier_; }  // open, with all operands numbered

  const Comparer& comparer;
  NumberedForm model, other;
  std::vector<Pair> pairs;

 private:
  void pair_with_equals(TermId a);
  std::optional<Links> links_if_equal(TermId a, TermId b) const;
  void mark_ready_in_other(TermId b);

  limits::Budget tries_;
  std::deque<TermId> ready_;
  std::unordered_map<size_t, std::multimap<double, TermId>> others_by_key_;  // and then by sketch
  std::vector<std::vector<TermId>> members_;
  std::set<TermId> frontier_;
};

}  // namespace mxviz::diff

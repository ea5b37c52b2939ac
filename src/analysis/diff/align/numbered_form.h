// One form, with the numbers that its terms have got so far. Constants get none: they are compared with their readers.
#pragma once

#include <span>
#include <vector>

#include "analysis/diff/align/alignment.h"

namespace mxviz::diff {

struct Reader {
  TermId term;
  uint32_t place;  // which of its operands does the reading
};

struct NumberedForm {
  explicit NumberedForm(const Form& form);

  bool needs_number(TermId id) const { return numbers[id] == Alignment::kUnnumbered && !form[id].is_leaf(); }
  bool needs_number(const Operand& operand) const { return operand.present() && needs_number(operand.term); }

  // The terms without a number that `operands` are or depend on, in data-flow order.
  // The search stops once it has more than `most`.
  std::vector<TermId> unnumbered_before(std::span<const Operand> operands, size_t most = SIZE_MAX) const;

  // The readers of a term, from the first that needs a number on.
  std::span<const Reader> remaining_readers(TermId id) const;

  const Form& form;
  // By term.
  std::vector<uint32_t> numbers;
  std::vector<uint32_t> unnumbered_operands;  // how many
  std::vector<std::vector<Reader>> readers;

 private:
  // By term: how many of its first readers are known to have a number. With this, 5,000 readers are skipped only once.
  mutable std::vector<uint32_t> readers_done_;
};

}  // namespace mxviz::diff

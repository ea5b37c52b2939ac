#include "analysis/diff/align/numbered_form.h"

#include <algorithm>
#include <unordered_set>

namespace mxviz::diff {

NumberedForm::NumberedForm(const Form& form)
    : form(form),
      numbers(form.terms.size(), Alignment::kUnnumbered),
      unnumbered_operands(form.terms.size()),
      readers(form.terms.size()),
      readers_done_(form.terms.size()) {
  for (TermId id = 0; id < form.terms.size(); ++id) {
    const Operands& operands = form[id].operands;
    for (uint32_t place = 0; place < operands.size(); ++place) {
      if (!form.is_data(operands[place])) continue;
      ++unnumbered_operands[id];
      readers[operands[place].term].push_back({id, place});
    }
  }
}

std::vector<TermId> NumberedForm::unnumbered_before(std::span<const Operand> operands, size_t most) const {
  std::vector<TermId> found;
  std::unordered_set<TermId> seen;
  const auto add_unnumbered = [&](std::span<const Operand> candidates) {
    for (const Operand& operand : candidates) {
      if (found.size() > most || !needs_number(operand)) continue;
      const bool is_new = seen.insert(operand.term).second;
      if (is_new) found.push_back(operand.term);
    }
  };

  add_unnumbered(operands);
  for (size_t next = 0; next < found.size() && found.size() <= most; ++next) {
    const TermId id = found[next];
    if (unnumbered_operands[id] > 0) add_unnumbered(form[id].operands);
  }
  std::ranges::sort(found);
  return found;
}

std::span<const Reader> NumberedForm::remaining_readers(TermId id) const {
  const std::span<const Reader> all = readers[id];
  uint32_t& done = readers_done_[id];
  while (done < all.size() && !needs_number(all[done].term)) ++done;
  return all.subspan(done);
}

}  // namespace mxviz::diff

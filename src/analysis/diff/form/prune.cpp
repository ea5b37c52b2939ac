#include "analysis/diff/form/prune.h"

#include <utility>

namespace mxviz::diff {
namespace {

void renumber(Operands& operands, const std::vector<TermId>& new_ids) {
  for (Operand& operand : operands) {
    if (operand.present()) operand.term = new_ids[operand.term];
  }
}

}  // namespace

std::vector<uint32_t> count_readers(const Form& form) {
  std::vector<uint32_t> readers(form.terms.size());
  for (size_t count = form.terms.size(); count > 0; --count) {
    const size_t id = count - 1;
    const Term& term = form.terms[id];
    if (term.op == kOutput || term.op == kInput) ++readers[id];
    if (readers[id] == 0) continue;

    for (const Operand& operand : term.operands) {
      if (operand.present()) ++readers[operand.term];
    }
  }
  return readers;
}

void drop_unread_terms(Form& form) {
  const std::vector<uint32_t> readers = count_readers(form);
  std::vector<TermId> new_ids(form.terms.size(), kNoTerm);
  std::vector<Term> kept;
  for (size_t id = 0; id < form.terms.size(); ++id) {
    if (readers[id] == 0) continue;
    new_ids[id] = static_cast<TermId>(kept.size());
    kept.push_back(std::move(form.terms[id]));
    renumber(kept.back().operands, new_ids);
  }

  form.terms = std::move(kept);
  renumber(form.tensors, new_ids);
  for (TermId& output : form.outputs) output = new_ids[output];
}

}  // namespace mxviz::diff

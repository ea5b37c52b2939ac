#include "diff/align/numbering.h"

#include <algorithm>
#include <unordered_set>

#include "diff/form/builder.h"

namespace mxviz::diff {
namespace {

// Many readers of one tensor that differ only in their numbers share a key, and each is tried with each.
constexpr size_t kSpareTries = 1'000'000, kTriesPerTerm = 16;

// Terms that are equal have one key. The order of operands does not count, and nor do constants.
size_t key_of(const NumberedForm& side, TermId id) {
  size_t operands = 0;
  for (const Operand& operand : side.form[id].operands) {
    if (side.form.is_data(operand)) operands += mixed(side.numbers[operand.term], operand.index);
  }
  return mixed(outline_hash(side.form[id]), operands);
}

}  // namespace

NumberedForm::NumberedForm(const Form& form)
    : form(form),
      numbers(form.terms.size(), Alignment::kUnnumbered),
      waiting(form.terms.size()),
      readers(form.terms.size()) {
  for (TermId id = 0; id < form.terms.size(); ++id) {
    for (const Operand& operand : form[id].operands) {
      if (!form.is_data(operand)) continue;
      ++waiting[id];
      readers[operand.term].push_back(id);
    }
  }
}

std::vector<TermId> NumberedForm::open_before(std::span<const Operand> operands, size_t most) const {
  std::vector<TermId> found;
  std::unordered_set<TermId> seen;
  const auto take = [&](std::span<const Operand> more) {
    for (const Operand& operand : more) {
      if (found.size() <= most && is_open(operand) && seen.insert(operand.term).second) found.push_back(operand.term);
    }
  };
  take(operands);
  for (size_t next = 0; next < found.size() && found.size() <= most; ++next) take(form[found[next]].operands);
  std::ranges::sort(found);
  return found;
}

Numbering::Numbering(const Comparer& comparer)
    : comparer(comparer),
      model(comparer.model),
      other(comparer.other),
      tries_(kSpareTries + kTriesPerTerm * comparer.model.terms.size(), "comparisons of operators that look alike") {
  for (TermId id = 0; id < model.waiting.size(); ++id) {
    if (model.is_open(id) && model.waiting[id] == 0) ready_.push_back(id);
  }
  for (TermId id = 0; id < other.waiting.size(); ++id) {
    if (other.is_open(id) && other.waiting[id] == 0) mark_ready_in_other(id);
  }
}

void Numbering::mark_ready_in_other(TermId b) {
  others_by_key_[key_of(other, b)].push_back(b);
  if (other.is_open(b)) frontier_.insert(b);
}

void Numbering::unite(TermId a, TermId b) {
  uint32_t number = Alignment::kUnnumbered;
  if (b != kNoTerm) number = other.numbers[b];
  if (a != kNoTerm && !model.is_open(a)) number = model.numbers[a];
  if (number == Alignment::kUnnumbered) {
    number = static_cast<uint32_t>(members_.size());
    members_.emplace_back();
  }
  if (b != kNoTerm && other.is_open(b)) {
    other.numbers[b] = number;
    members_[number].push_back(b);
    frontier_.erase(b);
    for (const TermId reader : other.readers[b]) {
      if (--other.waiting[reader] == 0) mark_ready_in_other(reader);
    }
  }
  if (a != kNoTerm && model.is_open(a)) {
    model.numbers[a] = number;
    for (const TermId reader : model.readers[a]) {
      if (--model.waiting[reader] == 0) ready_.push_back(reader);
    }
  }
}

bool Numbering::same_data(const Operand& x, const Operand& y) const {
  if (!model.form.is_data(x) || !other.form.is_data(y)) return model.form.is_data(x) == other.form.is_data(y);
  return !model.is_open(x) && model.numbers[x.term] == other.numbers[y.term] && x.index == y.index;
}

void Numbering::pair_with_equals(TermId a) {
  const auto found = others_by_key_.find(key_of(model, a));
  if (found == others_by_key_.end()) return;
  tries_.spend(found->second.size());
  const Term& term = model.form[a];
  for (const TermId b : std::vector(found->second)) {
    const Term& candidate = other.form[b];
    // Each draw of random numbers is a tensor of its own.
    if (!other.is_open(b) && (!model.is_open(a) || term.is_random())) continue;
    std::vector<Links> orders = {in_order(term, candidate)};
    if (term.is_commutative() && candidate.is_commutative()) orders.push_back(crossed());
    const auto links = std::ranges::find_if(orders, [&](const Links& order) {
      const auto wired_alike = [&](const Link& link) {
        return same_data(operand_at(term, link.model), operand_at(candidate, link.other));
      };
      return std::ranges::all_of(order, wired_alike) && comparer.same(a, b, order);
    });
    if (links == orders.end()) continue;
    pairs.push_back({.model = a, .other = b, .links = *links});
    unite(a, b);
    if (term.is_random()) return;
  }
}

void Numbering::prove() {
  for (; !ready_.empty(); ready_.pop_front()) {
    if (model.is_open(ready_.front())) pair_with_equals(ready_.front());
  }
}

}  // namespace mxviz::diff

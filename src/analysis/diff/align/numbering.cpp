#include "analysis/diff/align/numbering.h"

#include <algorithm>
#include <utility>

#include "analysis/diff/align/checksum.h"
#include "analysis/diff/form/identity.h"

namespace mxviz::diff {
namespace {

// Terms that have the same hash and the same checksum are compared each with each, so that work needs a bound.
size_t most_comparisons(const Form& form) {
  constexpr size_t kSpare = 1'000'000;
  constexpr size_t kPerTerm = 16;
  return kSpare + kPerTerm * form.terms.size();
}

// Of a term that is ready. Equal terms have the same. Constants do not count, and nor does the order of the operands.
size_t hash_of_ready_term(const NumberedForm& side, TermId id) {
  const Term& term = side.form[id];
  size_t operands_hash = 0;
  for (const Operand& operand : term.operands) {
    if (side.form.is_data(operand)) operands_hash += mix_hash(side.numbers[operand.term], operand.index);
  }
  return mix_hash(outline_hash(term), operands_hash);
}

}  // namespace

Numbering::Numbering(const Comparer& comparer)
    : comparer(comparer),
      model(comparer.model),
      other(comparer.other),
      comparisons_(most_comparisons(comparer.model), "comparisons of operators that look alike") {
  for (TermId a = 0; a < model.form.terms.size(); ++a) {
    if (model.needs_number(a) && model.unnumbered_operands[a] == 0) ready_model_terms_.push_back(a);
  }
  for (TermId b = 0; b < other.form.terms.size(); ++b) {
    if (other.needs_number(b) && other.unnumbered_operands[b] == 0) add_ready_other_term(b);
  }
}

void Numbering::prove() {
  while (!ready_model_terms_.empty()) {
    const TermId a = ready_model_terms_.front();
    ready_model_terms_.pop_front();
    if (model.needs_number(a)) pair_with_equal_terms(a);
  }
}

// There may be several: the second form can compute one tensor twice.
void Numbering::pair_with_equal_terms(TermId a) {
  const auto found = ready_other_terms_.find(hash_of_ready_term(model, a));
  if (found == ready_other_terms_.end()) return;

  const Term& term = model.form[a];
  const Checksum checksum = checksum_of(comparer, model.form, term);
  TermsByChecksum& candidates = found->second;
  auto next = candidates.lower_bound(checksum.sum - checksum.margin);
  while (next != candidates.end() && next->first <= checksum.sum + checksum.margin) {
    comparisons_.spend();
    const auto candidate = next;
    ++next;

    const TermId b = candidate->second;
    const bool had_partner = !model.needs_number(a);
    if (had_partner && !other.needs_number(b)) continue;

    std::optional<Links> links = links_if_equal(a, b);
    if (!links) continue;
    pairs.push_back({.model = a, .other = b, .links = std::move(*links)});
    give_same_number(a, b);

    // Each draw of random numbers is a tensor of its own, so it has one partner only.
    if (term.is_random()) {
      candidates.erase(candidate);
      return;
    }
    // The first partner stays a candidate, and stands for all that have its number.
    if (had_partner) candidates.erase(candidate);
  }
}

std::optional<Links> Numbering::links_if_equal(TermId a, TermId b) const {
  const Term& first = model.form[a];
  const Term& second = other.form[b];

  Links links = in_order(first, second);
  if (are_equal(a, b, links)) return links;

  const bool may_be_swapped = first.is_commutative() && second.is_commutative();
  if (may_be_swapped && are_equal(a, b, crossed())) return crossed();
  return std::nullopt;
}

bool Numbering::are_equal(TermId a, TermId b, const Links& links) const {
  const auto joins_same_data = [&](const Link& link) {
    return same_data(operand_at(model.form[a], link.model), operand_at(other.form[b], link.other));
  };
  return std::ranges::all_of(links, joins_same_data) && comparer.same(a, b, links);
}

bool Numbering::same_data(const Operand& x, const Operand& y) const {
  const bool x_is_data = model.form.is_data(x);
  const bool y_is_data = other.form.is_data(y);
  if (!x_is_data || !y_is_data) return x_is_data == y_is_data;

  if (model.needs_number(x)) return false;
  return model.numbers[x.term] == other.numbers[y.term] && x.index == y.index;
}

void Numbering::give_same_number(TermId a, TermId b) {
  const uint32_t number = number_for(a, b);
  if (b != kNoTerm && other.needs_number(b)) number_other_term(b, number);
  if (a != kNoTerm && model.needs_number(a)) number_model_term(a, number);
}

uint32_t Numbering::number_for(TermId a, TermId b) {
  uint32_t number = Alignment::kUnnumbered;
  if (b != kNoTerm) number = other.numbers[b];
  if (a != kNoTerm && !model.needs_number(a)) number = model.numbers[a];
  if (number != Alignment::kUnnumbered) return number;

  other_terms_by_number_.emplace_back();
  return static_cast<uint32_t>(other_terms_by_number_.size() - 1);
}

void Numbering::number_model_term(TermId a, uint32_t number) {
  model.numbers[a] = number;
  for (const Reader& reader : model.readers[a]) {
    --model.unnumbered_operands[reader.term];
    if (model.unnumbered_operands[reader.term] == 0) ready_model_terms_.push_back(reader.term);
  }
}

void Numbering::number_other_term(TermId b, uint32_t number) {
  other.numbers[b] = number;
  other_terms_by_number_[number].push_back(b);
  stuck_other_terms_.erase(b);
  for (const Reader& reader : other.readers[b]) {
    --other.unnumbered_operands[reader.term];
    if (other.unnumbered_operands[reader.term] == 0) add_ready_other_term(reader.term);
  }
}

void Numbering::add_ready_other_term(TermId b) {
  const Checksum checksum = checksum_of(comparer, other.form, other.form[b]);
  ready_other_terms_[hash_of_ready_term(other, b)].emplace(checksum.sum, b);
  if (other.needs_number(b)) stuck_other_terms_.insert(b);
}

}  // namespace mxviz::diff

#include "analysis/diff/align/numbering.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "analysis/diff/align/weights.h"
#include "analysis/diff/form/builder.h"

namespace mxviz::diff {
namespace {

// Readers of one tensor that neither key nor sketch tells apart are tried each with each.
constexpr size_t kSpareTries = 1'000'000, kTriesPerTerm = 16;

// Terms that are equal have one key. The order of operands does not count, and nor do constants.
size_t key_of(const NumberedForm& side, TermId id) {
  size_t operands = 0;
  for (const Operand& operand : side.form[id].operands) {
    if (side.form.is_data(operand)) operands += mixed(side.numbers[operand.term], operand.index);
  }
  return mixed(outline_hash(side.form[id]), operands);
}

// The sum of a few of a term's numbers. Terms that are equal have nearly the same, so that of 5,000 convolutions which
// read one tensor, each is compared with one or two.
struct Sketch {
  double sum = 0;
  double slack = 0;  // how far that of an equal term may be

  void add(double number, double tolerance, double bulk = 0) {
    if (!std::isfinite(number)) return;
    sum += number;
    slack += 2 * tolerance * std::max(std::abs(number), bulk);
  }
};

Sketch sketch_of_recipes(const Form& form, const Term& term) {
  constexpr double kRange = 1 << 30;
  Sketch sketch;
  for (const Operand& operand : term.operands) {
    if (!operand.present()) continue;
    const Recipe recipe = std::min(form[operand].recipe, transposed(form[operand].recipe));
    sketch.add(std::fmod(static_cast<double>(static_cast<uint64_t>(recipe) >> 32), kRange), 0);
  }
  return sketch;
}

Sketch sketch_of(const Comparer& comparer, const Form& form, const Term& term) {
  constexpr size_t kSampled = 4;
  const bool first_lacks = comparer.model.absent_weights > 0;
  const bool second_lacks = comparer.other.absent_weights > 0;
  if (first_lacks || second_lacks) return first_lacks && second_lacks ? sketch_of_recipes(form, term) : Sketch();
  Sketch sketch;
  // The other side may have fewer digits.
  const double tolerance = tolerance_of(comparer.has_halves ? DType::bfloat16 : DType::float32);
  for (const Attribute& attribute : term.attributes) {
    if (const auto* number = std::get_if<double>(&attribute.value)) sketch.add(*number, tolerance);
  }
  if (!term.is_layer()) sketch.add(term.affine.scale.at(0), tolerance);
  sketch.add(term.affine.shift.at(0), tolerance, term.affine.bulk.at(0));
  for (const Operand& operand : term.operands) {
    if (!operand.present() || !form[operand].value) continue;
    const bool is_kernel = term.is_layer() && &operand == &term.operands[1];
    const Weights weights = is_kernel ? Weights::of_layer(form, term, true) : Weights::of_operand(form, term, operand);
    for (size_t i = 0; i < std::min(weights.size(), kSampled); ++i) {
      sketch.add(weights[i * (weights.size() / kSampled)], tolerance);
    }
  }
  return sketch;
}

}  // namespace

NumberedForm::NumberedForm(const Form& form)
    : form(form),
      numbers(form.terms.size(), Alignment::kUnnumbered),
      waiting(form.terms.size()),
      readers(form.terms.size()),
      places(form.terms.size()),
      closed_readers_(form.terms.size()) {
  for (TermId id = 0; id < form.terms.size(); ++id) {
    for (const Operand& operand : form[id].operands) {
      if (!form.is_data(operand)) continue;
      ++waiting[id];
      readers[operand.term].push_back(id);
      places[operand.term].push_back(static_cast<uint32_t>(&operand - form[id].operands.data()));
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
  for (size_t next = 0; next < found.size() && found.size() <= most; ++next) {
    if (waiting[found[next]] > 0) take(form[found[next]].operands);
  }
  std::ranges::sort(found);
  return found;
}

std::span<const TermId> NumberedForm::open_readers(TermId id) const {
  uint32_t& closed = closed_readers_[id];
  while (closed < readers[id].size() && !is_open(readers[id][closed])) ++closed;
  return std::span(readers[id]).subspan(closed);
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
  others_by_key_[key_of(other, b)].emplace(sketch_of(comparer, other.form, other.form[b]).sum, b);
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

std::optional<Links> Numbering::links_if_equal(TermId a, TermId b) const {
  const Term& term = model.form[a];
  const Term& candidate = other.form[b];
  const auto wired_alike = [&](const Link& link) {
    return same_data(operand_at(term, link.model), operand_at(candidate, link.other));
  };
  const auto fits = [&](const Links& links) {
    return std::ranges::all_of(links, wired_alike) && comparer.same(a, b, links);
  };
  if (Links links = in_order(term, candidate); fits(links)) return links;
  if (term.is_commutative() && candidate.is_commutative() && fits(crossed())) return crossed();
  return std::nullopt;
}

void Numbering::pair_with_equals(TermId a) {
  const auto found = others_by_key_.find(key_of(model, a));
  if (found == others_by_key_.end()) return;
  const Term& term = model.form[a];
  const Sketch sketch = sketch_of(comparer, model.form, term);
  std::multimap<double, TermId>& candidates = found->second;
  auto next = candidates.lower_bound(sketch.sum - sketch.slack);
  while (next != candidates.end() && next->first <= sketch.sum + sketch.slack) {
    tries_.spend();
    const auto candidate = next++;
    const TermId b = candidate->second;
    const bool has_partner = !model.is_open(a);
    if (!other.is_open(b) && has_partner) continue;
    std::optional<Links> links = links_if_equal(a, b);
    if (!links) continue;
    pairs.push_back({.model = a, .other = b, .links = std::move(*links)});
    unite(a, b);
    // One term stands for all that have its number. Each draw of random numbers is a tensor of its own.
    if (has_partner || term.is_random()) candidates.erase(candidate);
    if (term.is_random()) return;
  }
}

void Numbering::prove() {
  for (; !ready_.empty(); ready_.pop_front()) {
    if (model.is_open(ready_.front())) pair_with_equals(ready_.front());
  }
}

}  // namespace mxviz::diff

#include "analysis/diff/align/meeting.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace mxviz::diff {
namespace {

constexpr int kReaderDepth = 4;

size_t most_far_failures(const Form& form) {
  constexpr size_t kSpare = 3;
  constexpr size_t kTermsPerFailure = 2000;
  return kSpare + form.terms.size() / kTermsPerFailure;
}

// Up to `reach` terms without numbers: the starts, then their readers, and so on.
std::vector<TermId> unnumbered_after(const NumberedForm& side, std::span<const TermId> starts, size_t reach) {
  std::vector<TermId> found;
  std::unordered_set<TermId> seen;
  const auto add_if_unnumbered = [&](TermId id) {
    if (found.size() >= reach || !side.needs_number(id)) return;
    const bool is_new = seen.insert(id).second;
    if (is_new) found.push_back(id);
  };

  for (const TermId id : starts.first(std::min(starts.size(), reach))) add_if_unnumbered(id);
  for (size_t next = 0; next < found.size() && found.size() < reach; ++next) {
    const std::span<const Reader> readers = side.readers[found[next]];
    for (const Reader& reader : readers.first(std::min(readers.size(), reach))) add_if_unnumbered(reader.term);
  }
  return found;
}

// A term that may be one half of a meeting.
struct Candidate {
  TermId term;
  size_t skipped;  // how many terms without numbers lie before it
};

// Leaves out the terms that skip more than `reach`.
std::vector<Candidate> candidates_among(const NumberedForm& side, const std::vector<TermId>& terms, size_t reach) {
  std::vector<Candidate> candidates;
  for (const TermId id : terms) {
    const size_t operands = side.unnumbered_operands[id];
    if (operands > reach) continue;

    const size_t skipped = operands == 0 ? 0 : side.unnumbered_before(side.form[id].operands, reach).size();
    if (skipped <= reach) candidates.push_back({id, skipped});
  }
  return candidates;
}

// About 0.25 for each of the first few terms, and then less. Otherwise no long region could ever be passed.
double cost_of_skipping(size_t terms) {
  constexpr double kCostOfFirst = 0.25;
  return kCostOfFirst * kReaderDepth * std::log1p(static_cast<double>(terms) / kReaderDepth);
}

}  // namespace

MeetingSearch::MeetingSearch(const Numbering& numbering, Similarity& similarity)
    : numbering_(numbering),
      similarity_(similarity),
      model_(numbering.model),
      other_(numbering.other),
      far_failures_left_(most_far_failures(model_.form)) {}

std::optional<Meeting> MeetingSearch::find_after(TermId stuck) {
  constexpr size_t kNearReach = 24;
  constexpr size_t kFarReach = 256;
  constexpr double kConvincing = 1.5;

  Meeting best = best_within(stuck, kNearReach);
  if (best.score < kConvincing && far_failures_left_ > 0) {
    best = best_within(stuck, kFarReach);
    if (best.score < kConvincing) --far_failures_left_;
  }
  if (best.score <= 0) return std::nullopt;
  return best;
}

Meeting MeetingSearch::best_within(TermId stuck, size_t reach) {
  constexpr double kCostOfRewiring = 0.7;
  const std::vector<TermId> model_terms = unnumbered_after(model_, {&stuck, 1}, reach);
  const std::vector<TermId> other_terms = unnumbered_after(other_, starts_in_other(model_terms, reach), reach);
  const std::vector<Candidate> other_candidates = candidates_among(other_, other_terms, reach);

  Meeting best;
  for (const auto& [a, skipped] : candidates_among(model_, model_terms, reach)) {
    for (const auto& [b, other_skipped] : other_candidates) {
      if (!similarity_.may_pair(a, b)) continue;

      const double evidence = similarity_.of_terms(a, b) + similarity_.of_readers(a, b, kReaderDepth);
      double score = evidence - cost_of_skipping(skipped + other_skipped);
      if (score <= best.score) continue;  // the wiring can only lower it

      if (similarity_.are_wired_differently(a, b)) score -= kCostOfRewiring;
      if (score > best.score) best = {a, b, score};
    }
  }
  return best;
}

// First the terms that read the same tensors as `model_terms` do. Then others at which the proof is stuck.
std::vector<TermId> MeetingSearch::starts_in_other(const std::vector<TermId>& model_terms, size_t reach) const {
  const size_t most_readers = reach / 2;
  std::vector<TermId> starts;
  for (const TermId a : model_terms) {
    for (const Operand& operand : model_.form[a].operands) {
      const bool has_number = model_.form.is_data(operand) && !model_.needs_number(operand);
      if (has_number) add_other_readers(operand, most_readers, starts);
    }
  }

  const size_t most_starts = starts.size() + reach / 4;
  for (const TermId b : numbering_.stuck_other_terms()) {
    if (starts.size() >= most_starts) break;
    starts.push_back(b);
  }
  return starts;
}

// Adds the terms without numbers that read the second form's equal of an operand, until there are `most` starts.
void MeetingSearch::add_other_readers(const Operand& numbered, size_t most, std::vector<TermId>& starts) const {
  if (starts.size() >= most) return;

  for (const TermId equal : numbering_.other_terms_with(model_.numbers[numbered.term])) {
    for (const Reader& reader : other_.remaining_readers(equal)) {
      if (starts.size() >= most) return;
      if (other_.needs_number(reader.term)) starts.push_back(reader.term);
    }
  }
}

}  // namespace mxviz::diff

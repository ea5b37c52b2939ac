#include "analysis/diff/align/scout.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace mxviz::diff {
namespace {

// Every search is bounded, so that the whole stays linear however much differs.
constexpr size_t kNearReach = 24, kFarReach = 256, kMostReaders = 6;
constexpr size_t kSpareFarSearches = 3, kTermsPerFarSearch = 2000;
constexpr int kDepthAhead = 4;

// Evidence that two terms stand for each other. Equal weights are rarely chance.
constexpr double kSameWeights = 2, kSameTerm = 1, kSameButNumbers = 0.7, kSameOperator = 0.3, kSameOutput = 2;
constexpr double kSameInput = 0.1;  // a Tanh and a Relu of one tensor
constexpr double kFading = 0.8, kConvincing = 1.5;
// What speaks against it: each term that is passed over, and each operand that is wired differently.
constexpr double kSkipped = 0.25, kRewired = 0.7;

// Open terms, nearest first.
std::vector<TermId> window_from(const NumberedForm& side, const std::vector<TermId>& starts, size_t reach) {
  std::vector<TermId> window;
  std::unordered_set<TermId> seen;
  const auto take = [&](const std::vector<TermId>& terms) {
    for (size_t i = 0; i < std::min(terms.size(), reach) && window.size() < reach; ++i) {
      if (side.is_open(terms[i]) && seen.insert(terms[i]).second) window.push_back(terms[i]);
    }
  };
  take(starts);
  for (size_t next = 0; next < window.size() && window.size() < reach; ++next) take(side.readers[window[next]]);
  return window;
}

bool has_weights(const Form& form, const Term& term) {
  const auto is_weight = [&](const Operand& x) { return x.present() && form[x].value && form[x].value->size() > 3; };
  return std::ranges::any_of(term.operands, is_weight) || term.affine.scale.size() > 1 || term.affine.shift.size() > 1;
}

// How many open terms the term needs, or some number above `most`.
size_t skips_before(const NumberedForm& side, TermId id, size_t most) {
  if (side.waiting[id] == 0 || side.waiting[id] > most) return side.waiting[id];
  return side.open_before(side.form[id].operands, most).size();
}

}  // namespace

Scout::Scout(const Numbering& numbering)
    : numbering_(numbering),
      model_(numbering.model),
      other_(numbering.other),
      far_searches_left_(kSpareFarSearches + model_.form.terms.size() / kTermsPerFarSearch) {}

bool Scout::may_pair(TermId a, TermId b) const {
  return label_of(model_.form[a]) == label_of(other_.form[b]) && model_.form[a].position == other_.form[b].position;
}

double Scout::likeness(TermId a, TermId b) {
  const auto [known, is_new] = known_.try_emplace({a, b, 0});
  if (!is_new) return known->second;
  const Term &first = model_.form[a], &second = other_.form[b];
  if (first.op == kOutput) return known->second = kSameOutput;
  Aspects aspects = numbering_.comparer.differences(a, b, in_order(first, second));
  if (aspects.any() && first.is_commutative() && numbering_.comparer.same(a, b, crossed())) aspects = {};
  const bool same_weights = !aspects.op && !aspects.constants && (first.is_layer() || !aspects.affine) &&
                            has_weights(model_.form, first) && has_weights(other_.form, second);
  const bool same_outline = !aspects.op && !aspects.attributes && !aspects.sizes && !aspects.views;
  const double outline = !aspects.any() ? kSameTerm : same_outline ? kSameButNumbers : kSameOperator;
  return known->second = outline + (same_weights ? kSameWeights : 0);
}

double Scout::likeness_ahead(TermId a, TermId b, int depth) {
  if (depth == 0) return 0;
  const auto [known, is_new] = known_.try_emplace({a, b, depth});
  if (!is_new) return known->second;
  for (size_t i = 0; i < std::min(model_.readers[a].size(), kMostReaders); ++i) {
    for (size_t j = 0; j < std::min(other_.readers[b].size(), kMostReaders); ++j) {
      const TermId r = model_.readers[a][i];
      const TermId s = other_.readers[b][j];
      const bool is_same_place = model_.form[r].is_commutative() || model_.places[a][i] == other_.places[b][j];
      if (!is_same_place || !may_pair(r, s)) continue;
      known->second = std::max(known->second, kFading * (likeness(r, s) + likeness_ahead(r, s, depth - 1)));
    }
  }
  return known->second;
}

double Scout::kinship(const Operand& x, const Operand& y) {
  constexpr double kCertain = 10;
  if (numbering_.same_data(x, y)) return kCertain;
  if (!model_.is_open(x) || !other_.is_open(y)) return 0;
  if (may_pair(x.term, y.term)) return likeness(x.term, y.term);
  const Operand& before = operand_at(model_.form[x], 0);
  const bool is_replaced = model_.form.is_data(before) && numbering_.same_data(before, operand_at(other_.form[y], 0));
  return is_replaced ? kSameInput : 0;
}

Links Scout::links_of(TermId a, TermId b) {
  const Term &first = model_.form[a], &second = other_.form[b];
  const auto kin = [&](size_t i, size_t j) { return kinship(first.operands[i], second.operands[j]); };
  if (first.is_commutative() && second.is_commutative() && kin(0, 1) + kin(1, 0) > kin(0, 0) + kin(1, 1))
    return crossed();
  if (first.op != "Concat" || first.operands.size() == second.operands.size()) return in_order(first, second);

  // The longer list has parts that the shorter lacks.
  Links links;
  for (size_t i = 0, j = 0; i < first.operands.size() || j < second.operands.size();) {
    const size_t left = first.operands.size() - i, right = second.operands.size() - j;
    if (left == right || (left > 0 && right > 0 && kin(i, j) >= kSameTerm)) {
      links.push_back({i++, j++});
    } else {
      links.push_back(left > right ? Link{i++, Link::kNone} : Link{Link::kNone, j++});
    }
  }
  return links;
}

// The other form's readers of what the window reads, and then whatever else is stuck there.
std::vector<TermId> Scout::other_starts(const std::vector<TermId>& window, size_t reach) const {
  std::vector<TermId> starts;
  const auto take = [&](const auto& terms, size_t most) {
    for (auto it = terms.begin(); it != terms.end() && starts.size() < most; ++it) {
      if (other_.is_open(*it)) starts.push_back(*it);
    }
  };
  for (const TermId a : window) {
    for (const Operand& operand : model_.form[a].operands) {
      if (!model_.form.is_data(operand) || model_.is_open(operand) || starts.size() >= reach / 2) continue;
      for (const TermId b : numbering_.others_numbered(model_.numbers[operand.term]))
        take(other_.open_readers(b), reach / 2);
    }
  }
  take(numbering_.other_frontier(), starts.size() + reach / 4);
  return starts;
}

Scout::Candidate Scout::best_within(TermId stuck, size_t reach) {
  const std::vector<TermId> window = window_from(model_, {stuck}, reach);
  const std::vector<TermId> other_window = window_from(other_, other_starts(window, reach), reach);
  std::vector<size_t> other_skips;
  other_skips.reserve(other_window.size());
  for (const TermId b : other_window) other_skips.push_back(skips_before(other_, b, reach));

  Candidate best;
  for (const TermId a : window) {
    const size_t skips = skips_before(model_, a, reach);
    for (size_t j = 0; j < other_window.size() && skips <= reach; ++j) {
      const TermId b = other_window[j];
      if (other_skips[j] > reach || !may_pair(a, b)) continue;
      // A long region costs less for each term, or none could ever be bridged.
      double score = likeness(a, b) + likeness_ahead(a, b, kDepthAhead) -
                     kSkipped * kDepthAhead * std::log1p(static_cast<double>(skips + other_skips[j]) / kDepthAhead);
      if (score <= best.score) continue;
      for (const Link& link : links_of(a, b)) {
        if (kinship(operand_at(model_.form[a], link.model), operand_at(other_.form[b], link.other)) > 0) continue;
        score -= kRewired;
        break;
      }
      if (score > best.score) best = {a, b, score};
    }
  }
  return best;
}

std::optional<std::pair<TermId, TermId>> Scout::meeting_after(TermId stuck) {
  Candidate best = best_within(stuck, kNearReach);
  if (best.score < kConvincing && far_searches_left_ > 0) {
    const Candidate far = best_within(stuck, kFarReach);
    if (far.score < kConvincing) --far_searches_left_;
    best = far;
  }
  if (best.score <= 0) return std::nullopt;
  return std::pair(best.a, best.b);
}

}  // namespace mxviz::diff

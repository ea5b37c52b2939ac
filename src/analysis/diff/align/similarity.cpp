#include "analysis/diff/align/similarity.h"

#include <algorithm>

namespace mxviz::diff {
namespace {

constexpr double kSameData = 10;
constexpr double kSameOutput = 2;
constexpr double kSameWeights = 2;  // on top of the others, since equal weights are rarely chance
constexpr double kSameTerm = 1;
constexpr double kSameButNumbers = 0.7;  // x + 1 and x + 2
constexpr double kSameOperator = 0.3;    // two Convs with other strides
constexpr double kSameInput = 0.1;       // Tanh(x) and Relu(x)

// More numbers than a setting would have.
bool has_weights(const Form& form, const Term& term) {
  constexpr size_t kLargestSetting = 3;
  if (term.affine.scale.size() > 1 || term.affine.shift.size() > 1) return true;

  const auto is_large_constant = [&](const Operand& x) {
    return x.present() && form[x].value && form[x].value->size() > kLargestSetting;
  };
  return std::ranges::any_of(term.operands, is_large_constant);
}

double score_without_weights(const Aspects& differences) {
  if (!differences.any()) return kSameTerm;

  const bool settings_differ = differences.op || differences.attributes || differences.sizes || differences.views;
  return settings_differ ? kSameOperator : kSameButNumbers;
}

std::span<const Reader> first_readers(const NumberedForm& side, TermId id) {
  constexpr size_t kMostReaders = 6;
  const std::span<const Reader> all = side.readers[id];
  return all.first(std::min(all.size(), kMostReaders));
}

}  // namespace

bool Similarity::may_pair(TermId a, TermId b) const {
  const Term& first = model_.form[a];
  const Term& second = other_.form[b];
  return label_of(first) == label_of(second) && first.position == second.position;
}

double Similarity::of_terms(TermId a, TermId b) {
  const auto [entry, is_new] = known_.try_emplace({a, b, 0});
  if (is_new) entry->second = score_terms(a, b);
  return entry->second;
}

double Similarity::score_terms(TermId a, TermId b) const {
  const Term& first = model_.form[a];
  const Term& second = other_.form[b];
  if (first.op == kOutput) return kSameOutput;

  const Comparer& comparer = numbering_.comparer;
  Aspects differences = comparer.differences(a, b, in_order(first, second));
  const bool is_only_swapped = differences.any() && first.is_commutative() && comparer.same(a, b, crossed());
  if (is_only_swapped) differences = {};

  // A layer is known by its weights, whatever its bias.
  const bool numbers_differ = differences.op || differences.constants || (differences.affine && !first.is_layer());
  const bool same_weights = !numbers_differ && has_weights(model_.form, first) && has_weights(other_.form, second);
  return score_without_weights(differences) + (same_weights ? kSameWeights : 0);
}

double Similarity::of_readers(TermId a, TermId b, int depth) {
  constexpr double kFading = 0.8;
  if (depth == 0) return 0;

  const auto [entry, is_new] = known_.try_emplace({a, b, depth});
  double& best = entry->second;
  if (!is_new) return best;

  for (const Reader& ours : first_readers(model_, a)) {
    for (const Reader& theirs : first_readers(other_, b)) {
      const bool read_in_same_place = ours.place == theirs.place || model_.form[ours.term].is_commutative();
      if (!read_in_same_place || !may_pair(ours.term, theirs.term)) continue;

      const double chain = of_terms(ours.term, theirs.term) + of_readers(ours.term, theirs.term, depth - 1);
      best = std::max(best, kFading * chain);
    }
  }
  return best;
}

// 0 if they have nothing in common.
double Similarity::of_operands(const Operand& x, const Operand& y) {
  if (numbering_.same_data(x, y)) return kSameData;
  if (!model_.needs_number(x) || !other_.needs_number(y)) return 0;
  if (may_pair(x.term, y.term)) return of_terms(x.term, y.term);

  const Operand& input = operand_at(model_.form[x], 0);
  const Operand& other_input = operand_at(other_.form[y], 0);
  const bool have_same_input = model_.form.is_data(input) && numbering_.same_data(input, other_input);
  return have_same_input ? kSameInput : 0;
}

Links Similarity::likeliest_links(TermId a, TermId b) {
  const Term& first = model_.form[a];
  const Term& second = other_.form[b];
  const Operands& ours = first.operands;
  const Operands& theirs = second.operands;

  if (first.is_commutative() && second.is_commutative()) {
    const double swapped = of_operands(ours[0], theirs[1]) + of_operands(ours[1], theirs[0]);
    const double straight = of_operands(ours[0], theirs[0]) + of_operands(ours[1], theirs[1]);
    if (swapped > straight) return crossed();
  }
  if (first.op == "Concat" && ours.size() != theirs.size()) return links_of_concats(ours, theirs);
  return in_order(first, second);
}

// The longer list has parts that the shorter lacks. For [a, b, c] and [a, c], b is linked to none.
Links Similarity::links_of_concats(const Operands& parts, const Operands& other_parts) {
  Links links;
  size_t next = 0;
  size_t other_next = 0;
  while (next < parts.size() || other_next < other_parts.size()) {
    const size_t remaining = parts.size() - next;
    const size_t other_remaining = other_parts.size() - other_next;
    const bool both_remain = remaining > 0 && other_remaining > 0;
    const bool belong_together =
        remaining == other_remaining || (both_remain && of_operands(parts[next], other_parts[other_next]) >= kSameTerm);

    Link link = {Link::kNone, Link::kNone};
    if (belong_together || remaining > other_remaining) link.model = next++;
    if (belong_together || remaining < other_remaining) link.other = other_next++;
    links.push_back(link);
  }
  return links;
}

bool Similarity::are_wired_differently(TermId a, TermId b) {
  const auto have_nothing_in_common = [&](const Link& link) {
    return of_operands(operand_at(model_.form[a], link.model), operand_at(other_.form[b], link.other)) == 0;
  };
  return std::ranges::any_of(likeliest_links(a, b), have_nothing_in_common);
}

}  // namespace mxviz::diff

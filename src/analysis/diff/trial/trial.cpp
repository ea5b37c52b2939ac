#include "analysis/diff/trial/trial.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace mxviz::diff {
namespace {

using Outcome = Trial::Outcome;

// A step is about a nanosecond. Results are kept, so steps bound memory too.
constexpr double kSmallRun = 2e6;  // any trial may take this, so that none depends on how many came before
constexpr double kLargestRun = 5e8;
constexpr double kLeastInAll = 1e9;
constexpr double kMorePerWeight = 1e3;
constexpr double kMostInAll = 3e9;

constexpr size_t kPairsAhead = 12;  // after each difference
constexpr size_t kMostPairs = 48;
constexpr size_t kMostSiblings = 4;

// Whether the graph surely takes more than that to run, at any size.
bool takes_more_than(const Side& side, double steps) {
  for (NodeId id = 0; id < side.graph().size() && steps >= 0; ++id) {
    steps -= static_cast<double>(macs_of(side.graph(), side.true_facts(), id).maybe_number().value_or(0));
  }
  return steps < 0;
}

bool has_wide_window(const Term& term) {
  constexpr int64_t kNarrow = 3;
  const Ints* kernel = find_value<Ints>(term.attributes, "kernel_shape");
  const Ints* dilations = find_value<Ints>(term.attributes, "dilations");
  const auto exceeds = [](const Ints* sizes, int64_t most) {
    return sizes && !sizes->empty() && std::ranges::max(*sizes) > most;
  };
  return exceeds(kernel, kNarrow) || exceeds(dilations, 1);
}

// The numbers in the term's steps that stand alone: bounds, thresholds, one mean.
void add_landmarks(const Side& side, const Term& term, std::vector<double>& landmarks) {
  constexpr double kLargest = 1e7;
  for (const NodeId step : term.steps) {
    for (const TensorRef input : side.graph()[step].inputs) {
      const std::optional<Array>& value = side.facts()[input].value;
      if (value && value->size() == 1 && std::abs(value->number(0)) < kLargest) landmarks.push_back(value->number(0));
    }
  }
  for (const Attribute& attribute : term.attributes) {
    const auto* number = std::get_if<double>(&attribute.value);
    if (number && std::abs(*number) < kLargest) landmarks.push_back(*number);
  }
}

}  // namespace

Trials::Trials(const Side& model, const Side& other, const Comparer& comparer, const Alignment& alignment,
               std::vector<Sizes> sizes)
    : comparer_(comparer),
      alignment_(alignment),
      anchors_(model, other, alignment),
      sizes_(std::move(sizes)),
      readers_(readers_of_pairs(anchors_, alignment)),
      is_fixed_(alignment.pairs.size()) {
  const auto weights = static_cast<double>(std::max(comparer.model.stored, comparer.other.stored));
  steps_left_ = std::min(kLeastInAll + kMorePerWeight * weights, kMostInAll);
  for (size_t index = 0; index < alignment.pairs.size(); ++index) {
    if (!is_clean(index)) unclean_.push_back(index);
  }
}

// As far as other differences follow closely, and from the last of them up to a layer, which would hide nothing.
std::vector<size_t> Trials::pairs_after(size_t pair, size_t most) const {
  std::vector<size_t> pairs;
  size_t needed = 1;
  for (std::set<size_t> next = {pair}; !next.empty();) {
    pairs.push_back(next.extract(next.begin()).value());
    if (!is_clean(pairs.back())) needed = pairs.size();
    if (pairs.size() >= std::min(needed + kPairsAhead, most)) break;
    const std::vector<size_t>& readers = readers_[pairs.back()];
    for (const size_t reader : std::span(readers).first(std::min(readers.size(), kMostPairs))) {
      if (!is_fixed_[reader]) next.insert(reader);
    }
  }
  while (needed < pairs.size() && !comparer_.model[alignment_.pairs[pairs[needed]].model].is_layer()) ++needed;
  pairs.resize(needed);
  return pairs;
}

std::vector<size_t> Trials::differences_after(size_t pair) const {
  std::vector<size_t> pairs = pairs_after(pair, kPairsAhead);
  std::erase_if(pairs, [&](size_t later) { return later == pair || is_clean(later); });
  return pairs;
}

bool Trials::changes_size(size_t pair) const {
  const Pair& own = alignment_.pairs[pair];
  const Side& other = anchors_.side(kOther);
  const Term& theirs = other.form()[own.other];
  return other.is_pinned(theirs.steps[0]) ||
         surely_different(comparer_.model[own.model].shape.elements(), theirs.shape.elements());
}

void Trials::include(size_t pair, Plan& plan) const {
  Region& region = plan.region;
  const Pair& own = alignment_.pairs[pair];
  const auto add = [&](size_t which, TermId term) {
    const Side& side = anchors_.side(which);
    const bool is_new = region.terms[which].insert(term).second;
    if (!is_new || own.is_clean()) return;
    add_landmarks(side, side.form()[term], region.landmarks);
    plan.has_wide_window = plan.has_wide_window || has_wide_window(side.form()[term]);
  };
  add(kModel, own.model);
  add(kOther, own.other);
  for (const size_t index : own.mismatches) {
    for (const size_t gap : {index, alignment_.mismatches[index].first}) {
      for (const TermId term : alignment_.mismatches[gap].terms) add(kModel, term);
      for (const TermId term : alignment_.mismatches[gap].other_terms) add(kOther, term);
    }
  }
}

bool Trials::is_short() const { return alignment_.pairs.size() <= kMostPairs; }

Trial Trials::run_whole() {
  Plan plan{.region = {.is_whole = true}, .thorough = true};
  if (comparer_.model.absent_weights + comparer_.other.absent_weights > 0) return {};
  for (const size_t pair : unclean_) include(pair, plan);
  // A model of many layers has an operator somewhere that cropping would not suit.
  return is_short() || !takes_more_than(anchors_.side(kModel), kLargestRun / 2) ? carry_out(plan) : Trial();
}

Trial Trials::run_from(size_t pair, bool thorough) {
  Plan plan{.pairs = pairs_after(pair, thorough ? kMostPairs : kPairsAhead / 2), .thorough = thorough};
  for (const size_t each : plan.pairs) include(each, plan);
  // A difference on another branch may undo this one where the two meet: q * 2 times k / 2.
  const auto own = std::ranges::lower_bound(unclean_, pair) - unclean_.begin();
  const auto first = static_cast<size_t>(std::max<ptrdiff_t>(own - kMostSiblings, 0));
  for (size_t place = first; place < std::min(own + kMostSiblings + 1, unclean_.size()); ++place) {
    const size_t sibling = unclean_[place];
    if (is_fixed_[sibling] || std::ranges::binary_search(plan.pairs, sibling)) continue;
    const std::vector<size_t> branch = pairs_after(sibling, kPairsAhead);
    const auto meeting = std::ranges::find_first_of(branch, plan.pairs);
    if (meeting == branch.end()) continue;
    for (const size_t each : std::span(branch.begin(), meeting)) include(each, plan);
  }
  Trial trial = carry_out(plan);
  trial.is_cut_short = plan.pairs.size() + kPairsAhead > kMostPairs;
  return trial;
}

// At the true size if that is small, else on a piece, and at the true size after all if a piece does not settle it.
Trial Trials::carry_out(const Plan& plan) {
  using Kind = Crop::Kind;
  Trial best;
  for (const Sizes& sizes : sizes_) {
    for (const auto& [crop, is_small] : {std::pair(Kind::none, true), std::pair(Kind::channels_first, false),
                                         std::pair(Kind::channels_last, false), std::pair(Kind::none, false)}) {
      if (!is_small && steps_left_ <= kSmallRun) break;
      Trial trial = with_all_draws(plan, sizes, crop, is_small ? kSmallRun : kLargestRun);
      const bool is_complete = trial.is_complete();
      const bool may_have_missed = crop != Kind::none && plan.has_wide_window && trial.outcome < Outcome::undone;
      const bool is_settled = is_complete && !may_have_missed;
      if (is_complete || best.outcome == Outcome::unknown) best = std::move(trial);
      if (is_settled && best.outcome == Outcome::differ) return best;
      if (is_settled) break;
    }
  }
  return best;
}

Trial Trials::with_all_draws(const Plan& plan, const Sizes& sizes, Crop::Kind crop, double most_steps) {
  constexpr size_t kMostFailures = 2;  // before the first success; indices suit only the draw of whole numbers
  const bool is_small = most_steps <= kSmallRun;
  Trial result;
  size_t failures = 0;
  for (const Draw& draw : draws_for(plan.region.landmarks)) {
    if (failures >= kMostFailures && result.outcome == Outcome::unknown && draw.kind != Draw::Kind::wholes) continue;
    const double steps = is_small ? most_steps : std::min(most_steps, steps_left_);
    Experiment experiment({anchors_, plan.region, sizes, draw, crop, steps}, comparer_.has_halves, plan.thorough);
    Trial trial = plan.region.is_whole ? compare_outputs(anchors_, experiment)
                                       : chase(anchors_, alignment_, readers_, plan.pairs, experiment);
    if (!is_small) steps_left_ -= experiment.steps_spent();
    trial.sizes = sizes;
    const bool is_complete = trial.is_complete();
    if (is_complete && trial.outcome == Outcome::differ) return trial;
    failures += is_complete ? 0 : 1;
    const bool had_complete = result.is_complete();
    if (is_complete ? !had_complete || trial.outcome > result.outcome : result.outcome == Outcome::unknown) {
      result = std::move(trial);
    }
    if (!is_complete && !had_complete && result.outcome == Outcome::differ) return result;  // no draw gets further
  }
  return result;
}

}  // namespace mxviz::diff

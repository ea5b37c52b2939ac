#include "analysis/diff/trial/trials.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace mxviz::diff {
namespace {

using Outcome = Trial::Outcome;

// A unit of work is a multiply-add, and about a nanosecond. Results are kept, so work bounds memory too.
constexpr double kSmallRun = 2e6;  // any trial may take this, so that none depends on how many came before
constexpr double kLargestRun = 5e8;

constexpr size_t kPairsAhead = 12;  // after each difference
constexpr size_t kMostPairs = 48;   // in one region

// For all trials together.
double work_budget(const Aligned& models) {
  constexpr double kLeast = 1e9;
  constexpr double kMorePerWeight = 1e3;
  constexpr double kMost = 3e9;
  const size_t weights = std::max(models.form(Which::ours).stored, models.form(Which::theirs).stored);
  return std::min(kLeast + kMorePerWeight * static_cast<double>(weights), kMost);
}

// At any named sizes: a step whose work depends on them counts as nothing.
bool surely_takes_more_than(const Side& side, double most_work) {
  double work = 0;
  for (NodeId step = 0; step < side.graph().size(); ++step) {
    work += static_cast<double>(macs_of(side.graph(), side.true_facts(), step).maybe_number().value_or(0));
    if (work > most_work) return true;
  }
  return false;
}

bool has_wide_window(const Term& term) {
  const auto exceeds = [&](std::string_view attribute, int64_t most) {
    const Ints* sizes = find_value<Ints>(term.attributes, attribute);
    return sizes && !sizes->empty() && std::ranges::max(*sizes) > most;
  };
  return exceeds("kernel_shape", 3) || exceeds("dilations", 1);
}

// Such as the bounds of a Clip, a threshold, or the mean of a single channel.
void add_single_numbers(const Side& side, const Term& term, std::vector<double>& numbers) {
  const auto add = [&](double number) {
    constexpr double kLargest = 1e7;
    if (std::abs(number) < kLargest) numbers.push_back(number);
  };
  for (const NodeId step : term.steps) {
    for (const TensorRef input : side.graph()[step].inputs) {
      const std::optional<Array>& value = side.facts()[input].value;
      if (value && value->size() == 1) add(value->number(0));
    }
  }
  for (const Attribute& attribute : term.attributes) {
    if (const auto* number = std::get_if<double>(&attribute.value)) add(*number);
  }
}

bool says_more(const Trial& trial, const Trial& best) {
  if (!trial.is_complete()) return best.outcome == Outcome::unknown;
  return !best.is_complete() || trial.outcome > best.outcome;
}

}  // namespace

Trials::Trials(const Aligned& models, std::vector<Sizes> sizes)
    : models_(models),
      tensors_(models),
      sizes_(std::move(sizes)),
      readers_(readers_of_pairs(models)),
      is_fixed_(models.alignment.pairs.size()),
      work_left_(work_budget(models)) {
  for (size_t pair = 0; pair < models.alignment.pairs.size(); ++pair) {
    if (!pair_at(pair).is_clean()) differing_pairs_.push_back(pair);
  }
}

// The pair and those after it: as far as other differences follow closely, and then up to the next layer, which would
// hide nothing. With * for a difference, the region of "Add*, Relu, Mul*, Softmax, Conv, Relu" ends at the Softmax.
std::vector<size_t> Trials::pairs_from(size_t pair, size_t most) const {
  std::vector<size_t> pairs;
  size_t kept = 1;  // up to the last difference
  std::set<size_t> waiting = {pair};
  while (!waiting.empty()) {
    const size_t next = waiting.extract(waiting.begin()).value();
    pairs.push_back(next);
    if (!pair_at(next).is_clean()) kept = pairs.size();
    if (pairs.size() >= std::min(kept + kPairsAhead, most)) break;

    const std::span<const size_t> readers = readers_[next];
    for (const size_t reader : readers.first(std::min(readers.size(), kMostPairs))) {
      if (!is_fixed_[reader]) waiting.insert(reader);
    }
  }

  while (kept < pairs.size() && !models_.terms(pair_at(pairs[kept])).ours.is_layer()) ++kept;
  pairs.resize(kept);
  return pairs;
}

std::vector<size_t> Trials::differences_after(size_t pair) const {
  std::vector<size_t> pairs = pairs_from(pair, kPairsAhead);
  std::erase_if(pairs, [&](size_t later) { return later == pair || pair_at(later).is_clean(); });
  return pairs;
}

void Trials::include_term(Which side, TermId term, bool differs, Plan& plan) const {
  const bool is_new = plan.region.terms[side].insert(term).second;
  if (!is_new || !differs) return;
  const Term& own = models_.form(side)[term];
  add_single_numbers(models_.sides[side], own, plan.region.constants);
  if (has_wide_window(own)) plan.has_wide_window = true;
}

// The pair's terms, those in its mismatches, and those in the mismatches from which these follow.
void Trials::include(size_t pair, Plan& plan) const {
  const Pair& own = pair_at(pair);
  for (const Which side : kBothSides) include_term(side, term_ids(own)[side], !own.is_clean(), plan);

  const std::vector<Mismatch>& mismatches = models_.alignment.mismatches;
  const auto include_mismatch = [&](const Mismatch& mismatch) {
    for (const TermId term : mismatch.terms) include_term(Which::ours, term, true, plan);
    for (const TermId term : mismatch.other_terms) include_term(Which::theirs, term, true, plan);
  };
  for (const size_t index : own.mismatches) {
    include_mismatch(mismatches[index]);
    include_mismatch(mismatches[mismatches[index].first]);
  }
}

// A difference on another branch may undo this one where the two meet, as in (q * 2) * (k / 2) for q * k.
void Trials::include_other_branches(size_t pair, Plan& plan) const {
  constexpr size_t kNeighbours = 4;  // among the differing pairs, to each side
  const size_t own = std::ranges::lower_bound(differing_pairs_, pair) - differing_pairs_.begin();
  const size_t first = own - std::min(own, kNeighbours);
  const size_t end = std::min(own + kNeighbours + 1, differing_pairs_.size());

  for (const size_t neighbour : std::span(differing_pairs_).subspan(first, end - first)) {
    if (is_fixed_[neighbour] || std::ranges::binary_search(plan.pairs, neighbour)) continue;
    const std::vector<size_t> branch = pairs_from(neighbour, kPairsAhead);
    const auto meeting = std::ranges::find_first_of(branch, plan.pairs);
    if (meeting == branch.end()) continue;
    for (const size_t each : std::span(branch.begin(), meeting)) include(each, plan);
  }
}

bool Trials::are_models_short() const { return models_.alignment.pairs.size() <= kMostPairs; }

Trial Trials::run_whole() {
  if (!models_.have_all_weights()) return {};
  // A crop would not help a long model, which has some operator that does not suit it.
  if (!are_models_short() && surely_takes_more_than(models_.sides.ours, kLargestRun / 2)) return {};

  Plan plan{.region = {.is_whole = true}, .thorough = true};
  for (const size_t pair : differing_pairs_) include(pair, plan);
  return carry_out(plan);
}

Trial Trials::run_from(size_t pair, bool thorough) {
  Plan plan{.pairs = pairs_from(pair, thorough ? kMostPairs : kPairsAhead / 2), .thorough = thorough};
  for (const size_t each : plan.pairs) include(each, plan);
  include_other_branches(pair, plan);

  Trial trial = carry_out(plan);
  trial.is_cut_short = plan.pairs.size() + kPairsAhead > kMostPairs;
  return trial;
}

Trial Trials::carry_out(const Plan& plan) {
  Trial best;
  for (const Sizes& sizes : sizes_) {
    const bool is_settled = try_all_crops(plan, sizes, best);
    if (is_settled && best.outcome == Outcome::differ) break;
  }
  return best;
}

// At the true size if that is small, else on a piece, and at the true size after all if no piece settles it.
// Keeps the trial that says most in `best`. False if none settled it.
bool Trials::try_all_crops(const Plan& plan, const Sizes& sizes, Trial& best) {
  constexpr Attempt kAttempts[] = {{.crop = Crop::Kind::none, .is_small = true},
                                   {.crop = Crop::Kind::channels_first, .is_small = false},
                                   {.crop = Crop::Kind::channels_last, .is_small = false},
                                   {.crop = Crop::Kind::none, .is_small = false}};
  for (const Attempt attempt : kAttempts) {
    if (!attempt.is_small && work_left_ <= kSmallRun) return false;

    Trial trial = try_all_samplings(plan, sizes, attempt);
    const bool saw_nothing = trial.outcome < Outcome::undone;
    const bool crop_may_hide_it = saw_nothing && attempt.crop != Crop::Kind::none && plan.has_wide_window;
    const bool is_settled = trial.is_complete() && !crop_may_hide_it;
    if (trial.is_complete() || best.outcome == Outcome::unknown) best = std::move(trial);
    if (is_settled) return true;
  }
  return false;
}

Trial Trials::try_all_samplings(const Plan& plan, const Sizes& sizes, Attempt attempt) {
  constexpr size_t kMostFailures = 2;
  Trial best;
  size_t failures = 0;
  for (const Sampling& sampling : samplings_for(plan.region.constants)) {
    // A region that fails on all numbers so far may still run on whole ones, if it takes indices.
    const bool looks_hopeless = failures >= kMostFailures && best.outcome == Outcome::unknown;
    if (looks_hopeless && sampling.kind != Sampling::Kind::wholes) continue;

    Trial trial = try_sampling(plan, sizes, attempt, sampling);
    if (trial.is_complete() && trial.outcome == Outcome::differ) return trial;
    if (!trial.is_complete()) ++failures;
    if (says_more(trial, best)) best = std::move(trial);

    // It differs up to a pair that cannot be run, and no other sampling would get further.
    if (!best.is_complete() && best.outcome == Outcome::differ) break;
  }
  return best;
}

Trial Trials::try_sampling(const Plan& plan, const Sizes& sizes, Attempt attempt, const Sampling& sampling) {
  const double most_work = attempt.is_small ? kSmallRun : std::min(kLargestRun, work_left_);
  Experiment experiment({tensors_, plan.region, sizes, sampling, attempt.crop, most_work}, plan.thorough);
  Trial trial = plan.region.is_whole ? compare_outputs(tensors_, experiment)
                                     : follow_difference(tensors_, readers_, plan.pairs, experiment);
  if (!attempt.is_small) work_left_ -= experiment.work_done();
  trial.sizes = sizes;
  return trial;
}

}  // namespace mxviz::diff

#include "analysis/diff/verdict/settle.h"

#include <algorithm>
#include <map>

#include "analysis/diff/trial/trials.h"

namespace mxviz::diff {
namespace {

using Outcome = Trial::Outcome;

bool needs_trial(const Suspect& suspect) {
  const Strength strength = suspect.strength();
  return strength == Strength::guess || strength == Strength::setting;
}

// The suspects at one pair that need a trial. They are ruled on together.
struct OpenPair {
  std::vector<Suspect*> suspects;

  Ruling::Kind ruling() const { return suspects.front()->ruling.kind; }
  bool has_error() const { return std::ranges::any_of(suspects, &Suspect::is_error); }
  bool has_only_values() const { return std::ranges::all_of(suspects, &Suspect::is<OtherValues>); }
  bool has_only_settings() const {
    return std::ranges::all_of(suspects, [](const Suspect* each) { return each->strength() == Strength::setting; });
  }

  // They have nothing to do with each other, as those of two epochs.
  bool has_unrelated_weights() const {
    return has_values([](const Suspect& /*suspect*/, const OtherValues& values) {
      const bool has_pattern = values.diagnosis.pattern != Diagnosis::Pattern::none;
      return values.kind == OtherValues::Kind::weights && !values.diagnosis.is_slight && !has_pattern;
    });
  }
  bool has_reordered_values() const {
    return has_values([](const Suspect& /*suspect*/, const OtherValues& values) {
      return values.diagnosis.pattern == Diagnosis::Pattern::reordered;
    });
  }
  // An Embedding's, say. Random indices may never pick the row that differs.
  bool has_other_table() const {
    return has_values([](const Suspect& suspect, const OtherValues& values) {
      return values.is_table && suspect.strength() == Strength::setting;
    });
  }

 private:
  bool has_values(bool (*fits)(const Suspect&, const OtherValues&)) const {
    return std::ranges::any_of(suspects, [&](const Suspect* suspect) {
      const auto* values = suspect->as<OtherValues>();
      return values && fits(*suspect, *values);
    });
  }
};

// Pairs are given by their index in the alignment.
class Settler {
 public:
  Settler(Suspects& suspects, const Aligned& models, std::vector<Sizes> sizes)
      : models_(models), trials_(models, std::move(sizes)) {
    for (Suspect& suspect : suspects) {
      if (needs_trial(suspect)) open_[suspect.pair].suspects.push_back(&suspect);
      if (suspect.is_error() && suspect.pair != kNoPair) trials_.take_as_fixed(suspect.pair);
    }
  }

  Trial run_whole() { return trials_.run_whole(); }

  // For when the shapes are known to go wrong somewhere. Nothing after such a place can be run.
  void blame_other_sizes() {
    for (const auto& [pair, open] : open_) {
      if (gives_other_size(pair)) rule_error(pair, {.outcome = Outcome::differ});
    }
  }

  // For when the outputs agree. Then every difference is only a doubt, unless it can hide from a whole run.
  void settle_agreeing(Outcome whole) {
    for (const auto& [pair, open] : open_) {
      const bool shows_nearby = may_hide(pair, whole) && shows_in_own_trial(pair);
      if (shows_nearby || open.has_other_table()) rule_error(pair, {});
    }
    for (const auto& [pair, open] : open_) {
      if (open.ruling() != Ruling::Kind::unknown) continue;
      rule_doubt(pair, trials_.differences_after(pair), Ruling::Kind::agrees);
    }
  }

  // `has_witness`: the models are known to differ, so the verdict no longer depends on these trials.
  void settle_one_by_one(bool has_witness) {
    for (const auto& [pair, open] : open_) {
      if (open.ruling() != Ruling::Kind::unknown) continue;
      if (has_witness && cannot_be_undone(pair, trials_.differences_after(pair))) {
        rule_error(pair, {});
      } else {
        rule_after_trial(pair, trials_.run_from(pair, !has_witness));
      }
      if (open.has_error()) has_witness = true;
    }
  }

  // For when the models are known to differ, and no single place was shown to be why.
  void blame_first(const Trial& whole) {
    const auto agrees = [](const auto& entry) { return entry.second.ruling() == Ruling::Kind::agrees; };
    auto first = std::ranges::find_if_not(open_, agrees);
    if (first == open_.end()) first = open_.begin();
    first->second.suspects.front()->ruling = {Ruling::Kind::error, whole.deviation, whole.sizes};
  }

 private:
  bool gives_other_size(size_t pair) const {
    const auto [ours, theirs] = models_.terms(models_.alignment.pairs[pair]);
    return models_.sides.theirs.is_pinned(theirs.steps.front()) ||
           surely_different(ours.shape.elements(), theirs.shape.elements());
  }

  // Two kinds of setting can leave the outputs in agreement, though nothing undoes them: one that is faint from the
  // start, such as one weight in a million; and any in a long model, such as a detector, which finds nothing in noise.
  bool may_hide(size_t pair, Outcome whole) const {
    const bool nothing_undoes_it = open_.size() == 1 || cannot_be_undone(pair, trials_.differences_after(pair));
    const bool could_go_unseen = whole == Outcome::faint || !trials_.are_models_short();
    return nothing_undoes_it && could_go_unseen && open_.at(pair).has_only_settings();
  }

  // In a short model, a clear difference that does not reach the outputs has been undone.
  bool shows_in_own_trial(size_t pair) {
    const Outcome outcome = trials_.run_from(pair, open_.size() == 1).outcome;
    return outcome == Outcome::faint || (outcome == Outcome::differ && !trials_.are_models_short());
  }

  // Channels that are permuted or scaled in one layer can be put right in the next. Unrelated weights cannot, unless an
  // operator differs too, as where two parallel convolutions were merged into one.
  bool cannot_be_undone(size_t pair, const std::vector<size_t>& later_pairs) const {
    const auto only_values_differ = [&](size_t each) {
      return !open_.contains(each) || open_.at(each).has_only_values();
    };
    return open_.at(pair).has_unrelated_weights() && only_values_differ(pair) &&
           std::ranges::all_of(later_pairs, only_values_differ);
  }

  std::vector<size_t> later_pairs_with_reordered_values(size_t pair) const {
    std::vector<size_t> pairs;
    for (auto later = open_.upper_bound(pair); later != open_.end(); ++later) {
      if (later->second.has_reordered_values()) pairs.push_back(later->first);
    }
    return pairs;
  }

  // A guess becomes an error only if the trial showed a difference.
  void rule_error(size_t pair, const Trial& trial) {
    for (Suspect* suspect : open_.at(pair).suspects) {
      if (suspect->strength() != Strength::guess) {
        suspect->ruling = {Ruling::Kind::error, 0, trial.sizes};
      } else if (trial.outcome == Outcome::differ) {
        suspect->ruling = {Ruling::Kind::error, trial.deviation, trial.sizes};
      }
    }
    trials_.take_as_fixed(pair);
  }

  // The suspects at `first` and at `pairs` become one finding: an unproven region that starts at `first`.
  void rule_doubt(size_t first, std::vector<size_t> pairs, Ruling::Kind why) {
    pairs.push_back(first);
    for (const size_t pair : pairs) {
      if (!open_.contains(pair)) continue;
      for (Suspect* suspect : open_.at(pair).suspects) {
        if (suspect->ruling.kind != Ruling::Kind::unknown) continue;
        suspect->ruling.kind = why;
        suspect->root = {Root::Kind::region, first};
      }
    }
  }

  void rule_after_trial(size_t pair, const Trial& trial) {
    const OpenPair& open = open_.at(pair);
    const bool is_faint_setting = trial.outcome == Outcome::faint && open.has_only_settings();
    const bool missed_the_rows = trial.outcome == Outcome::same && open.has_other_table();
    if (is_faint_setting || missed_the_rows) return rule_error(pair, trial);

    const bool has_run = trial.outcome != Outcome::unknown;
    if (has_run && trial.outcome != Outcome::differ) return rule_doubt(pair, trial.passed, Ruling::Kind::agrees);

    // All residual units of a stage have to permute their channels together. That is put right only after the last.
    if (trial.is_cut_short && open.has_reordered_values()) {
      return rule_doubt(pair, later_pairs_with_reordered_values(pair), Ruling::Kind::may_be_undone);
    }

    std::vector<size_t> untried = has_run ? trial.untried : trials_.differences_after(pair);
    std::erase_if(untried, [&](size_t later) { return !open_.contains(later); });
    if (!untried.empty() && !cannot_be_undone(pair, untried)) {
      return rule_doubt(pair, untried, Ruling::Kind::may_be_undone);
    }

    // Without numbers, a setting is a witness only on equal inputs. A guess at the same pair may mean that they are
    // not.
    if (trial.outcome == Outcome::differ || open.has_only_settings()) rule_error(pair, trial);
  }

  const Aligned& models_;
  Trials trials_;
  std::map<size_t, OpenPair> open_;
};

bool outputs_have_other_shape_or_type(Sides sides) {
  for (size_t position = 0; position < sides.ours.form().outputs.size(); ++position) {
    const TensorFacts& ours = sides.ours.true_facts()[sides.ours.output(position).graph_tensor];
    const TensorFacts& theirs = sides.theirs.true_facts()[sides.theirs.output(position).graph_tensor];
    const bool has_other_type = ours.dtype && theirs.dtype && ours.dtype != theirs.dtype;
    if (has_other_type || surely_different(ours.shape, theirs.shape)) return true;
  }
  return false;
}

bool has_error(const Suspects& suspects) { return std::ranges::any_of(suspects, &Suspect::is_error); }

void settle_by_trials(Suspects& suspects, const Aligned& models, std::vector<Sizes> sizes) {
  Settler settler(suspects, models, std::move(sizes));
  const bool shapes_go_wrong =
      has_errors(models.sides.theirs.given().findings) || outputs_have_other_shape_or_type(models.sides);
  if (shapes_go_wrong) settler.blame_other_sizes();

  const bool are_known_to_differ = shapes_go_wrong || has_error(suspects);
  Trial whole = are_known_to_differ ? Trial() : settler.run_whole();
  // The outputs may differ by the edge case alone, as where a random index is negative. That is no witness.
  const bool has_edge_case = std::ranges::any_of(suspects, &Suspect::is<EdgeCase>);
  if (whole.outcome == Outcome::differ && has_edge_case) whole = {};

  const bool has_witness = are_known_to_differ || whole.outcome == Outcome::differ;
  if (whole.outcome == Outcome::same || whole.outcome == Outcome::faint) {
    settler.settle_agreeing(whole.outcome);
  } else {
    settler.settle_one_by_one(has_witness);
  }
  if (has_witness && !has_error(suspects)) settler.blame_first(whole);
}

bool shows_at_some_sizes(const Suspect& suspect) {
  const auto* shape = suspect.as<OtherShape>();
  return suspect.is<RefusedSize>() || (shape && !shape->sizes.empty());
}

// x[0:512] and x agree at the sizes of a trial, and differ where N is 600. That is one finding, not two.
void merge_into_size_witness(Suspects& suspects) {
  const auto witness = std::ranges::find_if(suspects, shows_at_some_sizes);
  if (witness == suspects.end()) return;

  const auto agrees = [](const Suspect& suspect) { return suspect.ruling.kind == Ruling::Kind::agrees; };
  for (const Suspect& suspect : suspects) {
    if (agrees(suspect)) witness->involve(suspect.nodes.ours, suspect.nodes.theirs);
  }
  std::erase_if(suspects, agrees);
}

Ruling::Kind ruling_without_trial(Strength strength) {
  if (strength == Strength::remark) return Ruling::Kind::remark;
  return strength == Strength::certain ? Ruling::Kind::error : Ruling::Kind::unknown;
}

}  // namespace

void settle(Suspects& suspects, const Aligned& models, SizeSearch& sizes) {
  for (Suspect& suspect : suspects) suspect.ruling.kind = ruling_without_trial(suspect.strength());
  if (std::ranges::none_of(suspects, needs_trial)) return;

  settle_by_trials(suspects, models, sizes.trial_sizes());
  std::optional<Suspect> witness = has_error(suspects) ? std::nullopt : sizes.try_some_sizes();
  if (witness) {
    witness->ruling.kind = Ruling::Kind::error;
    suspects.push_back(std::move(*witness));
  }
  merge_into_size_witness(suspects);
}

}  // namespace mxviz::diff

#include "analysis/diff/explain/settle.h"

#include <algorithm>
#include <map>

#include "analysis/diff/trial/trial.h"

namespace mxviz::diff {
namespace {

using Kind = Ruling::Kind;
using Outcome = Trial::Outcome;
using Group = std::vector<Suspect*>;  // at one pair

bool is_open(const Suspect& suspect) {
  return suspect.standing() == Standing::guess || suspect.standing() == Standing::setting;
}

// Weights that have nothing to do with each other, as in two epochs.
bool has_unrelated_weights(const Suspect* suspect) {
  const auto* values = suspect->as<OtherValues>();
  return values && values->kind == OtherValues::Kind::weights && !values->diagnosis.is_slight &&
         values->diagnosis.pattern == Diagnosis::Pattern::none;
}

bool has_reordered_values(const Suspect* suspect) {
  const auto* values = suspect->as<OtherValues>();
  return values && values->diagnosis.pattern == Diagnosis::Pattern::reordered;
}

bool are_settings(const Group& group) {
  return std::ranges::all_of(group, [](const Suspect* suspect) { return suspect->standing() == Standing::setting; });
}

bool has_other_table(const Suspect* suspect) {
  return suspect->standing() == Standing::setting && suspect->as<OtherValues>() && suspect->as<OtherValues>()->is_table;
}

bool has_other_outputs(const Side& model, const Side& other) {
  for (size_t slot = 0; slot < model.form().outputs.size(); ++slot) {
    const TensorFacts& ours = model.true_facts()[model.form()[model.form().outputs[slot]].operands[0].graph_tensor];
    const TensorFacts& theirs = other.true_facts()[other.form()[other.form().outputs[slot]].operands[0].graph_tensor];
    if (surely_different(ours.shape, theirs.shape) || (ours.dtype && theirs.dtype && ours.dtype != theirs.dtype))
      return true;
  }
  return false;
}

// Where the two part at another size, it is no news that they agree at the sizes that were tried.
void take_in_size_effects(Suspects& suspects) {
  const auto is_about_sizes = [](const Suspect& suspect) {
    return suspect.as<RefusedSize>() || (suspect.as<OtherShape>() && !suspect.as<OtherShape>()->sizes.empty());
  };
  const auto witness = std::ranges::find_if(suspects, is_about_sizes);
  if (witness == suspects.end()) return;
  const auto agrees = [](const Suspect& suspect) { return suspect.ruling.kind == Kind::agrees; };
  for (const Suspect& suspect : suspects) {
    if (agrees(suspect)) witness->involve(suspect.nodes, suspect.other_nodes);
  }
  std::erase_if(suspects, agrees);
}

class Settler {
 public:
  Settler(Suspects& suspects, Trials& trials) : trials_(trials) {
    for (Suspect& suspect : suspects) {
      if (is_open(suspect)) open_[suspect.pair].push_back(&suspect);
      if (suspect.is_error() && suspect.pair != kNoPair) trials.take_as_fixed(suspect.pair);
    }
  }

  // The outputs agree, whatever happens on the way. Three things can hide from that: a row of a table; a change that is
  // faint from the start, such as one weight in a million; and in a long model any change, as a detector finds nothing
  // in noise.
  void clear_all(Outcome whole) {
    for (const auto& [pair, group] : open_) {
      const bool is_on_its_own = open_.size() == 1 || cannot_be_undone(group, trials_.differences_after(pair));
      const bool may_hide = is_on_its_own && are_settings(group) && (whole == Outcome::faint || !trials_.is_short());
      const Outcome nearby = may_hide ? trials_.run_from(pair, open_.size() == 1).outcome : Outcome::same;
      const bool stands = nearby == Outcome::faint || (nearby == Outcome::differ && !trials_.is_short());
      if (stands || std::ranges::any_of(group, has_other_table)) convict(pair, group, {});
    }
    for (const auto& [pair, group] : open_) {
      if (group.front()->ruling.kind == Kind::unknown) doubt(pair, trials_.differences_after(pair), Kind::agrees);
    }
  }

  // For when the shapes are known to go wrong somewhere. Nothing after such a place can be run.
  void blame_other_sizes() {
    for (const auto& [pair, group] : open_) {
      if (trials_.changes_size(pair)) convict(pair, group, {.outcome = Outcome::differ});
    }
  }

  void try_each(bool has_witness) {
    for (const auto& [pair, group] : open_) {
      if (group.front()->ruling.kind != Kind::unknown) continue;
      if (has_witness && cannot_be_undone(group, trials_.differences_after(pair))) {
        convict(pair, group, {});
      } else {
        rule_on(pair, group, trials_.run_from(pair, !has_witness));
      }
      has_witness = has_witness || std::ranges::any_of(group, &Suspect::is_error);
    }
  }

  // For when the models are known to differ, and no single place was shown to be why.
  void blame_first(const Trial& whole) {
    const auto is_cleared = [](const auto& entry) { return entry.second.front()->ruling.kind == Kind::agrees; };
    auto first = std::ranges::find_if_not(open_, is_cleared);
    if (first == open_.end()) first = open_.begin();
    first->second.front()->ruling = {Kind::error, whole.deviation, whole.sizes};
  }

 private:
  // Channels that are permuted or scaled in one layer can be put right in the next. Unrelated weights cannot, short of
  // another operator that joins in, as where two parallel convolutions were merged into one.
  bool cannot_be_undone(const Group& group, const std::vector<size_t>& later) const {
    const auto is_about_values = [](const Suspect* suspect) { return suspect->as<OtherValues>() != nullptr; };
    const auto only_values_differ = [&](size_t pair) {
      return !open_.contains(pair) || std::ranges::all_of(open_.at(pair), is_about_values);
    };
    return std::ranges::any_of(group, has_unrelated_weights) && std::ranges::all_of(group, is_about_values) &&
           std::ranges::all_of(later, only_values_differ);
  }

  // The later pairs whose values are in another order too.
  std::vector<size_t> far_effects_of(size_t pair) const {
    std::vector<size_t> pairs;
    for (auto later = open_.upper_bound(pair); later != open_.end(); ++later) {
      if (std::ranges::any_of(later->second, has_reordered_values)) pairs.push_back(later->first);
    }
    return pairs;
  }

  void convict(size_t pair, const Group& group, const Trial& trial) {
    const bool is_shown = trial.outcome == Outcome::differ;
    for (Suspect* suspect : group) {
      const bool needs_numbers = suspect->standing() == Standing::guess;
      if (needs_numbers && !is_shown) continue;
      suspect->ruling = {Kind::error, needs_numbers ? trial.deviation : 0, trial.sizes};
    }
    trials_.take_as_fixed(pair);
  }

  // They become one finding, at the pair where the doubt began.
  void doubt(size_t pair, std::vector<size_t> pairs, Kind why) {
    pairs.push_back(pair);
    for (const size_t each : pairs) {
      for (Suspect* suspect : open_.contains(each) ? open_.at(each) : Group()) {
        if (suspect->ruling.kind != Kind::unknown) continue;
        suspect->ruling.kind = why;
        suspect->root = {Root::Kind::region, pair};
      }
    }
  }

  void rule_on(size_t pair, const Group& group, const Trial& trial) {
    const bool is_too_faint = trial.outcome == Outcome::faint && are_settings(group);
    const bool is_missed = trial.outcome == Outcome::same && std::ranges::any_of(group, has_other_table);
    if (is_too_faint || is_missed) return convict(pair, group, trial);
    if (trial.outcome != Outcome::unknown && trial.outcome != Outcome::differ)
      return doubt(pair, trial.passed, Kind::agrees);

    // The channels of a whole stage of residual units have to be permuted together, and are put right only after it.
    const bool may_go_far = trial.is_cut_short && std::ranges::any_of(group, has_reordered_values);
    if (may_go_far) return doubt(pair, far_effects_of(pair), Kind::may_be_undone);
    std::vector<size_t> untried = trial.outcome == Outcome::unknown ? trials_.differences_after(pair) : trial.untried;
    std::erase_if(untried, [&](size_t later) { return !open_.contains(later); });
    if (!untried.empty() && !cannot_be_undone(group, untried)) return doubt(pair, untried, Kind::may_be_undone);
    // A setting is a witness only on equal inputs.
    if (trial.outcome == Outcome::differ || are_settings(group)) convict(pair, group, trial);
  }

  Trials& trials_;
  std::map<size_t, Group> open_;
};

}  // namespace

void settle(Suspects& suspects, const Side& model, const Side& other, const Comparer& comparer,
            const Alignment& alignment, SizeSearch& sizes) {
  const auto has_error = [&] { return std::ranges::any_of(suspects, &Suspect::is_error); };
  for (Suspect& suspect : suspects) {
    if (suspect.standing() == Standing::certain) suspect.ruling.kind = Kind::error;
    if (suspect.standing() == Standing::doubt || is_open(suspect)) suspect.ruling.kind = Kind::unknown;
  }
  if (std::ranges::none_of(suspects, is_open)) return;
  Trials trials(model, other, comparer, alignment, sizes.trial_sizes());
  Settler settler(suspects, trials);
  const bool has_other_shapes = has_errors(other.given().findings) || has_other_outputs(model, other);
  if (has_other_shapes) settler.blame_other_sizes();
  const bool is_known = has_other_shapes || has_error();
  Trial whole = is_known ? Trial() : trials.run_whole();
  // A negative index would show an edge case, and that is not what is asked here.
  const auto is_edge_case = [](const Suspect& suspect) { return suspect.as<EdgeCase>() != nullptr; };
  if (whole.outcome == Outcome::differ && std::ranges::any_of(suspects, is_edge_case)) whole = {};
  const bool has_witness = is_known || whole.outcome == Outcome::differ;

  if (whole.outcome == Outcome::same || whole.outcome == Outcome::faint) {
    settler.clear_all(whole.outcome);
  } else {
    settler.try_each(has_witness);
  }
  if (has_witness && !has_error()) settler.blame_first(whole);
  if (std::optional<Suspect> shown = has_error() ? std::nullopt : sizes.probe()) {
    suspects.emplace_back(std::move(*shown)).ruling.kind = Kind::error;
  }
  take_in_size_effects(suspects);
}

}  // namespace mxviz::diff

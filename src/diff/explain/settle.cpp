#include "diff/explain/settle.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "diff/trial/trial.h"

namespace mxviz::diff {
namespace {

using Proof = Draft::Proof;
using Errors = std::vector<Draft*>;

// They become one finding, at the pair where the doubt began.
void doubt_all(const Errors& errors, size_t pair, const std::string& help) {
  for (Draft* each : errors) {
    if (each->is_final) continue;
    each->leave_unproven(help);
    each->cause = fmt::format("region {}", pair);
  }
}

class Settler {
 public:
  Settler(Drafts& drafts, const Comparer& comparer, const Alignment& alignment)
      : comparer_(comparer), alignment_(alignment), trials_(comparer, alignment) {
    for (Draft& draft : drafts) by_pair_[draft.pair].push_back(&draft);
  }

  void settle(Draft& draft) {
    const Trial trial = trials_.run(draft.pair);
    const Errors inside = errors_at(trial.inside);
    if (trial.outcome == Trial::Outcome::agree) {
      return doubt_all(inside, draft.pair, "on random input, the two agree here, which is no proof");
    }
    // A certain difference among what was run would explain the numbers by itself.
    const bool shown = trial.outcome == Trial::Outcome::differ &&
                       std::ranges::none_of(inside, [](const Draft* each) { return each->proof == Proof::certain; });
    Errors undoing = draft.reorders ? may_follow_from_order(trial) : may_make_up_for(draft, trial, shown);
    std::erase(undoing, &draft);
    if (draft.finding.defect.empty() && (!undoing.empty() || (draft.reorders && is_reordered_again(trial)))) {
      undoing.push_back(&draft);
      doubt_all(undoing, draft.pair, "a difference close by may undo this one; run both models to be sure");
    } else if (draft.proof == Proof::none && !shown) {
      draft.leave_unproven("mxviz has no rule that relates the two; run both models to be sure");
    } else if (draft.proof == Proof::none && std::isfinite(trial.deviation)) {
      draft.finding.notes.push_back(
          {.message = fmt::format("on random input, the results differ by up to {:.3g}% of the largest",
                                  100 * trial.deviation)});
    }
  }

 private:
  bool is_layer(size_t pair) const { return comparer_.model[alignment_.pairs[pair].model].is_layer(); }

  Errors errors_at(std::span<const size_t> pairs) {
    Errors found;
    for (const size_t pair : pairs) std::ranges::copy_if(by_pair_[pair], std::back_inserter(found), &Draft::is_error);
    return found;
  }

  // The differences just ahead, but for those that the numbers have shown not to make up for `draft`. A scale may be
  // made up for beyond a layer; operators change places only between layers.
  Errors may_make_up_for(const Draft& draft, const Trial& trial, bool shown) {
    constexpr size_t kNeighbours = 4;
    Errors errors;
    bool past_layer = false;
    for (const size_t pair : std::span(trial.ahead).first(std::min(trial.ahead.size(), kNeighbours))) {
      const bool was_tried = shown && std::ranges::count(trial.inside, pair) > 0;
      for (Draft* each : was_tried ? Errors() : errors_at({&pair, 1})) {
        const bool moved = !past_layer && draft.is_gap && each->is_gap && pair != draft.pair;
        if (moved || (draft.may_cancel && each->may_cancel)) errors.push_back(each);
      }
      past_layer |= is_layer(pair);
    }
    return errors;
  }

  // An optimiser that moves a Transpose past an operator changes its axes and constants to fit. It moves none past a
  // layer.
  Errors may_follow_from_order(const Trial& trial) {
    Errors errors = errors_at(trial.ahead);
    std::erase_if(errors, [&](const Draft* each) {
      return each->is_final || (is_layer(each->pair) && (!each->structural || each->proof == Proof::certain));
    });
    return errors;
  }

  // A second Transpose has no draft of its own if it counts as an effect of the first.
  bool is_reordered_again(const Trial& trial) const {
    const auto transposes = [](const Form& form, const std::vector<TermId>& terms) {
      return std::ranges::any_of(terms, [&](TermId id) { return form[id].op == "Transpose"; });
    };
    return std::ranges::any_of(std::span(trial.ahead).subspan(1), [&](size_t pair) {
      const Pair& later = alignment_.pairs[pair];
      if (later.aspects.attributes && comparer_.model[later.model].op == "Transpose") return true;
      return std::ranges::any_of(later.gaps, [&](size_t index) {
        const Gap& gap = alignment_.gaps[index];
        return transposes(comparer_.model, gap.terms) || transposes(comparer_.other, gap.other_terms);
      });
    });
  }

  const Comparer& comparer_;
  const Alignment& alignment_;
  Trials trials_;
  std::map<size_t, Errors> by_pair_;
};

}  // namespace

void settle(Drafts& drafts, const Comparer& comparer, const Alignment& alignment) {
  Settler settler(drafts, comparer, alignment);
  for (Draft& draft : drafts) {
    if (draft.is_error() && draft.proof != Proof::certain) settler.settle(draft);
  }
}

}  // namespace mxviz::diff

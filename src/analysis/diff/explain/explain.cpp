#include "analysis/diff/explain/explain.h"

#include <algorithm>

#include "analysis/diff/explain/focus.h"
#include "analysis/diff/sorting.h"

namespace mxviz::diff {
namespace {

// Where the two read different shapes, their axes and sizes differ for that reason alone. A window does not.
bool attributes_are_to_blame(const Focus& here, bool has_other_input_shape) {
  const Aspects& aspects = here.pair.aspects;
  if (!has_other_input_shape) return aspects.attributes || aspects.sizes || aspects.views;

  const Term& term = here.terms.ours;
  const bool has_window = term.understood && (find(term.attributes, "kernel_shape") || term.op == "LRN");
  return aspects.attributes && has_window;
}

// What differs in the two terms themselves, and not in the way to them.
void explain_terms(const Focus& here) {
  const Aspects& aspects = here.pair.aspects;
  if (!aspects.any()) return explain_edge_cases(here);
  if (aspects.op) {
    here.add(OtherSteps{.steps = {{here.terms.ours.steps.front()}, {here.terms.theirs.steps.front()}}});
    return;
  }
  if (aspects.bodies || aspects.body_weights) here.add(OtherSubgraph{.only_in_weights = aspects.body_weights});
  if (aspects.bodies) return;

  const bool has_other_input_shape = aspects.views && reads_other_shape(here);
  if (has_other_input_shape) explain_shapes_read(here);
  if (attributes_are_to_blame(here, has_other_input_shape)) here.add(cause_in_attributes(here));
  if (aspects.dtype) explain_dtype(here);

  if (here.terms.ours.is_layer() && (aspects.constants || aspects.affine)) {
    explain_layer(here);
  } else if (aspects.constants) {
    explain_constants(here);
  } else if (aspects.affine && !has_other_input_shape) {
    explain_stages(here);
  }
}

// So that a failed proof never comes without a finding.
void add_unexplained(Explanation& explanation) {
  const std::vector<Pair>& pairs = explanation.models.alignment.pairs;
  const auto first_difference = std::ranges::find_if_not(pairs, &Pair::is_clean);
  const auto is_remark = [](const Suspect& suspect) { return suspect.strength() == Strength::remark; };
  if (first_difference == pairs.end() || !std::ranges::all_of(explanation.suspects, is_remark)) return;

  const Focus here(explanation, first_difference - pairs.begin());
  const auto subject = [&](Which side) { return here.sides[side].origin(here.terms[side].steps.front()); };
  Suspect suspect = Suspect::at({subject(Which::ours), subject(Which::theirs)}, Unexplained());
  suspect.pair = here.index;
  explanation.suspects.push_back(std::move(suspect));
}

}  // namespace

Suspects explain(const Aligned& models) {
  Explanation explanation(models);
  const size_t pair_count = models.alignment.pairs.size();
  const std::vector<bool> is_quantised = explain_quantisation(explanation);

  // These come first, as they may account for a stage of an earlier pair.
  for (size_t index = 0; index < pair_count; ++index) {
    if (is_quantised[index]) continue;
    const Focus here(explanation, index);
    explain_mismatches(here);
    explain_moved_stage(here);
  }
  for (size_t index = 0; index < pair_count; ++index) {
    const Focus here(explanation, index);
    if (!is_quantised[index]) explain_terms(here);
    record_result_shape(here);
  }
  explain_half_precision(explanation);

  sort_stably(explanation.suspects, &Suspect::pair);
  add_unexplained(explanation);
  return std::move(explanation.suspects);
}

}  // namespace mxviz::diff

// Operators that are missing, extra, replaced or wired differently.
//
// The normal form fuses a scale or shift (a "stage") into the layer next to it where it can. One fault can stop that on
// one side, and so make more terms differ than there are faults. Much of this file takes those terms out of the blame.
#include <algorithm>

#include "analysis/diff/explain/focus.h"

namespace mxviz::diff {
namespace {

using TermLists = Both<std::vector<TermId>>;
using StepLists = Both<std::vector<NodeId>>;

TermLists terms_in(const Mismatch& mismatch) { return {mismatch.terms, mismatch.other_terms}; }

// The steps that the terms stand for, in data-flow order. Where only one side has terms, those of its steps that have a
// counterpart elsewhere are left out: they are neither missing nor extra.
StepLists steps_of(const Focus& here, const TermLists& terms) {
  const bool is_one_sided = terms.ours.empty() || terms.theirs.empty();
  StepLists result;
  for (const Which side : kBothSides) {
    std::set<NodeId> steps;
    for (const TermId id : terms[side])
      steps.insert(here.form(side)[id].steps.begin(), here.form(side)[id].steps.end());
    if (is_one_sided) std::erase_if(steps, [&](NodeId step) { return here.explanation.is_paired[side][step]; });
    result[side].assign(steps.begin(), steps.end());
  }
  return result;
}

std::vector<NodeId> producer_of(const Side& side, const Operand& operand) {
  if (!operand.present()) return {};
  return {operand.graph_tensor.present() ? operand.graph_tensor.node : side.form()[operand].steps.back()};
}

// `map` is an Affine term whose stages are the last ones of `fused`, which does something before them.
bool ends_with_stages(const Term& fused, const Term& map) {
  const size_t fused_parts = fused.stages.size() + (fused.is_layer() ? 1 : 0);
  if (map.op != kAffine || map.stages.size() >= fused_parts) return false;
  const auto same = [](const Stage& a, const Stage& b) { return same_step(a.affine, b.affine); };
  return std::equal(map.stages.rbegin(), map.stages.rend(), fused.stages.rbegin(), same);
}

//   Conv, BatchNorm        is one term, on `fused_side`
//   Conv, Relu, BatchNorm  is three, but only the Relu is extra
void drop_unfused_map(const Focus& here, const Link& link, Which fused_side, TermLists& terms) {
  const Which side = opposite(fused_side);
  const Operand& fused = here.operands(link)[fused_side];
  if (!terms[fused_side].empty() || terms[side].size() < 2 || !fused.present()) return;
  if (!ends_with_stages(here.form(fused_side)[fused], here.form(side)[terms[side].back()])) return;

  terms[side].pop_back();
  here.explanation.has_moved_stage[fused_side].insert(fused.term);
}

// The same, where a shortcut reads the Conv too. The Conv is then paired already, and "Conv, BatchNorm" is a further
// term, which lies in the mismatch.
void drop_unfused_map_after_shared_layer(const Focus& here, Which fused_side, TermLists& terms) {
  const Which side = opposite(fused_side);
  if (terms[fused_side].size() != 1 || terms[side].size() < 2) return;
  const Term& fused = here.form(fused_side)[terms[fused_side].front()];
  if (!here.explanation.is_paired[fused_side][fused.steps.front()]) return;
  if (!ends_with_stages(fused, here.form(side)[terms[side].back()])) return;

  terms[side].pop_back();
  terms[fused_side].clear();
}

//   3 - x, 2 / x  is two terms
//   3 - x, x / 2  is one, but its first step is not at fault
void drop_common_first_stages(const Term& ours, const Term& theirs, StepLists& steps) {
  if (ours.op != kAffine || theirs.op != kAffine) return;
  for (size_t i = 0; i < std::min(ours.stages.size(), theirs.stages.size()); ++i) {
    const bool have_steps_to_spare = steps.ours.size() > 1 && steps.theirs.size() > 1;
    if (!have_steps_to_spare || !same_step(ours.stages[i].affine, theirs.stages[i].affine)) return;
    std::erase(steps.ours, ours.stages[i].node);
    std::erase(steps.theirs, theirs.stages[i].node);
  }
}

//   Conv, BatchNorm on axis 1  is one term
//   Conv, BatchNorm on axis 3  is two, so the BatchNorm looks extra when it only has another axis
//
// False if the mismatch is not of that kind.
bool explain_unfused_stage(const Focus& here, const Mismatch& mismatch) {
  const Both<const Operand&> read = here.operands(mismatch.link);
  const bool has_one_term = mismatch.terms.size() + mismatch.other_terms.size() == 1;
  if (!has_one_term || !read.ours.present() || !read.theirs.present()) return false;

  const Both<const Term&> terms = {here.form(Which::ours)[read.ours], here.form(Which::theirs)[read.theirs]};
  const Which map_side = theirs_if(mismatch.terms.empty());
  const Which fused_side = opposite(map_side);
  const Term& map = terms[map_side];
  if (map.op != kAffine || map.stages.size() != 1) return false;
  const Term& before_map = here.form(map_side)[map.operands[0]];
  if (terms[fused_side].stages.size() != before_map.stages.size() + 1) return false;

  here.explanation.has_moved_stage[fused_side].insert(read[fused_side].term);
  explain_stage(here, terms.ours.stages.back(), terms.theirs.stages.back());
  return true;
}

void explain_wiring(const Focus& here, const std::vector<size_t>& indices) {
  const std::vector<Mismatch>& mismatches = here.models.alignment.mismatches;
  OtherWiring cause{.at_output = here.is_output()};
  for (const size_t index : indices) {
    const auto [ours, theirs] = here.operands(mismatches[index].link);
    cause.read.ours.push_back(ours);
    cause.read.theirs.push_back(theirs);
  }

  Suspect& suspect = here.add(cause, here.main_steps());
  for (size_t i = 0; i < indices.size(); ++i) {
    here.involve(suspect, {producer_of(here.sides.ours, cause.read.ours[i]),
                           producer_of(here.sides.theirs, cause.read.theirs[i])});
  }
  suspect.root = {Root::Kind::mismatch, mismatches[indices.front()].first};
}

OtherSteps other_steps_in(const Focus& here, const Link& link, const TermLists& terms) {
  const auto has_only_casts = [&](Which side) {
    return std::ranges::all_of(terms[side], [&](TermId id) { return here.form(side)[id].op == "Cast"; });
  };
  OtherSteps cause{.steps = steps_of(here, terms),
                   .readers = {{here.terms.ours.steps.front(), here.terms.theirs.steps.front()}},
                   .at_output = here.is_output(),
                   .are_casts = has_only_casts(Which::ours) && has_only_casts(Which::theirs)};

  const auto [ours, theirs] = here.operands(link);
  cause.change_output_type = cause.are_casts && cause.at_output && ours.dtype != theirs.dtype;
  if (!terms.ours.empty() && !terms.theirs.empty()) {
    drop_common_first_stages(here.form(Which::ours)[terms.ours.front()], here.form(Which::theirs)[terms.theirs.front()],
                             cause.steps);
  }
  return cause;
}

void explain_steps(const Focus& here, size_t index) {
  const Mismatch& mismatch = here.models.alignment.mismatches[index];
  TermLists terms = terms_in(mismatch);
  for (const Which side : kBothSides) drop_unfused_map(here, mismatch.link, side, terms);
  for (const Which side : kBothSides) drop_unfused_map_after_shared_layer(here, side, terms);

  const OtherSteps cause = other_steps_in(here, mismatch.link, terms);
  const bool are_missing = cause.steps.theirs.empty();
  const bool are_extra = cause.steps.ours.empty();
  if (are_missing && are_extra) return explain_wiring(here, {index});

  // A side without steps is blamed at the place where they would be.
  StepLists blamed = cause.steps;
  if (are_extra) blamed.ours = producer_of(here.sides.ours, here.operands(mismatch.link).ours);
  if (are_missing) {
    blamed.theirs = {here.terms.theirs.steps.front()};
    // Of a missing shortcut "Conv, BatchNorm, Add", the Add is the culprit.
    const bool ends_in_join = here.form(Which::ours)[terms.ours.back()].operands.size() > 1;
    if (ends_in_join) std::ranges::rotate(blamed.ours, blamed.ours.end() - 1);
  }

  Suspect& suspect = here.add(cause, {blamed.ours, blamed.theirs});
  if (are_missing || are_extra) here.involve(suspect, here.main_steps());
  suspect.root = {Root::Kind::mismatch, mismatch.first};
}

}  // namespace

void explain_mismatches(const Focus& here) {
  std::vector<size_t> rewired;  // they make one finding, as two swapped operands should
  for (const size_t index : here.pair.mismatches) {
    const Mismatch& mismatch = here.models.alignment.mismatches[index];
    const bool is_explained = explain_unfused_stage(here, mismatch);
    if (is_explained) continue;

    const StepLists steps = steps_of(here, terms_in(mismatch));
    const bool follows_from_earlier = mismatch.first != index;
    if (!steps.ours.empty() || !steps.theirs.empty()) {
      explain_steps(here, index);
    } else if (follows_from_earlier) {
      explain_wiring(here, {index});
    } else {
      rewired.push_back(index);
    }
  }
  if (!rewired.empty()) explain_wiring(here, rewired);
}

//   x - 3, x * 0.5, Conv  has its factor fused into the Conv
//   x - 3, x + 0.5, Conv  has both steps in the term before. Only the second step differs, not the two terms
void explain_moved_stage(const Focus& here) {
  const auto& [ours, theirs] = here.terms;
  const bool has_one_input_stage = ours.input_stages.size() + theirs.input_stages.size() == 1;
  if (!has_one_input_stage || !here.pair.mismatches.empty() || !here.pair.aspects.constants) return;
  if (!here.models.comparer.same_stored_weights(ours, theirs)) return;

  const Which fused_side = theirs_if(ours.input_stages.empty());
  const Which map_side = opposite(fused_side);
  const Both<const Operand&> read = here.operands({0, 0});
  const std::vector<Stage>& map_stages = here.form(map_side)[read[map_side]].stages;
  if (map_stages.size() != here.form(fused_side)[read[fused_side]].stages.size() + 1) return;

  const Both<Stage> stages = both_with(fused_side, here.terms[fused_side].input_stages.front(), map_stages.back());
  explain_stage(here, stages.ours, stages.theirs);
  here.explanation.has_moved_stage[fused_side].insert(term_ids(here.pair)[fused_side]);
  here.explanation.has_moved_stage[map_side].insert(read[map_side].term);
}

}  // namespace mxviz::diff

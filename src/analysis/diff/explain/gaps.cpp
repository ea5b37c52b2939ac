// Operators that are missing, extra, replaced or wired differently.
#include <algorithm>

#include "analysis/diff/explain/explainer.h"

namespace mxviz::diff {
namespace {

// The steps that the terms stand for, in data-flow order, but for those that `paired` marks.
std::vector<NodeId> region_steps(const Form& form, const std::vector<TermId>& terms,
                                 const std::vector<bool>* paired = nullptr) {
  std::set<NodeId> steps;
  for (const TermId id : terms) steps.insert(form[id].steps.begin(), form[id].steps.end());
  std::erase_if(steps, [&](NodeId step) { return paired && (*paired)[step]; });
  return {steps.begin(), steps.end()};
}

std::vector<NodeId> producer_of(const Side& side, const Operand& operand) {
  if (!operand.present()) return {};
  return {operand.graph_tensor.present() ? operand.graph_tensor.node : side.form()[operand].steps.back()};
}

bool ends_with_stages(const Term& fused, const Term& map) {
  const auto same = [](const Stage& a, const Stage& b) { return same_step(a.affine, b.affine); };
  const size_t most_stages = fused.stages.size() + (fused.is_layer() ? 1 : 0);
  return map.op == kAffine && map.stages.size() < most_stages &&
         std::equal(map.stages.rbegin(), map.stages.rend(), fused.stages.rbegin(), same);
}

//   3 - x, 2 / x
//   3 - x, x / 2  is one term, but its first step is not at fault
void drop_first_stages(const Term& a, const Term& b, Both<std::vector<NodeId>>& steps) {
  if (a.op != kAffine || b.op != kAffine) return;
  for (size_t i = 0; i < std::min(a.stages.size(), b.stages.size()); ++i) {
    if (std::min(steps.ours.size(), steps.theirs.size()) < 2 || !same_step(a.stages[i].affine, b.stages[i].affine))
      return;
    std::erase(steps.ours, a.stages[i].node);
    std::erase(steps.theirs, b.stages[i].node);
  }
}

bool are_casts(const Form& form, const std::vector<TermId>& terms) {
  return std::ranges::all_of(terms, [&](TermId id) { return form[id].op == "Cast"; });
}

}  // namespace

//   Conv, BatchNorm        is one term
//   Conv, Relu, BatchNorm  is three, but only the Relu is extra
void Explainer::drop_unfused(std::vector<TermId>& region, const Form& form, const Operand& fused, bool fused_in_other) {
  if (region.size() < 2 || !fused.present()) return;
  if (!ends_with_stages((fused_in_other ? other_ : model_).form()[fused], form[region.back()])) return;
  region.pop_back();
  (fused_in_other ? other_unfused_ : unfused_).insert(fused.term);
}

// The same, where a shortcut reads the Conv too. It then has its counterpart already, and Conv, BatchNorm lies in the
// gap.
void Explainer::drop_common_stages(std::vector<TermId>& region, std::vector<TermId>& fused, bool fused_in_other) const {
  if (region.size() < 2 || fused.size() != 1) return;
  const Term& layer = (fused_in_other ? other_ : model_).form()[fused[0]];
  const Term& map = (fused_in_other ? model_ : other_).form()[region.back()];
  if (!(fused_in_other ? other_paired_ : paired_)[layer.steps[0]] || !ends_with_stages(layer, map)) return;
  region.pop_back();
  fused.clear();
}

//   Conv, BatchNorm on axis 1  is one term
//   Conv, BatchNorm on axis 3  is two, so the BatchNorm looks extra when it only has another axis
bool Explainer::explain_unfused_stage(const Mismatch& gap) {
  const auto [x, y] = operands(gap.link);
  if (gap.terms.size() + gap.other_terms.size() != 1 || !x.present() || !y.present()) return false;
  const Term& first = model_.form()[x];
  const Term& second = other_.form()[y];
  const bool ours_is_apart = !gap.terms.empty();
  const Term& apart = ours_is_apart ? first : second;
  const Term& fused = ours_is_apart ? second : first;
  if (apart.op != kAffine || apart.stages.size() != 1) return false;
  const Term& before = (ours_is_apart ? model_ : other_).form()[apart.operands[0]];
  if (fused.stages.size() != before.stages.size() + 1) return false;
  if (ours_is_apart) {
    other_unfused_.insert(y.term);
  } else {
    unfused_.insert(x.term);
  }
  explain_stage(first.stages.back(), second.stages.back());
  return true;
}

//   x - 3, x * 0.5, Conv  has its factor in the Conv
//   x - 3, x + 0.5, Conv  has both steps before it. Only the second step differs, not the two terms
void Explainer::explain_moved_stage() {
  const Term& a = ours();
  const Term& b = theirs();
  const bool one_scales_input = a.input_stages.size() + b.input_stages.size() == 1;
  if (!pair().mismatches.empty() || !pair().aspects.constants || !one_scales_input) return;
  if (!comparer_.same_stored_weights(a, b)) return;
  const auto [x, y] = operands({0, 0});
  const std::vector<Stage>& before = model_.form()[x].stages;
  const std::vector<Stage>& other_before = other_.form()[y].stages;
  if (before.size() + a.input_stages.size() != other_before.size() + b.input_stages.size()) return;
  if (b.input_stages.empty()) {
    explain_stage(a.input_stages[0], other_before.back());
    unfused_.insert(pair().model);
    other_unfused_.insert(y.term);
  } else {
    explain_stage(before.back(), b.input_stages[0]);
    unfused_.insert(x.term);
    other_unfused_.insert(pair().other);
  }
}

void Explainer::explain_gaps() {
  std::vector<size_t> rewired;
  for (const size_t index : pair().mismatches) {
    const Mismatch& gap = alignment_.mismatches[index];
    if (explain_unfused_stage(gap)) continue;
    const bool is_one_sided = gap.terms.empty() || gap.other_terms.empty();
    const bool has_no_steps = region_steps(model_.form(), gap.terms, &paired_).empty() &&
                              region_steps(other_.form(), gap.other_terms, &other_paired_).empty();
    if (!is_one_sided || !has_no_steps) {
      explain_gap(index);
    } else if (gap.first == index) {
      rewired.push_back(index);
    } else {
      explain_rewiring({index});
    }
  }
  if (!rewired.empty()) explain_rewiring(rewired);
}

void Explainer::explain_rewiring(const std::vector<size_t>& gaps) {
  OtherWiring cause{.at_output = ours().op == kOutput};
  for (const size_t index : gaps) {
    const auto [x, y] = operands(alignment_.mismatches[index].link);
    cause.read.ours.push_back(x);
    cause.read.theirs.push_back(y);
  }
  Suspect& suspect = add(cause, our_step(), their_step());
  for (size_t i = 0; i < gaps.size(); ++i) {
    involve(suspect, producer_of(model_, cause.read.ours[i]), producer_of(other_, cause.read.theirs[i]));
  }
  suspect.root = {Root::Kind::gap, alignment_.mismatches[gaps.front()].first};
}

void Explainer::explain_gap(size_t index) {
  const Mismatch& gap = alignment_.mismatches[index];
  const auto [x, y] = operands(gap.link);
  std::vector<TermId> terms = gap.terms;
  std::vector<TermId> other_terms = gap.other_terms;
  if (terms.empty()) drop_unfused(other_terms, other_.form(), x, false);
  if (other_terms.empty()) drop_unfused(terms, model_.form(), y, true);
  drop_common_stages(terms, other_terms, true);
  drop_common_stages(other_terms, terms, false);

  const bool is_one_sided = terms.empty() || other_terms.empty();
  OtherSteps cause{.steps = {region_steps(model_.form(), terms, is_one_sided ? &paired_ : nullptr),
                             region_steps(other_.form(), other_terms, is_one_sided ? &other_paired_ : nullptr)},
                   .readers = {{ours().steps[0], theirs().steps[0]}},
                   .at_output = ours().op == kOutput,
                   .are_casts = are_casts(model_.form(), terms) && are_casts(other_.form(), other_terms)};
  if (!is_one_sided) drop_first_stages(model_.form()[terms[0]], other_.form()[other_terms[0]], cause.steps);
  cause.change_output_type = cause.are_casts && cause.at_output && x.dtype != y.dtype;
  auto [steps, other_steps] = cause.steps;
  if (steps.empty() && other_steps.empty()) return explain_rewiring({index});
  const bool is_lone = steps.empty() || other_steps.empty();
  if (other_steps.empty()) {
    // Of a branch that is cut off, the last step is where it should have joined.
    if (model_.form()[terms.back()].operands.size() > 1) std::ranges::rotate(steps, steps.end() - 1);
    other_steps = {theirs().steps[0]};
  } else if (steps.empty()) {
    steps = producer_of(model_, x);
  }
  Suspect& suspect = add(std::move(cause), steps, other_steps);
  if (is_lone) involve(suspect, our_step(), their_step());
  suspect.root = {Root::Kind::gap, gap.first};
}

}  // namespace mxviz::diff

// Operators that are missing, extra, replaced or wired differently.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "diff/explain/draft.h"
#include "rewrite/rewrite.h"

namespace mxviz::diff {
namespace {

using Proof = Draft::Proof;

bool only_moves(const Term& term) {
  static const std::set<std::string_view> kOps = {"Transpose", "Slice", "Concat", "Expand", "Pad", "Gather", "Resize"};
  return kOps.contains(term.op);
}

// Those of the nodes that the terms stand for, in data-flow order, that `paired` does not mark.
std::vector<NodeId> region_steps(const Form& form, const std::vector<TermId>& terms,
                                 const std::vector<bool>& paired = {}) {
  std::set<NodeId> steps;
  for (const TermId id : terms) steps.insert(form[id].steps.begin(), form[id].steps.end());
  std::erase_if(steps, [&](NodeId step) { return !paired.empty() && paired[step]; });
  return {steps.begin(), steps.end()};
}

std::string formulas_of(const Side& side, Steps steps) {
  constexpr size_t kMostShown = 6;
  std::vector<std::string> words;
  for (const NodeId step : steps.first(std::min(steps.size(), kMostShown))) words.push_back(formula_of(side, step));
  if (steps.size() > kMostShown) words.push_back(fmt::format("{} more", steps.size() - kMostShown));
  return fmt::format("{}", fmt::join(words, ", "));
}

std::string tensor_text(const Side& side, const Operand& operand) {
  if (!operand.present()) return "nothing";
  if (operand.source.present()) return fmt::format("'{}'", side.graph().name_of(operand.source));
  return side.form()[operand].is_leaf() ? "a constant"
                                        : fmt::format("the result of {}", label_of(side, side.form()[operand].steps));
}

std::vector<NodeId> producer_of(const Side& side, const Operand& operand) {
  if (!operand.present()) return {};
  return {operand.source.present() ? operand.source.node : side.form()[operand].steps.back()};
}

bool ends_with_stages(const Term& fused, const Term& map) {
  const auto same = [](const Stage& a, const Stage& b) { return same_affine(a.affine, b.affine); };
  return map.op == kAffine && map.stages.size() < fused.stages.size() + (fused.is_layer() ? 1 : 0) &&
         std::equal(map.stages.rbegin(), map.stages.rend(), fused.stages.rbegin(), same);
}

void note_blocked(Draft& draft, const Side& side, Steps steps) {
  for (const NodeId& step : steps) {
    const Node& node = side.graph()[step];
    if (node.rule || node.is_variable()) continue;
    const auto* reason = node.op == kGapOp ? find_value<std::string>(node.attributes, "reason") : nullptr;
    draft.finding.notes.push_back({.message = fmt::format("{} cannot be compared: {}", label_of(side, {&step, 1}),
                                                          reason ? *reason : "mxviz does not know what it computes")});
    return;
  }
}

}  // namespace

Proof Explainer::proof_of(const Gap& gap) const {
  const auto [x, y] = operands(gap.link);
  std::vector<const Term*> terms;
  terms.reserve(gap.terms.size() + gap.other_terms.size());
  for (const TermId id : gap.terms) terms.push_back(&model_.form()[id]);
  for (const TermId id : gap.other_terms) terms.push_back(&other_.form()[id]);
  const bool both_data = model_.form().is_data(x) && other_.form().is_data(y);
  if (!std::ranges::all_of(terms, &Term::understood)) return Proof::none;
  // What an operator that is kept as it stands makes of its inputs, such as a list of sizes, is not known.
  if (!ours().understood || !theirs().understood) {
    const bool real = both_data && x.is_real();
    if (!real || ours().op != theirs().op || pair().aspects.attributes) return Proof::none;
  }
  if (terms.empty() || !x.present() || !y.present()) return Proof::likely;
  if (!both_data) return Proof::none;

  // The reader may do the work of a scale or a change of layout itself.
  const Aspects& own = pair().aspects;
  const auto is_light = [](const Term* term) { return only_moves(*term) || term->op == kAffine; };
  if ((own.attributes || own.constants || own.affine) && std::ranges::all_of(terms, is_light)) return Proof::none;
  const bool reorders = std::ranges::any_of(terms, [](const Term* term) { return term->op == "Transpose"; });
  if (reorders && own.any() && !ours().is_layer()) return Proof::none;
  if (gap.terms.empty() || gap.other_terms.empty() || surely_different(x.shape.elements(), y.shape.elements())) {
    const bool absent =
        std::ranges::all_of(terms, [](const Term* term) { return term->op == kAffine && !term->affine.is_known(); });
    return absent ? Proof::none : Proof::likely;  // it may have been folded into weights that are absent
  }
  const auto has_one_spelling = [](const Term* term) {
    return !only_moves(*term) && !term->is_layer() && term->op != "MatMul";
  };
  return terms.size() == 2 && std::ranges::all_of(terms, has_one_spelling) ? Proof::likely : Proof::none;
}

// An operator between a layer and its BatchNorm keeps the two apart on that side. That is no second difference.
void Explainer::drop_unfused(std::vector<TermId>& region, const Form& form, const Operand& fused, bool fused_in_other) {
  if (region.size() < 2 || !fused.present()) return;
  if (!ends_with_stages((fused_in_other ? other_ : model_).form()[fused], form[region.back()])) return;
  region.pop_back();
  (fused_in_other ? other_unfused_ : unfused_).insert(fused.term);
}

// The same, where the layer also has readers that take it as it is, and so has its counterpart already.
void Explainer::drop_common_stages(std::vector<TermId>& region, std::vector<TermId>& fused, bool fused_in_other) const {
  if (region.size() < 2 || fused.size() != 1) return;
  const Term& layer = (fused_in_other ? other_ : model_).form()[fused[0]];
  const Term& map = (fused_in_other ? model_ : other_).form()[region.back()];
  if (!(fused_in_other ? other_paired_ : paired_)[layer.steps[0]] || !ends_with_stages(layer, map)) return;
  region.pop_back();
  fused.clear();
}

// Both sides have a map here, but only one could join the layer before it, as they run along different axes.
bool Explainer::explain_unfused_stage(const Gap& gap) {
  const auto [x, y] = operands(gap.link);
  if (gap.terms.size() + gap.other_terms.size() != 1 || !x.present() || !y.present()) return false;
  const Term &first = model_.form()[x], &second = other_.form()[y];
  const bool ours_apart = !gap.terms.empty();
  const Term &apart = ours_apart ? first : second, &fused = ours_apart ? second : first;
  if (apart.op != kAffine || apart.stages.size() != 1 ||
      fused.stages.size() != (ours_apart ? model_ : other_).form()[apart.operands[0]].stages.size() + 1) {
    return false;
  }
  ours_apart ? other_unfused_.insert(y.term) : unfused_.insert(x.term);
  explain_stage(first.stages.back(), second.stages.back());
  return true;
}

// Where one side scales a layer's input, the other has another map, which stayed with what comes before.
void Explainer::explain_moved_stage() {
  const Term &a = ours(), &b = theirs();
  if (!pair().gaps.empty() || !pair().aspects.constants || a.input_stages.size() + b.input_stages.size() != 1 ||
      !comparer_.same_stored_weights(a, b)) {
    return;
  }
  const auto [x, y] = operands({0, 0});
  const std::vector<Stage>&before = model_.form()[x].stages, &other_before = other_.form()[y].stages;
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
  for (const size_t index : pair().gaps) {
    const Gap& gap = alignment_.gaps[index];
    const bool one_sided = gap.terms.empty() || gap.other_terms.empty();
    const bool all_paired = region_steps(model_.form(), gap.terms, paired_).empty() &&
                            region_steps(other_.form(), gap.other_terms, other_paired_).empty();
    if (explain_unfused_stage(gap)) continue;
    if (!one_sided || !all_paired) {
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
  std::vector<std::string> reads, other_reads;
  std::vector<NodeId> producers, other_producers;
  Proof proof = Proof::none;
  bool reorders = false;
  for (const size_t index : gaps) {
    const Gap& gap = alignment_.gaps[index];
    const auto [x, y] = operands(gap.link);
    reads.push_back(tensor_text(model_, x));
    other_reads.push_back(tensor_text(other_, y));
    std::ranges::copy(producer_of(model_, x), std::back_inserter(producers));
    std::ranges::copy(producer_of(other_, y), std::back_inserter(other_producers));
    proof = std::min(proof, proof_of(gap));
    reorders |=
        (x.present() && model_.form()[x].op == "Transpose") || (y.present() && other_.form()[y].op == "Transpose");
  }
  const Contrast contrast = {"input", fmt::format("{}", fmt::join(reads, " and ")),
                             fmt::format("{}", fmt::join(other_reads, " and "))};
  const std::string_view verb = ours().op == kOutput ? "gives" : "reads";
  Draft& draft = add("wiring", Steps(ours().steps).first(1), Steps(theirs().steps).first(1),
                     fmt::format("{} {}", verb, contrast.value), fmt::format("{} {}", verb, contrast.other_value));
  also_blame(draft, producers, other_producers);
  draft.finding.contrasts = {contrast};
  draft.proof = proof;
  draft.reorders = reorders;
  draft.structural = draft.is_gap = true;
  draft.cause = fmt::format("gap {}", alignment_.gaps[gaps.front()].first);
}

void Explainer::explain_gap(size_t index) {
  const Gap& gap = alignment_.gaps[index];
  const auto [x, y] = operands(gap.link);
  std::vector<TermId> terms = gap.terms, other_terms = gap.other_terms;
  if (terms.empty()) drop_unfused(other_terms, other_.form(), x, false);
  if (other_terms.empty()) drop_unfused(terms, model_.form(), y, true);
  drop_common_stages(terms, other_terms, true);
  drop_common_stages(other_terms, terms, false);
  const bool one_sided = terms.empty() || other_terms.empty();
  std::vector<NodeId> steps = region_steps(model_.form(), terms, one_sided ? paired_ : std::vector<bool>());
  std::vector<NodeId> other_steps =
      region_steps(other_.form(), other_terms, one_sided ? other_paired_ : std::vector<bool>());
  if (steps.empty() && other_steps.empty()) return explain_rewiring({index});
  const Contrast contrast = {"operator", steps.empty() ? "none" : formulas_of(model_, steps),
                             other_steps.empty() ? "none" : formulas_of(other_, other_steps)};
  const Steps reader = Steps(ours().steps).first(1), other_reader = Steps(theirs().steps).first(1);
  const auto before = [&](const Side& side, Steps own) {
    return ours().op == kOutput ? "at the output" : fmt::format("before {}", label_of(side, own));
  };

  Draft* draft = nullptr;
  if (!steps.empty() && !other_steps.empty()) {
    draft = &add("operator", steps, other_steps, "computes " + contrast.value, "computes " + contrast.other_value);
  } else if (!steps.empty()) {
    // Of a branch that is cut off, the last node is where it should have joined.
    if (model_.form()[terms.back()].operands.size() > 1) std::ranges::rotate(steps, steps.end() - 1);
    draft = &add("missing", steps, other_reader,
                 fmt::format("{} computes {}, but the other model has no such step {}", label_of(model_, steps),
                             contrast.value, before(other_, other_reader)));
  } else {
    draft = &add("extra", producer_of(model_, x), other_steps,
                 fmt::format("the other model's {} computes {}, but this one has no such step {}",
                             label_of(other_, other_steps), contrast.other_value, before(model_, reader)));
  }
  if (steps.empty() || other_steps.empty()) also_blame(*draft, reader, other_reader);
  const auto all_are = [&](auto test) {
    return std::ranges::all_of(terms, [&](TermId id) { return test(model_.form()[id]); }) &&
           std::ranges::all_of(other_terms, [&](TermId id) { return test(other_.form()[id]); });
  };
  const bool casts = all_are([](const Term& term) { return term.op == "Cast"; });
  if (casts) draft->finding.code = "dtype";
  note_blocked(*draft, model_, steps);
  note_blocked(*draft, other_, other_steps);
  draft->finding.contrasts = {contrast};
  draft->is_final = casts && x.dtype != y.dtype && ours().op == kOutput;
  draft->proof = draft->is_final ? Proof::certain : proof_of({gap.link, terms, other_terms});
  draft->structural = draft->is_gap = true;
  // Of a layer that has its counterpart already, only the map that it took in is at issue.
  const auto only_maps = [](const Form& form, const std::vector<TermId>& region, const std::vector<bool>& paired) {
    return std::ranges::all_of(region, [&](TermId id) {
      return form[id].op == kAffine || (form[id].is_layer() && paired[form[id].steps[0]]);
    });
  };
  draft->may_cancel = only_maps(model_.form(), terms, paired_) && only_maps(other_.form(), other_terms, other_paired_);
  draft->reorders = !all_are([](const Term& term) { return term.op != "Transpose"; });
  draft->cause = fmt::format("gap {}", gap.first);
  draft->kind = contrast.value + contrast.other_value;
}

}  // namespace mxviz::diff

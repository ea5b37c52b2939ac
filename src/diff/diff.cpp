#include "diff/diff.h"

#include <algorithm>

#include "diff/explain/judge.h"
#include "diff/interface.h"

namespace mxviz::diff {
namespace {

// Each round of repairs goes through the whole graph and folds its constants anew, so large graphs get fewer.
size_t most_rounds(const Side& side) {
  constexpr size_t kLeastRounds = 8, kNodesInAllRounds = 40'000, kNumbersInAllRounds = size_t{1} << 23;
  const size_t by_nodes = std::max(kLeastRounds, kNodesInAllRounds / (side.graph().size() + 1));
  const size_t numbers = kNumbersInAllRounds + kLeastRounds * side.form().stored;
  return std::min(by_nodes, 1 + numbers / (side.form().derived + 1));
}

Analysis at_shapes(const Analysis& given, const Givens& givens) {
  if (givens.empty()) return given;
  Analysis analysis = analyse(given.graph, givens);
  Findings findings = given.findings;
  std::erase_if(findings, [&](const Finding& finding) { return depends_on_shapes(finding, given.graph); });
  std::set<std::string> known;
  for (const Finding& finding : findings) known.insert(finding.message);
  std::erase_if(analysis.findings, [&](const Finding& finding) { return known.contains(finding.message); });
  append(findings, std::move(analysis.findings));
  analysis.findings = std::move(findings);
  return analysis;
}

bool lacks_weights(const Side& side, const std::map<std::string, size_t>& inputs) {
  return std::ranges::any_of(side.graph().free_variables(),
                             [&](NodeId id) { return !inputs.contains(side.graph()[id].name); });
}

// The node whose result a term is, if there is one.
std::optional<NodeId> maker_of(const Side& side, const Term& term) {
  const NodeId step = term.is_layer() || !term.understood ? term.steps.front() : term.steps.back();
  const bool whole = term.is_layer() || side.facts()[{step}].shape == term.shape;
  const bool one_of_many = term.op == "Slice" && side.graph()[step].outputs.size() > 1;
  return whole && !one_of_many && term.op != kOutput && term.op != kInput ? std::optional(step) : std::nullopt;
}

// The other model's terms that do not agree, with their counterparts.
std::map<TermId, TermId> faulty_terms(const Side& other, const Alignment& alignment) {
  std::map<TermId, TermId> faulty;
  for (const Pair& pair : alignment.pairs) {
    if (!pair.is_clean() || other.is_misfit(other.form()[pair.other].steps[0])) faulty.emplace(pair.other, pair.model);
    for (const size_t index : pair.gaps) {
      const Gap& gap = alignment.gaps[index];
      if (gap.terms.empty() || gap.other_terms.empty()) continue;
      // What an unknown operator gives is taken from the term in its place.
      const bool unknown = !other.graph()[other.form()[gap.other_terms.front()].steps[0]].rule;
      if (unknown && gap.terms.size() > 1) faulty.emplace(gap.other_terms.front(), gap.terms.front());
      if (is_printable(other.form()[gap.other_terms.back()].shape) || gap.other_terms.size() == 1) {
        faulty.emplace(gap.other_terms.back(), gap.terms.back());
      }
    }
  }
  return faulty;
}

// Pins the nodes that are the first on their way to give a wrong number of elements. False when there are none.
bool pin_wrong_shapes(const Side& model, Side& other, const Alignment& alignment) {
  std::vector<bool> unsettled(other.form().terms.size());
  const std::map<TermId, TermId> faulty = faulty_terms(other, alignment);
  bool pinned = false;
  for (TermId b = 0; b < unsettled.size(); ++b) {
    const Term& term = other.form()[b];
    unsettled[b] =
        std::ranges::any_of(term.operands, [&](const Operand& x) { return x.present() && unsettled[x.term]; });
    if (unsettled[b] || !faulty.contains(b)) continue;
    const auto source = maker_of(model, model.form()[faulty.at(b)]), step = maker_of(other, term);
    if (!source || !step || other.is_pinned(*step)) continue;
    const Shape &wanted = model.facts()[{*source}].shape, &has = other.facts()[{*step}].shape;
    const bool wrong = other.is_misfit(*step) || !is_printable(has)
                           ? wanted != has
                           : surely_different(wanted.elements(), has.elements());
    if (!wrong || !is_printable(wanted)) continue;
    std::vector<TensorFacts> outputs(other.graph()[*step].outputs.size());
    for (uint32_t i = 0; i < std::min(outputs.size(), model.graph()[*source].outputs.size()); ++i) {
      outputs[i] = model.facts()[{*source, i}];
    }
    other.pin(*step, std::move(outputs));
    pinned = unsettled[b] = true;
  }
  return pinned;
}

}  // namespace

Comparison compare(const Analysis& model, const Analysis& other) {
  InputPairing inputs = pair_inputs(model, other);
  Comparison comparison{.model = at_shapes(model, inputs.givens), .other = at_shapes(other, inputs.other_givens)};
  Side first(comparison.model), second(comparison.other);
  const bool keep_neutral = lacks_weights(first, inputs.slots) || lacks_weights(second, inputs.other_slots);
  OutputPairing outputs = pair_outputs(first, second, inputs, keep_neutral);
  std::ranges::move(outputs.findings, std::back_inserter(inputs.findings));

  first.normalise(inputs.slots, outputs.heads, keep_neutral);
  WeightVerdicts verdicts;
  for (size_t round = 1;; ++round) {
    second.normalise(inputs.other_slots, outputs.other_heads, keep_neutral);
    const Comparer comparer(first.form(), second.form(), verdicts);
    const Alignment alignment = align(comparer);
    if (round < most_rounds(second) && pin_wrong_shapes(first, second, alignment)) continue;
    comparison.result = judge(first, second, comparer, alignment, std::move(inputs.findings));
    return comparison;
  }
}

}  // namespace mxviz::diff

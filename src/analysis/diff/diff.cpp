#include "analysis/diff/diff.h"

#include <algorithm>

#include "analysis/diff/explain/judge.h"
#include "analysis/diff/interface.h"
#include "ops/onnx_ops/access.h"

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
  analysis.producer = given.producer;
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
    for (const size_t index : pair.mismatches) {
      const Mismatch& gap = alignment.mismatches[index];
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

bool lacks_what_model_has(const Side& model, const Side& other) {
  const Analysis& given = model.given();
  bool has_weights = false;
  for (NodeId id = 0; id < given.graph.size(); ++id) {
    has_weights =
        has_weights || (given.graph[id].value && (model.is_mxnet() || !onnx_ops::is_setting(given.graph, id)));
  }
  return has_weights && other.form().absent_weights > model.form().absent_weights;
}

class Comparing {
 public:
  Comparing(const Comparison& models, InputPairing inputs, bool structure_only)
      : model_(models.model), other_(models.other), inputs_(std::move(inputs)), structure_only_(structure_only) {
    reading_.shared_weights = inputs_.shared_weights;
    reading_.keep_neutral = lacks_weights(model_, inputs_.slots) || lacks_weights(other_, inputs_.other_slots);
    outputs_ = pair_outputs(model_, other_, inputs_, reading_);
  }

  Result by_normal_forms() {
    model_.normalise(inputs_.slots, outputs_.heads, reading_);
    for (size_t round = 1;; ++round) {
      other_.normalise(inputs_.other_slots, outputs_.other_heads, reading_);
      const Comparer comparer(model_.form(), other_.form(), verdicts_);
      const Alignment alignment = align(comparer);
      if (round >= most_rounds(other_) || !pin_wrong_shapes(model_, other_, alignment))
        return judged(comparer, alignment);
    }
  }

  // Costs time and memory for each element that is moved, and explains nothing. So it is only a second try at a proof.
  std::optional<Result> by_traced_moves() {
    reading_.trace_moves = true;
    other_.unpin_all();
    model_.normalise(inputs_.slots, outputs_.heads, reading_);
    other_.normalise(inputs_.other_slots, outputs_.other_heads, reading_);
    const Comparer comparer(model_.form(), other_.form(), verdicts_);
    const Alignment alignment = number_equal_terms(comparer);
    const auto joins_outputs = [&](const Pair& pair) { return model_.form()[pair.model].op == kOutput; };
    if (std::ranges::count_if(alignment.pairs, joins_outputs) != std::ssize(outputs_.heads)) return std::nullopt;
    return judged(comparer, alignment);
  }

  // The verdict is open, and among what is not proven something moves elements.
  bool may_gain_from_tracing(const Result& result) const {
    const auto moves = [](const Side& side, const std::vector<NodeId>& nodes) {
      return std::ranges::any_of(nodes, [&](NodeId id) {
        const Family family = side.given().graph[id].family;
        return family == Family::reshaping || family == Family::indexing || family == Family::arithmetic;
      });
    };
    return result.verdict == Verdict::undecided && std::ranges::any_of(result.findings, [&](const Difference& finding) {
             return finding.code == kUnproven &&
                    (moves(model_, finding.node_ids) || moves(other_, finding.other_node_ids));
           });
  }

 private:
  Result judged(const Comparer& comparer, const Alignment& alignment) const {
    Suspects suspects = inputs_.suspects;
    suspects.insert(suspects.end(), outputs_.suspects.begin(), outputs_.suspects.end());
    if (!structure_only_ && lacks_what_model_has(model_, other_))
      suspects.push_back({.cause = Remark::other_lacks_weights});
    return judge(model_, other_, comparer, alignment, std::move(suspects));
  }

  Side model_, other_;
  InputPairing inputs_;
  OutputPairing outputs_;
  FormOptions reading_;
  WeightVerdicts verdicts_;
  bool structure_only_;
};

}  // namespace

Comparison compare(const Analysis& model, const Analysis& other, bool structure_only) {
  InputPairing inputs = pair_inputs(model, other);
  Comparison comparison{.model = at_shapes(model, inputs.givens), .other = at_shapes(other, inputs.other_givens)};
  Comparing comparing(comparison, std::move(inputs), structure_only);
  comparison.result = comparing.by_normal_forms();
  if (comparing.may_gain_from_tracing(comparison.result)) {
    if (std::optional<Result> proven = comparing.by_traced_moves()) comparison.result = std::move(*proven);
  }
  return comparison;
}

}  // namespace mxviz::diff

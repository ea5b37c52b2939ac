#include "diff/explain/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "diff/explain/defects.h"
#include "diff/explain/settle.h"
#include "diff/explain/validity.h"
#include "diff/matches.h"
#include "diff/sorting.h"

namespace mxviz::diff {
namespace {

void merge_causes(Drafts& drafts, const Side& model, const Side& other) {
  std::map<std::string, size_t> first_of;
  Drafts merged;
  for (Draft& draft : drafts) {
    const std::string cause = draft.cause.empty()
                                  ? fmt::format("{} {}", fmt::join(draft.finding.node_ids, ","), draft.finding.message)
                                  : draft.cause;
    const auto [first, is_new] = first_of.try_emplace(cause, merged.size());
    if (is_new) {
      merged.push_back(std::move(draft));
      continue;
    }
    Draft& kept = merged[first->second];
    if (draft.is_error() && !kept.is_error()) std::swap(kept, draft);
    for (const NodeId id : draft.finding.node_ids) blame(kept.finding, model.given().graph, id, false);
    for (const NodeId id : draft.finding.other_node_ids) blame(kept.finding, other.given().graph, id, true);
  }
  drafts = std::move(merged);
}

// That a result is not as the file declares it says nothing new beside another error.
void drop_symptoms(Drafts& drafts) {
  const auto is_symptom = [](const Draft& draft) { return draft.finding.code.starts_with("declared-"); };
  if (std::ranges::any_of(drafts, [&](const Draft& draft) { return draft.is_error() && !is_symptom(draft); })) {
    std::erase_if(drafts, is_symptom);
  }
}

std::vector<Difference> numbered(Drafts drafts, const Graph& graph) {
  sort_stably(drafts,
              [](const Draft& draft) { return draft.finding.node_ids.empty() ? kNoNode : draft.finding.node_ids[0]; });
  std::map<std::string, size_t> numbers;
  std::vector<Difference> findings;
  for (Draft& draft : drafts) {
    Difference& finding = findings.emplace_back(std::move(draft.finding));
    const std::string op = finding.node_ids.empty() || draft.of_file || finding.code.ends_with("-output")
                               ? ""
                               : graph[finding.node_ids[0]].op;
    const std::string kind = fmt::format("{} {} {}", finding.code, op, draft.kind);
    if (finding.severity == Severity::note) continue;
    finding.number =
        numbers.try_emplace(finding.defect.empty() ? kind : finding.defect, numbers.size() + 1).first->second;
  }
  return findings;
}

void mark_states(Result& result, const Side& model, const Side& other) {
  using State = Match::State;
  std::vector<State> states(model.given().graph.size()), other_states(other.given().graph.size());
  const auto worsen = [](State& state, State by) {
    if (state != State::different && by != State::equal) state = by;
  };
  for (const Difference& finding : result.findings) {
    if (finding.severity != Severity::error && finding.code != kUnproven) continue;
    const State state = finding.severity == Severity::error ? State::different : State::undecided;
    for (const NodeId id : finding.node_ids) worsen(states[id], state);
    for (const NodeId id : finding.other_node_ids) worsen(other_states[id], state);
  }
  for (Match& match : result.matches) {
    for (const NodeId id : match.nodes) worsen(match.state, states[id]);
    for (const NodeId id : match.other_nodes) worsen(match.state, other_states[id]);
  }
}

Draft first_doubt(const Side& model, const Side& other, const Alignment& alignment) {
  const Pair& pair = *std::ranges::find_if_not(alignment.pairs, &Pair::is_clean);
  const std::vector<NodeId>&steps = model.form()[pair.model].steps, &other_steps = other.form()[pair.other].steps;
  Draft draft;
  draft.finding.message = fmt::format("{} was not proven equal to the other model's {}", label_of(model, steps),
                                      label_of(other, other_steps));
  for (const NodeId id : model.origins(steps)) blame(draft.finding, model.given().graph, id, false);
  for (const NodeId id : other.origins(other_steps)) blame(draft.finding, other.given().graph, id, true);
  draft.leave_unproven("run both models to be sure");
  return draft;
}

// An extra node is best found from what comes before it in the other model, wherever the normal form has moved it.
void place_extras(Drafts& drafts, const Side& model, const Side& other, const Counterparts& counterparts) {
  for (Draft& draft : drafts) {
    Difference& finding = draft.finding;
    if ((finding.code != "extra" && !finding.node_ids.empty()) || finding.other_node_ids.empty()) continue;
    const std::vector<NodeId> rest = std::exchange(finding.node_ids, {});
    finding.nodes.clear();
    const NodeId extra = finding.other_node_ids[0];
    const auto& inputs = other.given().graph[extra].inputs;
    const auto data = std::ranges::find_if(
        inputs, [&](TensorRef input) { return input.present() && !other.given().facts[input].value; });
    const bool stands_apart =
        finding.code == "extra" && data != inputs.end() && other.given().graph[extra].family != Family::layer;
    blame(finding, model.given().graph, counterparts.of(stands_apart ? data->node : extra), false);
    for (const Use& use : stands_apart ? other.given().graph.uses(extra) : std::vector<Use>()) {
      blame(finding, model.given().graph, counterparts.of(use.node), false);
    }
    if (finding.node_ids.size() < 2) {
      for (const NodeId id : rest) blame(finding, model.given().graph, id, false);
    }
  }
}

}  // namespace

Result judge(const Side& model, const Side& other, const Comparer& comparer, const Alignment& alignment,
             std::vector<Difference> earlier) {
  Result result{.weights_compared = !model.form().lacks_weights && !other.form().lacks_weights,
                .matches = matches_of(model, other, alignment)};
  const Counterparts counterparts(model, other, result.matches);
  Drafts drafts = Explainer(model, other, comparer, alignment).run();
  for (Difference& finding : earlier) drafts.push_back({.finding = std::move(finding)});
  place_extras(drafts, model, other, counterparts);
  add_faults_of_files(drafts, model, other, counterparts);
  for (Draft& draft : drafts) recognise_defect(draft.finding, model, other);
  merge_causes(drafts, model, other);
  settle(drafts, comparer, alignment);
  merge_causes(drafts, model, other);
  drop_symptoms(drafts);

  // The verdict rests on the alignment itself, so that no slip in explaining it can pass for a proof.
  const bool proven = std::ranges::all_of(alignment.pairs, &Pair::is_clean);
  result.verdict = std::ranges::any_of(drafts, &Draft::is_error) ? Verdict::different
                   : proven                                      ? Verdict::equivalent
                                                                 : Verdict::undecided;
  if (result.verdict == Verdict::undecided &&
      std::ranges::none_of(drafts, [](const Draft& draft) { return draft.finding.code == kUnproven; })) {
    drafts.push_back(first_doubt(model, other, alignment));
  }
  if (!result.weights_compared) {
    drafts.push_back({.finding = {{.severity = Severity::note,
                                   .code = "structure-only",
                                   .message = "some weights are absent, so the verdict covers structure only",
                                   .help = "give the weights with --params"}}});
  }
  result.findings = numbered(std::move(drafts), model.given().graph);
  mark_states(result, model, other);
  return result;
}

}  // namespace mxviz::diff

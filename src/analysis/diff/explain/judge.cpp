#include "analysis/diff/explain/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/diff/explain/defects.h"
#include "analysis/diff/explain/explainer.h"
#include "analysis/diff/explain/settle.h"
#include "analysis/diff/explain/validity.h"
#include "analysis/diff/explain/wording.h"
#include "analysis/diff/matches.h"
#include "analysis/diff/sorting.h"

namespace mxviz::diff {
namespace {

// A pair that nothing explains is a suspect too, unless a neighbour's explanation takes it in.
void add_unexplained(Suspects& suspects, const Side& model, const Side& other, const Alignment& alignment) {
  const auto pair = std::ranges::find_if_not(alignment.pairs, &Pair::is_clean);
  const auto counts = [](const Suspect& suspect) {
    return suspect.pair != kNoPair && suspect.standing() != Standing::remark;
  };
  if (pair == alignment.pairs.end() || std::ranges::any_of(suspects, counts)) return;
  const NodeId ours = model.origin(model.form()[pair->model].steps[0]);
  const NodeId theirs = other.origin(other.form()[pair->other].steps[0]);
  suspects.emplace_back(Suspect::at(ours, theirs, Unexplained())).pair = pair - alignment.pairs.begin();
}

// An extra node is best found from its neighbours in the other model, wherever the normal form has moved it.
void place_extra(Suspect& suspect, const Side& other, const Counterparts& counterparts) {
  const auto* steps = suspect.as<OtherSteps>();
  const bool is_extra = steps && steps->steps.ours.empty() && !steps->are_casts;
  if ((!is_extra && !suspect.nodes.empty()) || suspect.other_nodes.empty()) return;
  const Analysis& given = other.given();
  const NodeId extra = suspect.other_nodes[0];
  const std::vector<TensorRef>& inputs = given.graph[extra].inputs;
  const auto data =
      std::ranges::find_if(inputs, [&](TensorRef input) { return input.present() && !given.facts[input].value; });
  const bool stands_apart = is_extra && data != inputs.end() && given.graph[extra].family != Family::layer;
  std::vector<NodeId> neighbours;
  for (const Use& use : stands_apart ? given.graph.uses(extra) : std::vector<Use>()) {
    neighbours.push_back(counterparts.of(use.node));
  }
  neighbours.push_back(counterparts.of(stands_apart ? data->node : extra));
  const std::vector<NodeId> rest = std::exchange(suspect.nodes, {});
  suspect.involve(neighbours, {});
  if (suspect.nodes.size() < 2) suspect.involve(rest, {});
}

// An error speaks for all that has its root.
void merge_roots(Suspects& suspects) {
  std::map<Root, size_t> first_of;
  Suspects merged;
  for (Suspect& suspect : suspects) {
    const auto [first, is_new] = first_of.try_emplace(suspect.root, merged.size());
    if (is_new || suspect.root == Root()) {
      merged.push_back(std::move(suspect));
      continue;
    }
    Suspect& kept = merged[first->second];
    if (suspect.is_error() && !kept.is_error()) std::swap(kept, suspect);
    kept.involve(suspect.nodes, suspect.other_nodes);
  }
  suspects = std::move(merged);
}

void add_remarks(Suspects& suspects, const Side& model, const Side& other, const Result& result) {
  const auto is_doubt = [](const Suspect& suspect) { return suspect.as<Remark>() != nullptr; };
  if (!result.weights_compared && std::ranges::none_of(suspects, is_doubt))
    suspects.push_back({.cause = Remark::structure_only});
  for (const Finding& caveat : model.caveats()) suspects.push_back({.cause = Caveat{caveat}, .nodes = caveat.node_ids});
  for (const Finding& caveat : other.caveats()) {
    suspects.push_back({.cause = Caveat{caveat, true}, .other_nodes = caveat.node_ids});
  }
  const Side& file = model.is_mxnet() ? other : model;
  const bool is_own_export = model.is_mxnet() != other.is_mxnet() && file.given().producer.name == "mxviz";
  if (is_own_export && result.verdict == Verdict::equivalent) {
    suspects.push_back({.cause = Remark::one_translation});
  }
}

Worded with_defect(Suspect suspect, const Side& model, const Side& other) {
  std::optional<KnownDefect> defect;
  if (!suspect.ruling.is_doubt()) defect = known_defect(suspect, model, other);
  if (defect) std::swap(suspect.nodes.front(), *std::ranges::find(suspect.nodes, defect->node));
  Worded worded = put_in_words(suspect, model, other);
  if (defect) {
    worded.finding.defect = defect->name;
    worded.finding.help =
        fmt::format("{}{}", defect->remedy, suspect.is_error() ? ". 'mxviz export' gets it right" : "");
  }
  // Repeats are at one kind of operator, unless the operator has nothing to do with it.
  const bool is_anywhere = suspect.nodes.empty() || suspect.as<InvalidFile>() || suspect.as<LoneOutput>();
  const std::string op = is_anywhere ? "" : model.given().graph[suspect.nodes[0]].op;
  worded.kind = defect ? std::string(defect->name) : fmt::format("{} {} {}", worded.finding.code, op, worded.kind);
  return worded;
}

std::vector<Difference> findings_of(const Suspects& suspects, const Side& model, const Side& other) {
  std::vector<Worded> entries;
  std::set<std::pair<std::vector<NodeId>, std::string>> said;  // one node can be in several terms
  for (const Suspect& suspect : suspects) {
    Worded worded = with_defect(suspect, model, other);
    if (said.emplace(worded.finding.node_ids, worded.finding.message).second) entries.push_back(std::move(worded));
  }
  sort_stably(entries,
              [](const Worded& entry) { return entry.finding.node_ids.empty() ? kNoNode : entry.finding.node_ids[0]; });
  std::map<std::string, size_t> numbers;
  std::vector<Difference> findings;
  for (Worded& entry : entries) {
    Difference& finding = findings.emplace_back(std::move(entry.finding));
    if (finding.severity != Severity::note)
      finding.number = numbers.try_emplace(entry.kind, numbers.size() + 1).first->second;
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

}  // namespace

Result judge(const Side& model, const Side& other, const Comparer& comparer, const Alignment& alignment,
             Suspects earlier) {
  Result result{.weights_compared = model.form().absent_weights + other.form().absent_weights == 0,
                .matches = matches_of(model, other, alignment)};
  const Counterparts counterparts(model, other, result.matches);
  Suspects suspects = Explainer(model, other, comparer, alignment).run();
  add_unexplained(suspects, model, other, alignment);
  std::ranges::move(earlier, std::back_inserter(suspects));
  SizeSearch sizes(model, other);
  const bool are_valid = model.faults().empty() && other.faults().empty();
  if (are_valid) std::ranges::move(sizes.compare_requirements(), std::back_inserter(suspects));
  for (Suspect& suspect : suspects) place_extra(suspect, other, counterparts);
  add_faults_of_files(suspects, model, other, counterparts);

  // The proof is the alignment itself, so that no slip in explaining it can pass for one.
  const bool is_proven = std::ranges::all_of(alignment.pairs, &Pair::is_clean);
  settle(suspects, model, other, comparer, alignment, sizes);
  merge_roots(suspects);
  const bool has_doubt =
      std::ranges::any_of(suspects, [](const Suspect& suspect) { return suspect.ruling.is_doubt(); });
  result.verdict = is_proven && !has_doubt ? Verdict::equivalent : Verdict::undecided;
  if (std::ranges::any_of(suspects, &Suspect::is_error)) result.verdict = Verdict::different;

  add_remarks(suspects, model, other, result);
  result.findings = findings_of(suspects, model, other);
  mark_states(result, model, other);
  return result;
}

}  // namespace mxviz::diff

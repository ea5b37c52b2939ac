#include "report/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/diag/phrases.h"
#include "report/findings.h"

namespace mxviz::report {
namespace {

using diff::Difference;
using diff::Match;
using diff::Verdict;
using Repeats = std::vector<const Difference*>;
using Entries = std::map<size_t, Repeats>;  // by number

// " at data 1×3×16×16"
std::string input_shapes(const Analysis& analysis) {
  constexpr size_t kMostInputs = 4;
  std::vector<std::string> inputs;
  for (NodeId id = 0; id < analysis.graph.size(); ++id) {
    const Shape& shape = analysis.facts[{id}].shape;
    if (analysis.roles[id] != Role::input || !shape.has_rank()) continue;
    inputs.push_back(fmt::format("{} {}", analysis.graph[id].name, shape.str()));
  }

  if (inputs.empty()) return "";
  if (inputs.size() > kMostInputs) return " at the given shapes";
  return fmt::format(" at {}", fmt::join(inputs, ", "));
}

// ", where N is 2"
std::string restrictions(const diff::Result& result) {
  constexpr size_t kLongest = 60;
  if (result.verdict != Verdict::equivalent) return "";

  std::vector<std::string_view> conditions;
  for (const Difference& finding : result.findings) {
    if (finding.code == "restricted-size") conditions.emplace_back(finding.contrasts.at(0).value);
  }
  if (conditions.empty()) return "";

  const std::string all = fmt::to_string(fmt::join(conditions, " and "));
  return all.size() > kLongest ? ", where the notes below allow" : ", where " + all;
}

// "2 faults and 1 unproven region"
std::string verdict_summary(const diff::Result& result, const Entries& entries) {
  if (result.verdict == Verdict::equivalent) {
    return result.weights_compared ? "every output is proven equal" : "the structure is proven equal";
  }

  size_t faults = 0;
  size_t doubts = 0;
  for (const auto& [number, repeats] : entries) {
    if (repeats.front()->severity == Severity::error) ++faults;
    if (repeats.front()->code == diff::kUnproven) ++doubts;
  }

  const std::string regions = counted(doubts, "unproven region");
  if (result.verdict == Verdict::undecided) return "no fault, but " + regions;
  if (doubts == 0) return counted(faults, "fault");
  return fmt::format("{} and {}", counted(faults, "fault"), regions);
}

Ink verdict_ink(Verdict verdict) {
  if (verdict == Verdict::equivalent) return Ink::green;
  return verdict == Verdict::different ? Ink::red : Ink::yellow;
}

std::string verdict_line(const diff::Comparison& comparison, const Entries& entries, const Terminal& terminal) {
  const diff::Result& result = comparison.result;
  const std::string verdict = terminal.paint(name_of(result.verdict), verdict_ink(result.verdict));
  const std::string details = verdict_summary(result, entries) + input_shapes(comparison.model) + restrictions(result);
  return fmt::format("{}: {}\n", verdict, printable(details));
}

// The culprits of the repeats, each once, without that of the first finding.
std::vector<std::string> further_culprits(const Repeats& repeats) {
  std::vector<std::string> culprits;
  std::set<std::string> seen;
  for (const Difference* repeat : repeats) {
    const std::vector<std::string>& names = repeat->nodes.empty() ? repeat->other_nodes : repeat->nodes;
    if (names.empty()) continue;
    const bool is_new = seen.insert(names.front()).second;
    if (is_new && repeat != repeats.front()) culprits.push_back(names.front());
  }
  return culprits;
}

// The first finding, with a note on the rest.
Finding gathered(const Repeats& repeats, std::string_view full_list) {
  Finding finding = *repeats.front();
  if (repeats.size() == 1) return finding;

  const std::vector<std::string> culprits = further_culprits(repeats);
  const std::string times = counted(repeats.size() - 1, "more time");
  const std::string places = culprits.empty() ? "" : ", at " + listed(culprits);
  finding.notes.push_back({.message = fmt::format("likewise {}{}; {} lists each", times, places, full_list)});
  return finding;
}

std::string_view state_name(Match::State state) {
  if (state == Match::State::equal) return "equal";
  return state == Match::State::different ? "different" : "undecided";
}

Json difference_json(const Difference& finding) {
  std::vector<Json> values;
  values.reserve(finding.contrasts.size());
  for (const diff::Contrast& contrast : finding.contrasts) {
    values.push_back(Json::object(
        {{"subject", contrast.subject}, {"value", contrast.value}, {"other_value", contrast.other_value}}));
  }

  Json::Members members = finding_members(finding);
  members.insert(members.end(), {{"number", finding.number == 0 ? Json() : Json(finding.number)},
                                 {"defect", finding.defect.empty() ? Json() : Json(finding.defect)},
                                 {"values", Json::array(values)}});
  return Json::object(members);
}

}  // namespace

std::vector<std::string> node_names(const Graph& graph, const std::vector<NodeId>& ids) {
  std::vector<std::string> names;
  std::set<std::string_view> seen;  // the helpers of an ONNX node have its name
  for (const NodeId id : ids) {
    const bool is_new = seen.insert(graph[id].name).second;
    if (is_new || graph.dialect() != Dialect::onnx) names.push_back(graph[id].name);
  }
  return names;
}

std::string comparison_text(const diff::Comparison& comparison, const Terminal& terminal, std::string_view full_list) {
  Entries entries;
  Findings remarks;
  for (const Difference& finding : comparison.result.findings) {
    if (finding.number == 0) {
      remarks.push_back(finding);
    } else {
      entries[finding.number].push_back(&finding);
    }
  }

  std::string text = verdict_line(comparison, entries, terminal);
  for (const auto& [number, repeats] : entries) {
    const std::string label = terminal.paint(fmt::format("{}.", number), Ink::bold);
    text += fmt::format("\n{} {}", label, findings_text({gathered(repeats, full_list)}, terminal));
  }
  return remarks.empty() ? text : text + "\n" + findings_text(remarks, terminal);
}

Json::Members comparison_json(const diff::Comparison& comparison) {
  const diff::Result& result = comparison.result;
  std::vector<Json> matches;
  matches.reserve(result.matches.size());
  for (const Match& match : result.matches) {
    matches.push_back(Json::object({{"nodes", node_names(comparison.model.graph, match.nodes)},
                                    {"other_nodes", node_names(comparison.other.graph, match.other_nodes)},
                                    {"state", state_name(match.state)}}));
  }

  std::vector<Json> findings(result.findings.size());
  std::ranges::transform(result.findings, findings.begin(), difference_json);
  return {{"verdict", name_of(result.verdict)},
          {"weights_compared", result.weights_compared},
          {"matches", Json::rows(matches)},
          {"findings", Json::rows(findings)}};
}

}  // namespace mxviz::report

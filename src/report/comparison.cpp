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

std::string input_shapes(const Analysis& analysis) {
  constexpr size_t kMostInputs = 4;
  std::vector<std::string> inputs;
  for (NodeId id = 0; id < analysis.graph.size(); ++id) {
    const Shape& shape = analysis.facts[{id}].shape;
    if (analysis.roles[id] != Role::input || !shape.has_rank()) continue;
    inputs.push_back(fmt::format("{} {}", analysis.graph[id].name, shape.str()));
  }
  if (inputs.size() > kMostInputs) return " at the given shapes";
  return inputs.empty() ? "" : fmt::format(" at {}", fmt::join(inputs, ", "));
}

std::string restrictions(const diff::Result& result) {
  constexpr size_t kLongest = 60;
  std::vector<std::string_view> conditions;
  for (const Difference& finding : result.findings) {
    if (finding.code == "restricted-size") conditions.emplace_back(finding.contrasts.at(0).value);
  }
  if (conditions.empty() || result.verdict != Verdict::equivalent) return "";
  const std::string all = fmt::to_string(fmt::join(conditions, " and "));
  return all.size() > kLongest ? ", where the notes below allow" : ", where " + all;
}

std::string verdict_line(const diff::Comparison& comparison, const std::map<size_t, Repeats>& entries,
                         const Terminal& terminal) {
  const diff::Result& result = comparison.result;
  const auto entries_that = [&](auto test) {
    return static_cast<size_t>(
        std::ranges::count_if(entries, [&](const auto& entry) { return test(*entry.second.front()); }));
  };
  const size_t faults = entries_that([](const Difference& first) { return first.severity == Severity::error; });
  const size_t doubts = entries_that([](const Difference& first) { return first.code == diff::kUnproven; });
  std::string summary = result.weights_compared ? "every output is proven equal" : "the structure is proven equal";
  Ink ink = Ink::green;
  if (result.verdict == Verdict::different) {
    summary = counted(faults, "fault");
    if (doubts > 0) summary += fmt::format(" and {}", counted(doubts, "unproven region"));
    ink = Ink::red;
  } else if (result.verdict == Verdict::undecided) {
    summary = fmt::format("no fault, but {}", counted(doubts, "unproven region"));
    ink = Ink::yellow;
  }
  return fmt::format("{}: {}\n", terminal.paint(name_of(result.verdict), ink),
                     printable(summary + input_shapes(comparison.model) + restrictions(result)));
}

Finding gathered(const Repeats& repeats) {
  Finding finding = *repeats.front();
  std::vector<std::string> places;
  std::set<std::string> seen;
  for (const Difference* repeat : repeats) {
    const std::vector<std::string>& names = repeat->nodes.empty() ? repeat->other_nodes : repeat->nodes;
    if (!names.empty() && seen.insert(names.front()).second && repeat != repeats.front())
      places.push_back(names.front());
  }
  if (repeats.size() == 1) return finding;
  finding.notes.push_back(
      {.message = fmt::format("likewise {}{}; --json lists each", counted(repeats.size() - 1, "more time"),
                              places.empty() ? "" : ", at " + listed(places))});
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
    if (seen.insert(graph[id].name).second || graph.dialect() != Dialect::onnx) names.push_back(graph[id].name);
  }
  return names;
}

std::string comparison_text(const diff::Comparison& comparison, const Terminal& terminal) {
  std::map<size_t, Repeats> entries;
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
    text += fmt::format("\n{} {}", terminal.paint(fmt::format("{}.", number), Ink::bold),
                        findings_text({gathered(repeats)}, terminal));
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

#include "analysis/diff/wording/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/diff/explain/defects.h"
#include "analysis/diff/sorting.h"
#include "analysis/diff/wording/wording.h"
#include "base/diag/mention.h"

namespace mxviz::diff {
namespace {

void name_nodes(Difference& finding, const Both<std::vector<NodeId>>& nodes, Sides sides) {
  // A fault of the file has a place already, which is more exact than that of its node.
  const Place own_place = finding.place;
  for (const NodeId id : nodes.ours) sides.ours.given().graph.blame(finding, id);
  if (!own_place.pointer.empty() || own_place.excerpt) finding.place = own_place;

  for (const NodeId id : nodes.theirs) {
    finding.other_node_ids.push_back(id);
    const std::string& name = sides.theirs.given().graph[id].name;
    if (std::ranges::count(finding.other_nodes, name) == 0) finding.other_nodes.push_back(name);
  }
}

// Another stride in two Convolutions is a repeat, and in a Convolution and a Pooling is not.
std::string operator_for_repeats(const Suspect& suspect, const Side& model) {
  if (suspect.nodes.ours.empty() || suspect.is<InvalidFile, UnpairedOutput>()) return "";
  return model.given().graph[suspect.nodes.ours.front()].op;
}

Worded finding_of(const Suspect& suspect, Sides sides) {
  Worded worded = put_in_words(suspect, sides);
  Difference& finding = worded.finding;
  Both<std::vector<NodeId>> nodes = suspect.nodes;

  const std::optional<KnownDefect> defect = suspect.is_doubt() ? std::nullopt : known_defect(suspect, sides);
  if (defect) {
    std::swap(nodes.ours.front(), *std::ranges::find(nodes.ours, defect->node));
    finding.defect = defect->name;
    finding.help = defect->help;
    if (suspect.is_error()) finding.help += fmt::format(". '{}' gets it right", mention(option::export_onnx));
    worded.repeat_key = defect->name;
  } else {
    worded.repeat_key =
        fmt::format("{} {} {}", finding.code, operator_for_repeats(suspect, sides.ours), worded.repeat_key);
  }
  name_nodes(finding, nodes, sides);
  return worded;
}

NodeId culprit_of(const Worded& entry) { return entry.finding.node_ids.empty() ? kNoNode : entry.finding.node_ids[0]; }

}  // namespace

std::vector<Difference> findings_of(const Suspects& suspects, Sides sides) {
  std::vector<Worded> entries;
  std::set<std::pair<std::vector<NodeId>, std::string>> said;  // one node can be in several terms
  for (const Suspect& suspect : suspects) {
    Worded entry = finding_of(suspect, sides);
    const bool is_new = said.emplace(entry.finding.node_ids, entry.finding.message).second;
    if (is_new) entries.push_back(std::move(entry));
  }
  sort_stably(entries, culprit_of);

  std::map<std::string, size_t> numbers;  // by repeat key
  std::vector<Difference> findings;
  for (Worded& entry : entries) {
    if (entry.finding.severity != Severity::note) {
      entry.finding.number = numbers.try_emplace(entry.repeat_key, numbers.size() + 1).first->second;
    }
    findings.push_back(std::move(entry.finding));
  }
  return findings;
}

}  // namespace mxviz::diff

#include "picture/views/side_by_side_blame.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "picture/views/node_labels.h"

namespace mxviz::views {

Blame::Blame(const Subject& subject, const diff::Result& result, uint8_t side)
    : subject_(subject), side_(side), records_(subject.graph().size()) {
  for (const diff::Match& match : result.matches) record(match);
  for (const diff::Difference& difference : result.findings) record(difference);
}

void Blame::record(const diff::Match& match) {
  if (match.state == diff::Match::State::equal) return;
  const std::vector<NodeId>& nodes = side_ == 0 ? match.nodes : match.other_nodes;
  for (const NodeId id : nodes) {
    records_[id].is_mentioned = true;
    if (match.state == diff::Match::State::undecided) records_[id].mark = Mark::warning;
  }
}

void Blame::record(const diff::Difference& difference) {
  const std::vector<NodeId> nodes = nodes_of(difference);
  if (difference.severity == Severity::note || nodes.empty()) return;

  Record& culprit = records_[nodes.front()];
  culprit.faults.push_back(&difference);
  culprit.mark = std::max(culprit.mark, views::mark_of(&difference));
  for (const NodeId id : nodes) records_[id].is_mentioned = true;
}

std::vector<NodeId> Blame::nodes_of(const diff::Difference& difference) const {
  const std::vector<NodeId>& named = side_ == 0 ? difference.node_ids : difference.other_node_ids;
  std::vector<NodeId> nodes;
  for (const NodeId id : named) {
    if (!subject_.is_weight(id)) {
      nodes.push_back(id);
      continue;
    }
    const std::vector<Use> uses = subject_.graph().uses(id);
    if (!uses.empty()) nodes.push_back(uses.front().node);
  }
  return nodes;
}

Mark Blame::mark_of(std::span<const NodeId> nodes) const {
  Mark mark = Mark::none;
  for (const NodeId id : nodes) mark = std::max(mark, records_[id].mark);
  return mark;
}

bool Blame::mentions(std::span<const NodeId> nodes) const {
  return std::ranges::any_of(nodes, [&](NodeId id) { return records_[id].is_mentioned; });
}

// "bias: 2; alpha: 0.0001"
void Blame::add_values(const diff::Difference& difference, std::string& message) const {
  for (const diff::Contrast& contrast : difference.contrasts) {
    if (!message.empty()) message += "; ";
    message += fmt::format("{}: {}", contrast.subject, side_ == 0 ? contrast.value : contrast.other_value);
  }
}

void Blame::annotate(Box& box, std::span<const NodeId> nodes) const {
  std::set<size_t> numbers;
  for (const NodeId id : nodes) {
    for (const diff::Difference* fault : records_[id].faults) {
      if (numbers.contains(fault->number)) continue;
      numbers.insert(fault->number);
      box.tooltip += fmt::format("\n{}: {}", name_of(fault->severity), fault->message);
      if (nodes.size() == 1) add_values(*fault, box.message);
    }
  }
  box.mark = mark_of(nodes);
  box.badge = fmt::to_string(fmt::join(numbers, ","));
}

}  // namespace mxviz::views

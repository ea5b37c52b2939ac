#include "picture/views/side_by_side_blame.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "picture/views/node_labels.h"

namespace mxviz::views {

Blame::Blame(const Subject& subject, const diff::Result& result, uint8_t side)
    : subject_(subject), side_(side), records_(subject.graph().size()) {
  for (const diff::Match& match : result.matches) {
    if (match.state == diff::Match::State::equal) continue;
    for (const NodeId id : side == 0 ? match.nodes : match.other_nodes) {
      records_[id].is_mentioned = true;
      if (match.state == diff::Match::State::undecided) records_[id].mark = Mark::warning;
    }
  }
  for (const diff::Difference& difference : result.findings) {
    const std::vector<NodeId> nodes = nodes_of(difference);
    if (difference.severity == Severity::note || nodes.empty()) continue;
    Record& culprit = records_[nodes.front()];
    culprit.faults.push_back(&difference);
    culprit.mark = std::max(culprit.mark, views::mark_of(&difference));
    for (const NodeId id : nodes) records_[id].is_mentioned = true;
  }
}

std::vector<NodeId> Blame::nodes_of(const diff::Difference& difference) const {
  std::vector<NodeId> nodes;
  for (const NodeId id : side_ == 0 ? difference.node_ids : difference.other_node_ids) {
    if (!subject_.is_weight(id)) {
      nodes.push_back(id);
    } else if (const std::vector<Use> uses = subject_.graph().uses(id); !uses.empty()) {
      nodes.push_back(uses.front().node);
    }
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

void Blame::annotate(Box& box, std::span<const NodeId> nodes) const {
  std::set<size_t> numbers;
  for (const NodeId id : nodes) {
    for (const diff::Difference* fault : records_[id].faults) {
      if (!numbers.insert(fault->number).second) continue;
      box.tooltip += fmt::format("\n{}: {}", name_of(fault->severity), fault->message);
      if (nodes.size() > 1) continue;
      for (const auto& [subject, value, other_value] : fault->contrasts) {
        box.message +=
            fmt::format("{}{}: {}", box.message.empty() ? "" : "; ", subject, side_ == 0 ? value : other_value);
      }
    }
  }
  box.mark = mark_of(nodes);
  box.badge = fmt::to_string(fmt::join(numbers, ","));
}

}  // namespace mxviz::views

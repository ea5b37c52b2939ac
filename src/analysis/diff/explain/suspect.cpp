#include "analysis/diff/explain/suspect.h"

#include <algorithm>

namespace mxviz::diff {
namespace {

void add_each_once(std::vector<NodeId>& nodes, std::span<const NodeId> more) {
  constexpr size_t kMostInvolved = 256;
  for (const NodeId id : more) {
    if (nodes.size() == kMostInvolved) return;
    if (id != kNoNode && std::ranges::count(nodes, id) == 0) nodes.push_back(id);
  }
}

struct StandingOf {
  Standing operator()(const OtherSettings& cause) const {
    return cause.is_telling ? Standing::setting : Standing::guess;
  }
  Standing operator()(const OtherShape& cause) const { return cause.at_output ? Standing::certain : Standing::guess; }
  Standing operator()(const OtherDtype& cause) const { return cause.at_output ? Standing::certain : Standing::guess; }
  Standing operator()(const OtherValues& cause) const {
    return cause.diagnosis.is_slight ? Standing::guess : Standing::setting;
  }
  // Filters of another size. Other constants may be axes or sizes, which have several spellings.
  Standing operator()(const OtherConstants& cause) const { return cause.place ? Standing::guess : Standing::setting; }
  Standing operator()(const OtherBody& cause) const {
    return cause.only_in_weights ? Standing::setting : Standing::guess;
  }
  Standing operator()(const LoneBias& /*cause*/) const { return Standing::setting; }
  Standing operator()(const OtherSteps& cause) const {
    return cause.change_output_type ? Standing::certain : Standing::guess;
  }
  Standing operator()(const OtherPrecision& /*cause*/) const { return Standing::certain; }
  Standing operator()(const EdgeCase& /*cause*/) const { return Standing::remark; }
  Standing operator()(const OtherInput& cause) const {
    return cause.kind == OtherInput::Kind::fixed_size ? Standing::remark : Standing::certain;
  }
  Standing operator()(const UnusedInput& /*cause*/) const { return Standing::remark; }
  Standing operator()(const LoneOutput& /*cause*/) const { return Standing::certain; }
  Standing operator()(const OutputOrder& /*cause*/) const { return Standing::remark; }
  Standing operator()(const RefusedSize& /*cause*/) const { return Standing::certain; }
  Standing operator()(const LoneRequirement& /*cause*/) const { return Standing::doubt; }
  Standing operator()(const SharedRequirement& /*cause*/) const { return Standing::remark; }
  Standing operator()(const InvalidFile& /*cause*/) const { return Standing::certain; }
  Standing operator()(const Caveat& /*cause*/) const { return Standing::remark; }
  Standing operator()(Remark cause) const {
    return cause == Remark::other_lacks_weights ? Standing::doubt : Standing::remark;
  }
  Standing operator()(const auto& /*cause*/) const { return Standing::guess; }
};

}  // namespace

Suspect Suspect::at(NodeId ours, NodeId theirs, Cause cause) {
  Suspect suspect{.cause = std::move(cause), .subjects = {ours, theirs}};
  suspect.involve({&ours, 1}, {&theirs, 1});
  return suspect;
}

void Suspect::involve(std::span<const NodeId> ours, std::span<const NodeId> theirs) {
  add_each_once(nodes, ours);
  add_each_once(other_nodes, theirs);
}

Standing Suspect::standing() const { return breaks.empty() ? std::visit(StandingOf(), cause) : Standing::certain; }

}  // namespace mxviz::diff

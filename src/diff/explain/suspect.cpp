#include "diff/explain/suspect.h"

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
  using enum Standing;

  Standing operator()(const OtherSettings& cause) const { return cause.is_telling ? setting : guess; }
  Standing operator()(const OtherShape& cause) const { return cause.at_output ? certain : guess; }
  Standing operator()(const OtherDtype& cause) const { return cause.at_output ? certain : guess; }
  Standing operator()(const OtherValues& cause) const { return cause.diagnosis.is_slight ? guess : setting; }
  // Filters of another size. Other constants may be axes or sizes, which have several spellings.
  Standing operator()(const OtherConstants& cause) const { return cause.place ? guess : setting; }
  Standing operator()(const OtherBody& cause) const { return cause.only_in_weights ? setting : guess; }
  Standing operator()(const LoneBias& /*cause*/) const { return setting; }
  Standing operator()(const OtherSteps& cause) const { return cause.change_output_type ? certain : guess; }
  Standing operator()(const OtherPrecision& /*cause*/) const { return certain; }
  Standing operator()(const EdgeCase& /*cause*/) const { return remark; }
  Standing operator()(const OtherInput& cause) const {
    return cause.kind == OtherInput::Kind::fixed_size ? remark : certain;
  }
  Standing operator()(const UnusedInput& /*cause*/) const { return remark; }
  Standing operator()(const LoneOutput& /*cause*/) const { return certain; }
  Standing operator()(const OutputOrder& /*cause*/) const { return remark; }
  Standing operator()(const RefusedSize& /*cause*/) const { return certain; }
  Standing operator()(const LoneRequirement& /*cause*/) const { return doubt; }
  Standing operator()(const SharedRequirement& /*cause*/) const { return remark; }
  Standing operator()(const InvalidFile& /*cause*/) const { return certain; }
  Standing operator()(const Caveat& /*cause*/) const { return remark; }
  Standing operator()(Remark cause) const { return cause == Remark::other_lacks_weights ? doubt : remark; }
  Standing operator()(const auto& /*cause*/) const { return guess; }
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

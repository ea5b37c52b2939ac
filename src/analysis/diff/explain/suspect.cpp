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

// A caller of the two models would see it, whatever the numbers are.
bool is_certain(const Suspect& suspect) {
  if (!suspect.explained_faults.empty()) return true;
  if (const auto* shape = suspect.as<OtherShape>()) return shape->at_output;
  if (const auto* dtype = suspect.as<OtherDtype>()) return dtype->at_output;
  if (const auto* steps = suspect.as<OtherSteps>()) return steps->change_output_type;
  if (const auto* input = suspect.as<OtherInput>()) return input->kind != OtherInput::Kind::fixed_size;
  return suspect.is<HalfPrecision, UnpairedOutput, RefusedSize, InvalidFile>();
}

bool is_setting(const Suspect& suspect) {
  if (const auto* settings = suspect.as<OtherSettings>()) return settings->is_decisive;
  if (const auto* values = suspect.as<OtherValues>()) return !values->diagnosis.is_slight;
  if (const auto* subgraph = suspect.as<OtherSubgraph>()) return subgraph->only_in_weights;
  // Filters of another size are. Other constants may be axes or sizes, where [-1] and [1] can mean the same.
  if (const auto* constants = suspect.as<OtherConstants>()) return !constants->place;
  return suspect.is<OneSidedBias>();
}

}  // namespace

Suspect Suspect::at(Both<NodeId> subjects, Cause cause) {
  Suspect suspect{.cause = std::move(cause), .subjects = subjects};
  suspect.involve({&subjects.ours, 1}, {&subjects.theirs, 1});
  return suspect;
}

void Suspect::involve(std::span<const NodeId> ours, std::span<const NodeId> theirs) {
  add_each_once(nodes.ours, ours);
  add_each_once(nodes.theirs, theirs);
}

Strength Suspect::strength() const {
  if (is_certain(*this)) return Strength::certain;
  if (is_setting(*this)) return Strength::setting;
  if (is<OneSidedRequirement, OtherLacksWeights>()) return Strength::doubt;
  const bool is_remark =
      is<EdgeCase, OtherInput, UnusedInput, OutputOrder, SharedRequirement, Caveat, StructureOnly, OneTranslation>();
  return is_remark ? Strength::remark : Strength::guess;
}

}  // namespace mxviz::diff

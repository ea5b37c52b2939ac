#include "analysis/diff/verdict/invalid_files.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

// The first model knows which output a dangling input was meant to be: if our Mul reads output 2 of the Split, so
// should theirs. A node has one fault for each dangling input, in order, and `next_input` says by node how far they
// have come.
TensorRef meant_output(const Suspect& invalid, Sides sides, std::map<NodeId, size_t>& next_input) {
  // The fault names the reader first, and then the node that it should read.
  const auto& [ours, theirs] = invalid.nodes;
  if (ours.size() < 2 || theirs.size() < 2) return {};
  const Node& our_reader = sides.ours.given().graph[ours[0]];
  const Node& their_reader = sides.theirs.given().graph[theirs[0]];
  const Node& their_producer = sides.theirs.given().graph[theirs[1]];

  size_t place = next_input[theirs[0]];
  while (place < their_reader.inputs.size() && !onnx_ops::dangling_name(their_reader, place)) ++place;
  next_input[theirs[0]] = place + 1;

  // _mul_scalar has one input, wherever its Mul has the data.
  const size_t our_place = our_reader.inputs.size() == 1 ? 0 : place;
  if (our_place >= our_reader.inputs.size()) return {};
  const TensorRef read = our_reader.inputs[our_place];
  if (read.node != ours[1] || read.index >= their_producer.outputs.size()) return {};
  return {theirs[1], read.index};
}

// It may be why a node is invalid, or come of that. Other values in the same shape can be neither.
bool is_about_structure(const Suspect& suspect) {
  if (const auto* values = suspect.as<OtherValues>())
    return values->diagnosis.dims.ours != values->diagnosis.dims.theirs;
  if (const auto* axes = suspect.as<OtherAxes>()) return !axes->of_channels;
  if (const auto* cause = suspect.as<OtherSteps>()) {
    const bool is_one_sided_stage = !cause->readers && cause->steps.ours.size() != cause->steps.theirs.size();
    return !is_one_sided_stage;
  }
  if (suspect.is<OneSidedBias, OtherDtype>()) return false;
  return suspect.pair != kNoPair && suspect.strength() != Strength::remark;
}

// The differences at the invalid nodes of the other model.
class DifferencesAtFaults {
 public:
  DifferencesAtFaults(Suspects& suspects, Sides sides) : sides_(sides) {
    for (Suspect& suspect : suspects) {
      if (!is_about_structure(suspect)) continue;
      for (const NodeId id : suspect.nodes.theirs) by_their_node_.emplace(id, &suspect);
    }
  }

  // Returns the first difference that explains the fault, or null. Those that the fault explains join `invalid`.
  Suspect* join_with(Suspect& invalid) {
    if (invalid.nodes.theirs.empty()) return nullptr;
    const Finding& fault = invalid.as<InvalidFile>()->fault;
    const NodeId node = invalid.nodes.theirs.front();
    const bool is_shape_error = depends_on_shapes(fault, sides_.theirs.given().graph);

    Suspect* explanation = nullptr;
    const auto [first, end] = by_their_node_.equal_range(node);
    for (auto entry = first; entry != end; ++entry) {
      Suspect& suspect = *entry->second;
      if (is_shape_error && may_cause_shape_error(suspect)) {
        if (!explanation) explanation = &suspect;
      } else if (is_shape_error || explains(fault, node, suspect)) {
        explained_.insert(&suspect);
        if (suspect.root.kind != Root::Kind::none) explained_roots_.insert(suspect.root);
        invalid.involve(suspect.nodes.ours, {});
      }
    }
    return explanation;
  }

  bool is_explained(const Suspect& suspect) const {
    return explained_.contains(&suspect) || explained_roots_.contains(suspect.root);
  }

 private:
  // Steps that are invalid or unknown have no normal form, and so only look replaced.
  bool may_cause_shape_error(const Suspect& suspect) const {
    const auto* cause = suspect.as<OtherSteps>();
    if (!cause) return !suspect.is<OtherSubgraph>();
    const auto is_known = [&](NodeId step) { return sides_.ours.graph()[step].rule != nullptr; };
    const auto is_valid = [&](NodeId step) {
      return sides_.theirs.graph()[step].rule && !sides_.theirs.has_shape_error(step);
    };
    return std::ranges::all_of(cause->steps.ours, is_known) && std::ranges::all_of(cause->steps.theirs, is_valid);
  }

  // For a fault that is no shape error.
  bool explains(const Finding& fault, NodeId node, const Suspect& suspect) const {
    // What such a node computes is only a guess, and so is whatever differs there.
    const bool has_unsure_wiring =
        fault.code == "dangling-input" || fault.code == "dangling-output" || fault.code == "duplicate-name";
    if (has_unsure_wiring || !sides_.theirs.given().graph[node].rule) return true;

    // Inputs of two types, and a Cast that is missing there, are one fault.
    const auto* steps = suspect.as<OtherSteps>();
    return fault.code == "dtype" && steps && steps->are_casts;
  }

  Sides sides_;
  std::multimap<NodeId, Suspect*> by_their_node_;
  std::set<const Suspect*> explained_;
  std::set<Root> explained_roots_;
};

// They look replaced, whatever the other model has in their place.
std::set<NodeId> unreadable_nodes(const Findings& faults, const Graph& graph) {
  std::set<NodeId> nodes;
  for (const Finding& fault : faults) {
    if (!fault.node_ids.empty() && !graph[fault.node_ids.front()].rule) nodes.insert(fault.node_ids.front());
  }
  return nodes;
}

Suspect their_fault(const Finding& fault, const Counterparts& counterparts) {
  Suspect invalid{.cause = InvalidFile{.fault = fault, .side = Which::theirs}};
  for (const NodeId& id : fault.node_ids) invalid.involve({&counterparts[id], 1}, {&id, 1});
  return invalid;
}

}  // namespace

Suspects with_faults_of_files(Suspects suspects, Sides sides, const Counterparts& counterparts) {
  Suspects result;
  DifferencesAtFaults differences(suspects, sides);
  std::map<NodeId, size_t> next_input;
  for (const Finding& fault : sides.theirs.faults()) {
    Suspect invalid = their_fault(fault, counterparts);
    if (fault.code == "dangling-input") {
      std::get<InvalidFile>(invalid.cause).meant = meant_output(invalid, sides, next_input);
    }
    if (Suspect* explanation = differences.join_with(invalid)) {
      explanation->explained_faults.push_back(fault);
    } else {
      result.push_back(std::move(invalid));
    }
  }

  const Findings our_faults = sides.ours.faults();
  for (const Finding& fault : our_faults) {
    result.push_back({.cause = InvalidFile{.fault = fault, .side = Which::ours}, .nodes = {.ours = fault.node_ids}});
  }

  const std::set<NodeId> unreadable = unreadable_nodes(our_faults, sides.ours.given().graph);
  for (Suspect& suspect : suspects) {
    const bool is_at_unreadable = suspect.is<OtherSteps>() && unreadable.contains(suspect.subjects.ours);
    if (!is_at_unreadable && !differences.is_explained(suspect)) result.push_back(std::move(suspect));
  }
  return result;
}

}  // namespace mxviz::diff

#include "analysis/diff/explain/validity.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

// The first model knows which output a dangling input was meant to be. Each dangling input of a node has a fault, in
// order, and `next_input` counts them.
TensorRef meant_output(const Suspect& fault, const Side& model, const Side& other,
                       std::map<NodeId, size_t>& next_input) {
  if (fault.nodes.size() < 2 || fault.other_nodes.size() < 2) return {};
  const Node& reader = other.given().graph[fault.other_nodes[0]];
  const Node& producer = other.given().graph[fault.other_nodes[1]];
  const std::vector<TensorRef>& inputs = model.given().graph[fault.nodes[0]].inputs;
  size_t& place = next_input[fault.other_nodes[0]];
  while (place < reader.inputs.size() && !onnx_ops::dangling_name(reader, place)) ++place;
  const size_t own = inputs.size() == 1 ? 0 : place;
  ++place;
  const TensorRef meant = own < inputs.size() ? inputs[own] : TensorRef{};
  const bool is_found = meant.node == fault.nodes[1] && meant.index < producer.outputs.size();
  return is_found ? TensorRef{fault.other_nodes[1], meant.index} : TensorRef{};
}

// It may be the cause or the effect of a node's being invalid. Other values cannot be.
bool is_about_structure(const Suspect& suspect) {
  if (const auto* values = suspect.as<OtherValues>()) return values->diagnosis.dims != values->diagnosis.other_dims;
  if (const auto* steps = suspect.as<OtherSteps>())
    return steps->readers || steps->steps.ours.size() == steps->steps.theirs.size();
  if (const auto* axes = suspect.as<OtherAxes>()) return !axes->of_channels;
  return suspect.pair != kNoPair && suspect.standing() != Standing::remark && !suspect.as<LoneBias>() &&
         !suspect.as<OtherDtype>();
}

// The differences at nodes that are invalid.
class Overlaps {
 public:
  Overlaps(Suspects& suspects, const Side& model, const Side& other) : model_(model), other_(other) {
    for (Suspect& suspect : suspects) {
      for (const NodeId id : suspect.other_nodes) {
        if (is_about_structure(suspect)) by_node_.emplace(id, &suspect);
      }
    }
  }

  // The difference that explains why the shapes do not fit at a node, if any: a stride of 2 for one of 1.
  // Those that the fault explains are covered: a Gemm that is invalid has no normal form, and so looks replaced.
  Suspect* explanation_of(Suspect& invalid) {
    const Finding& fault = invalid.as<InvalidFile>()->fault;
    if (invalid.other_nodes.empty()) return nullptr;
    const bool misfits = depends_on_shapes(fault, other_.given().graph);
    // Without a rule or with a dangling input, a node is only a guess, and so is whatever differs there.
    const bool is_guessed = fault.code == "dangling-input" || fault.code == "dangling-output" ||
                            fault.code == "duplicate-name" || !other_.given().graph[invalid.other_nodes[0]].rule;
    Suspect* explanation = nullptr;
    for (auto [it, end] = by_node_.equal_range(invalid.other_nodes[0]); it != end; ++it) {
      Suspect& suspect = *it->second;
      const auto* steps = suspect.as<OtherSteps>();
      const bool is_same_clash = fault.code == "dtype" && steps && steps->are_casts;
      if (misfits && can_explain(suspect)) {
        if (!explanation) explanation = &suspect;
      } else if (misfits || is_same_clash || is_guessed) {
        covered_.insert(&suspect);
        if (suspect.root != Root()) roots_.insert(suspect.root);
        invalid.involve(suspect.nodes, {});
      }
    }
    return explanation;
  }

  bool is_covered(const Suspect& suspect) const { return covered_.contains(&suspect) || roots_.contains(suspect.root); }

 private:
  bool can_explain(const Suspect& suspect) const {
    const auto* steps = suspect.as<OtherSteps>();
    if (!steps) return !suspect.as<OtherBody>();
    const auto is_unfit = [&](NodeId step) { return other_.is_misfit(step) || !other_.graph()[step].rule; };
    const auto is_unknown = [&](NodeId step) { return !model_.graph()[step].rule; };
    return std::ranges::none_of(steps->steps.theirs, is_unfit) && std::ranges::none_of(steps->steps.ours, is_unknown);
  }

  const Side &model_, &other_;
  std::multimap<NodeId, Suspect*> by_node_;  // of the other model
  std::set<const Suspect*> covered_;
  std::set<Root> roots_;
};

}  // namespace

Counterparts::Counterparts(const Side& model, const Side& other, const std::vector<Match>& matches)
    : counterparts_(other.given().graph.size(), kNoNode) {
  const Graph& first = model.given().graph;
  const Graph& second = other.given().graph;
  std::unordered_map<std::string_view, NodeId> by_name;
  for (NodeId id = 0; id < first.size(); ++id) by_name.emplace(first[id].name, id);
  const auto namesake = [&](NodeId id) {
    return by_name.contains(second[id].name) ? by_name.at(second[id].name) : kNoNode;
  };
  for (const Match& match : matches) {
    const auto data =
        std::ranges::find_if(match.nodes, [&](NodeId id) { return first[id].family != Family::reshaping; });
    for (const NodeId id : match.other_nodes) {
      // A group of several may have taken in more than it should.
      const bool several =
          match.other_nodes.size() > 1 && namesake(id) != kNoNode && first[namesake(id)].family == second[id].family;
      if (match.nodes.empty() || several || std::ranges::binary_search(match.nodes, namesake(id))) {
        counterparts_[id] = namesake(id);
      } else {
        counterparts_[id] = data == match.nodes.end() ? match.nodes.front() : *data;
      }
    }
  }
  for (NodeId id = 0; id < second.size(); ++id) {
    for (const TensorRef input : second[id].inputs) {
      if (counterparts_[id] == kNoNode && input.present()) counterparts_[id] = counterparts_[input.node];
    }
  }
  for (NodeId id = second.size(); id-- > 0;) {
    for (const TensorRef input : second[id].inputs) {
      if (input.present() && counterparts_[input.node] == kNoNode) counterparts_[input.node] = counterparts_[id];
    }
  }
}

void add_faults_of_files(Suspects& suspects, const Side& model, const Side& other, const Counterparts& counterparts) {
  Overlaps overlaps(suspects, model, other);
  Suspects all;
  std::map<NodeId, size_t> next_input;
  for (const Finding& fault : other.faults()) {
    Suspect invalid{.cause = InvalidFile{.fault = fault, .is_other = true}};
    for (const NodeId id : fault.node_ids) {
      const NodeId counterpart = counterparts.of(id);
      invalid.involve({&counterpart, 1}, {&id, 1});
    }
    if (fault.code == "dangling-input") {
      std::get<InvalidFile>(invalid.cause).meant = meant_output(invalid, model, other, next_input);
    }
    if (Suspect* explanation = overlaps.explanation_of(invalid)) {
      explanation->breaks.push_back(fault);
    } else {
      all.push_back(std::move(invalid));
    }
  }
  std::set<NodeId> unreadable;  // of the first model; they differ from anything
  for (const Finding& fault : model.faults()) {
    all.push_back({.cause = InvalidFile{fault}, .nodes = fault.node_ids});
    if (!fault.node_ids.empty() && !model.given().graph[fault.node_ids[0]].rule) unreadable.insert(fault.node_ids[0]);
  }
  for (Suspect& suspect : suspects) {
    const bool is_at_unreadable = suspect.as<OtherSteps>() && unreadable.contains(suspect.subjects.ours);
    if (!overlaps.is_covered(suspect) && !is_at_unreadable) all.push_back(std::move(suspect));
  }
  suspects = std::move(all);
}

}  // namespace mxviz::diff

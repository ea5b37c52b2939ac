#include "diff/explain/validity.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "onnx_ops/access.h"

namespace mxviz::diff {
namespace {

Draft fault_of_other(Finding fault, const Side& model, const Side& other, const Counterparts& counterparts) {
  Draft draft;
  const std::vector<NodeId> ids = std::exchange(fault.node_ids, {});
  draft.kind = fault.help.empty() && !ids.empty() ? other.given().graph[ids[0]].op : fault.help;
  draft.of_file = true;
  fault.nodes.clear();
  fault.place = {};
  fault.message = "the other model is invalid: " + fault.message;
  for (const NodeId id : ids) {
    blame(fault, model.given().graph, counterparts.of(id), false);
    blame(fault, other.given().graph, id, true);
  }
  draft.finding = {std::move(fault)};
  return draft;
}

// The first model knows which output a dangling input was meant to be.
void name_meant_outputs(Finding& finding, const Side& model, const Side& other, std::map<NodeId, size_t>& next_input) {
  if (finding.node_ids.size() < 2 || finding.other_node_ids.size() < 2) return;
  const Node& reader = other.given().graph[finding.other_node_ids[0]];
  const Node& producer = other.given().graph[finding.other_node_ids[1]];
  const std::vector<TensorRef>& inputs = model.given().graph[finding.node_ids[0]].inputs;
  size_t& place = next_input[finding.other_node_ids[0]];  // each dangling input of a node has a finding, in order
  while (place < reader.inputs.size() && !onnx_ops::dangling_name(reader, place)) ++place;
  const size_t own = place++;
  const TensorRef meant = inputs.size() == 1 ? inputs[0] : own < inputs.size() ? inputs[own] : TensorRef{};
  if (meant.node != finding.node_ids[1] || meant.index >= producer.outputs.size()) return;
  finding.message += fmt::format("; '{}' was meant", producer.outputs[meant.index].name);
}

// Without a rule or with a dangling input, a node is only a guess, and so is whatever differs there.
bool is_guessed(const Finding& fault, const Side& other) {
  return fault.code == "dangling-input" || fault.code == "dangling-output" || fault.code == "duplicate-name" ||
         !other.given().graph[fault.other_node_ids[0]].rule;
}

// The differences at nodes that are invalid.
class Overlaps {
 public:
  Overlaps(Drafts& drafts, const Side& model, const Side& other) : model_(model), other_(other) {
    for (Draft& draft : drafts) {
      for (const NodeId id : draft.finding.other_node_ids) {
        if (draft.structural) by_node_.emplace(id, &draft);
      }
    }
  }

  // The difference that explains a node whose shapes do not fit, if any. Those that the fault explains are covered.
  Draft* settle(Finding& fault, bool misfits) {
    if (fault.other_node_ids.empty()) return nullptr;
    Draft* explanation = nullptr;
    for (auto [it, end] = by_node_.equal_range(fault.other_node_ids[0]); it != end; ++it) {
      Draft& draft = *it->second;
      const bool same_clash = draft.finding.code == "dtype" && fault.code == "dtype";
      if (misfits && draft.proof != Draft::Proof::none) {
        explanation = explanation ? explanation : &draft;
      } else if (misfits || same_clash || is_guessed(fault, other_)) {
        cover(draft, fault);
      }
    }
    return explanation;
  }

  bool is_covered(const Draft& draft) const { return covered_.contains(&draft) || causes_.contains(draft.cause); }

 private:
  void cover(const Draft& draft, Finding& fault) {
    covered_.insert(&draft);
    if (!draft.cause.empty()) causes_.insert(draft.cause);
    for (const NodeId id : draft.finding.node_ids) blame(fault, model_.given().graph, id, false);
  }

  const Side &model_, &other_;
  std::multimap<NodeId, Draft*> by_node_;  // of the other model
  std::set<const Draft*> covered_;
  std::set<std::string> causes_;
};

}  // namespace

Counterparts::Counterparts(const Side& model, const Side& other, const std::vector<Match>& matches)
    : counterparts_(other.given().graph.size(), kNoNode) {
  const Graph &first = model.given().graph, &second = other.given().graph;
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

void add_faults_of_files(Drafts& drafts, const Side& model, const Side& other, const Counterparts& counterparts) {
  Overlaps overlaps(drafts, model, other);
  Drafts faults;
  std::map<NodeId, size_t> next_input;
  for (Finding& fault : other.faults()) {
    const bool misfits = depends_on_shapes(fault, other.given().graph);
    Draft draft = fault_of_other(std::move(fault), model, other, counterparts);
    if (draft.finding.code == "dangling-input") name_meant_outputs(draft.finding, model, other, next_input);
    if (Draft* explanation = overlaps.settle(draft.finding, misfits)) {
      explanation->proof = Draft::Proof::certain;
      explanation->is_final = true;
      explanation->finding.notes.push_back({.message = std::move(draft.finding.message)});
    } else {
      faults.push_back(std::move(draft));
    }
  }
  for (Finding& fault : model.faults()) {
    fault.message = "the model is invalid: " + fault.message;
    faults.push_back({.finding = {fault}, .of_file = true, .kind = fault.help});
  }
  for (Draft& draft : drafts) {
    if (!overlaps.is_covered(draft)) faults.push_back(std::move(draft));
  }
  drafts = std::move(faults);
}

}  // namespace mxviz::diff

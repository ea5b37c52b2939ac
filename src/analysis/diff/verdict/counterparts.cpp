#include "analysis/diff/verdict/counterparts.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace mxviz::diff {
namespace {

// `same_name` is our node with the name of `theirs`, or kNoNode.
NodeId counterpart_in(const Match& match, const Graph& model, const Node& theirs, NodeId same_name) {
  if (match.nodes.empty() || std::ranges::binary_search(match.nodes, same_name)) return same_name;
  // A group of several may have taken in more than it should, so the name counts for more.
  const bool has_same_job = same_name != kNoNode && model[same_name].family == theirs.family;
  if (has_same_job && match.other_nodes.size() > 1) return same_name;

  // Of "Flatten, FullyConnected", the second.
  const auto computes = [&](NodeId id) { return model[id].family != Family::reshaping; };
  const auto main = std::ranges::find_if(match.nodes, computes);
  return main == match.nodes.end() ? match.nodes.front() : *main;
}

// A node without a counterpart takes that of a node before it, or else that of one after it.
void fill_from_neighbours(const Graph& other, Counterparts& counterparts) {
  const auto fill = [&](NodeId id, NodeId neighbour) {
    if (counterparts[id] == kNoNode) counterparts[id] = counterparts[neighbour];
  };
  for (NodeId id = 0; id < other.size(); ++id) {
    for (const TensorRef input : other[id].inputs) {
      if (input.present()) fill(id, input.node);
    }
  }
  for (NodeId id = other.size(); id-- > 0;) {
    for (const TensorRef input : other[id].inputs) {
      if (input.present()) fill(input.node, id);
    }
  }
}

// Our nodes after and before the place of an extra node. Its own counterpart would mislead, as the normal form may have
// moved it. But an extra bias is part of its layer.
std::vector<NodeId> nodes_around(NodeId extra, const Analysis& other, const Counterparts& counterparts) {
  const TensorRef data = first_data_input(other.graph[extra], other.facts);
  if (!data.present() || other.graph[extra].family == Family::layer) return {counterparts[extra]};

  std::vector<NodeId> nodes;
  for (const Use& use : other.graph.uses(extra)) nodes.push_back(counterparts[use.node]);
  nodes.push_back(counterparts[data.node]);
  return nodes;
}

}  // namespace

Counterparts counterparts_of(Sides sides, const std::vector<Match>& matches) {
  const Graph& model = sides.ours.given().graph;
  const Graph& other = sides.theirs.given().graph;
  std::unordered_map<std::string_view, NodeId> ours_by_name;
  for (NodeId id = 0; id < model.size(); ++id) ours_by_name.emplace(model[id].name, id);

  Counterparts counterparts(other.size(), kNoNode);
  for (const Match& match : matches) {
    for (const NodeId id : match.other_nodes) {
      const auto found = ours_by_name.find(other[id].name);
      const NodeId same_name = found == ours_by_name.end() ? kNoNode : found->second;
      counterparts[id] = counterpart_in(match, model, other[id], same_name);
    }
  }
  fill_from_neighbours(other, counterparts);
  return counterparts;
}

void place_in_first_model(Suspect& suspect, const Side& other, const Counterparts& counterparts) {
  if (suspect.nodes.theirs.empty()) return;
  const NodeId theirs = suspect.nodes.theirs.front();

  const auto* cause = suspect.as<OtherSteps>();
  const bool is_extra = cause && cause->steps.ours.empty() && !cause->are_casts;
  if (is_extra) {
    const std::vector<NodeId> earlier = std::exchange(suspect.nodes.ours, {});
    suspect.involve(nodes_around(theirs, other.given(), counterparts), {});
    if (suspect.nodes.ours.size() < 2) suspect.involve(earlier, {});
  } else if (suspect.nodes.ours.empty()) {
    suspect.involve({&counterparts[theirs], 1}, {});
  }
}

}  // namespace mxviz::diff

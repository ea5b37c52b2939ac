#include "picture/viewer/counterparts.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>

namespace mxviz::viewer {
namespace {

std::set<Family> families_of(const Graph& graph, const std::vector<NodeId>& nodes) {
  std::set<Family> families;
  for (const NodeId id : nodes) families.insert(graph[id].family);
  return families;
}

// The main operator is a layer (Gemm, not Shape), else of a family that the other side has (Softmax, not Reshape), else
// the one with the most outputs (Split, not Squeeze), else the last (Gather, not Cast).
void put_main_operator_first(const Graph& graph, const std::set<Family>& other_side, std::vector<NodeId>& nodes) {
  if (nodes.empty()) return;
  const auto rank = [&](NodeId id) {
    const Node& node = graph[id];
    return std::tuple(node.family == Family::layer, other_side.contains(node.family), node.outputs.size(), id);
  };
  const auto main_operator = std::ranges::max_element(nodes, {}, rank);
  std::rotate(nodes.begin(), main_operator, main_operator + 1);
}

// Hands out each weight of one model once, even if several operators share it.
class WeightPool {
 public:
  explicit WeightPool(const views::Subject& subject) : subject_(subject), is_taken_(subject.graph().size()) {}

  std::vector<NodeId> take_weights_of(const std::vector<NodeId>& nodes) {
    std::vector<NodeId> weights;
    for (const NodeId id : nodes) {
      for (const TensorRef input : subject_.graph()[id].inputs) {
        if (!input.present() || !subject_.is_weight(input.node) || is_taken_[input.node]) continue;
        is_taken_[input.node] = true;
        weights.push_back(input.node);
      }
    }
    return weights;
  }

 private:
  const views::Subject& subject_;
  std::vector<bool> is_taken_;
};

// Weights with the same name are a match of their own. The rest do their job together: where a BatchNorm was folded
// into a convolution, its five arrays stand beside the convolution's two.
void add_weight_matches(const Graph& graph, const Graph& other_graph, const diff::Match& weights,
                        std::vector<diff::Match>& matches) {
  std::map<std::string, diff::Match> by_name;
  for (const NodeId id : weights.nodes) by_name[graph[id].name].nodes.push_back(id);
  for (const NodeId id : weights.other_nodes) by_name[other_graph[id].name].other_nodes.push_back(id);

  diff::Match rest;
  for (const auto& [name, match] : by_name) {
    const bool is_on_both_sides = !match.nodes.empty() && !match.other_nodes.empty();
    if (is_on_both_sides) {
      matches.push_back(match);
    } else {
      rest.nodes.insert(rest.nodes.end(), match.nodes.begin(), match.nodes.end());
      rest.other_nodes.insert(rest.other_nodes.end(), match.other_nodes.begin(), match.other_nodes.end());
    }
  }
  if (!rest.nodes.empty() && !rest.other_nodes.empty()) matches.push_back(std::move(rest));
}

}  // namespace

std::vector<diff::Match> counterparts(const views::Subject& model, const views::Subject& other,
                                      const std::vector<diff::Match>& matches) {
  std::vector<diff::Match> all = matches;
  for (diff::Match& match : all) {
    put_main_operator_first(model.graph(), families_of(other.graph(), match.other_nodes), match.nodes);
    put_main_operator_first(other.graph(), families_of(model.graph(), match.nodes), match.other_nodes);
  }

  WeightPool pool(model);
  WeightPool other_pool(other);
  for (const diff::Match& match : matches) {
    const diff::Match weights{.nodes = pool.take_weights_of(match.nodes),
                              .other_nodes = other_pool.take_weights_of(match.other_nodes)};
    add_weight_matches(model.graph(), other.graph(), weights, all);
  }
  return all;
}

}  // namespace mxviz::viewer

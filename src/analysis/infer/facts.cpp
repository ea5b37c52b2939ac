#include "analysis/infer/facts.h"

#include "base/graph/operator.h"

namespace mxviz {

const TensorFacts& Facts::operator[](TensorRef tensor) const {
  static const TensorFacts kNothing;
  return tensor.node < first_entry_.size() ? entry(tensor).facts : kNothing;
}

NodeId Facts::shape_source(TensorRef tensor) const {
  return tensor.node < first_entry_.size() ? entry(tensor).shape_source : kNoNode;
}

const Facts& Facts::subgraph(NodeId node, size_t index) const {
  static const Facts kNothing;
  const auto found = subgraphs_.find({node, index});
  return found == subgraphs_.end() ? kNothing : *found->second;
}

Facts Facts::of_nodes(const std::vector<NodeId>& kept) const {
  Facts part;
  part.fresh_sizes_ = fresh_sizes_;
  std::vector<NodeId> new_id(first_entry_.size(), kNoNode);
  for (const NodeId old : kept) {
    new_id[old] = static_cast<NodeId>(part.first_entry_.size());
    part.first_entry_.push_back(part.entries_.size());
    const size_t end = old + 1 < first_entry_.size() ? first_entry_[old + 1] : entries_.size();
    for (size_t i = first_entry_[old]; i < end; ++i) {
      part.entries_.push_back({.facts = entries_[i].facts, .shape_source = new_id[old]});
    }
  }
  for (const auto& [place, facts] : subgraphs_) {
    if (new_id[place.first] != kNoNode) part.subgraphs_[{new_id[place.first], place.second}] = facts;
  }
  for (Constraint constraint : constraints_) {
    constraint.node = new_id[constraint.node];
    if (constraint.node != kNoNode) part.constraints_.push_back(std::move(constraint));
  }
  return part;
}

const TensorFacts& FactsAt::facts(Port port) const {
  if (!has(port)) return facts_[TensorRef{}];
  return facts_[port.is_output ? TensorRef{.node = id_, .index = static_cast<uint32_t>(port.index)}
                               : node().inputs[port.index]];
}

Dim FactsAt::subgraph_macs(size_t subgraph) const {
  const Graph& body = *node().subgraphs.at(subgraph).graph;
  Dim total = 0;
  for (NodeId id = 0; id < body.size(); ++id) total = total + macs_of(body, facts_.subgraph(id_, subgraph), id);
  return total;
}

Dim macs_of(const Graph& graph, const Facts& facts, NodeId id) {
  const Node& node = graph[id];
  if (!node.rule) return node.is_variable() ? Dim(0) : Dim();
  try {
    return node.rule->macs(FactsAt(graph, facts, id));
  } catch (const Fault&) {  // the rule met a shape that is unknown, or that inference has already refused
    return {};
  }
}

}  // namespace mxviz

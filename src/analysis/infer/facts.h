#pragma once

#include <deque>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "base/graph/context.h"
#include "base/graph/graph.h"

namespace mxviz {

// Two sizes that must be equal for the model to run, at least one of them symbolic.
struct Constraint {
  NodeId node;
  Dim left, right;
};

// What inference found, lying beside the graph that it was found for.
class Facts {
 public:
  const TensorFacts& operator[](TensorRef tensor) const;  // of an absent tensor, nothing is known
  // The node whose rule last added to the tensor's shape; for a variable whose shape was stated, that variable.
  NodeId shape_source(TensorRef tensor) const;
  const Facts& subgraph(NodeId node, size_t index) const;
  const std::vector<Constraint>& constraints() const { return constraints_; }

  // The facts of a graph that has only the nodes `kept`, given in ascending order.
  Facts of_nodes(const std::vector<NodeId>& kept) const;

 private:
  friend class Inference;
  struct Entry {
    TensorFacts facts;
    NodeId shape_source = kNoNode;
  };
  Entry& entry(TensorRef tensor) { return entries_[first_entry_[tensor.node] + tensor.index]; }
  const Entry& entry(TensorRef tensor) const { return entries_[first_entry_[tensor.node] + tensor.index]; }

  std::deque<Entry> entries_;  // references stay valid while a graph is being written
  std::vector<size_t> first_entry_;
  std::map<std::pair<NodeId, size_t>, std::shared_ptr<const Facts>> subgraphs_;
  std::vector<Constraint> constraints_;
  std::shared_ptr<uint64_t> fresh_sizes_;  // how many are in use, here and in every graph whose sizes can meet these
};

// One node's view of the facts, as Operator::macs wants it.
class FactsAt final : public NodeFacts {
 public:
  FactsAt(const Graph& graph, const Facts& facts, NodeId id) : graph_(graph), facts_(facts), id_(id) {}

  const Node& node() const override { return graph_[id_]; }
  Dialect dialect() const override { return graph_.dialect(); }
  const TensorFacts& facts(Port port) const override;
  Dim subgraph_macs(size_t subgraph) const override;

 private:
  const Graph& graph_;
  const Facts& facts_;
  NodeId id_;
};

// Multiply-adds of one node: 0 for a variable, unknown for an unknown operator or where a size is unknown.
Dim macs_of(const Graph& graph, const Facts& facts, NodeId id);

}  // namespace mxviz

#include "base/graph/graph.h"

#include <array>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <deque>
#include <stdexcept>

namespace mxviz {

// NOLINTNEXTLINE(misc-use-internal-linkage): Graph::Wiring holds it, and GCC warns of members with internal linkage
struct Wire {
  uint32_t input, output;
};

// An edge runs from a node to each of its inputs in turn, which makes a depth-first search MXNet's listing order.
using Wires = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS, boost::no_property, Wire>;

namespace {

struct PostOrder : boost::default_dfs_visitor {
  std::vector<NodeId>* order;

  void finish_vertex(Wires::vertex_descriptor vertex, const Wires& /*wires*/) const {
    order->push_back(static_cast<NodeId>(vertex));
  }
};

}  // namespace

std::string_view name_of(Family family) {
  static constexpr std::array kNames{
      "variable", "layer",  "normalisation", "activation", "pooling", "reshaping",    "arithmetic", "reduction",
      "indexing", "source", "detection",     "loss",       "control", "quantisation", "training",   "unknown"};
  static_assert(kNames.size() == static_cast<size_t>(Family::unknown) + 1);
  return kNames[static_cast<size_t>(family)];
}

Node Node::variable(std::string name) {
  Node node{.name = name, .family = Family::variable};
  node.outputs.push_back({.name = std::move(name)});
  return node;
}

struct Graph::Wiring {
  Wires wires;
  std::deque<Node> nodes;  // by vertex; as vertex properties they would move when the graph grows
  std::vector<size_t> first_tensor{0};
};

Graph::Graph(Dialect dialect) : wiring_(std::make_unique<Wiring>()), dialect_(dialect) {}

Graph::Graph(const Graph& other) : Graph(other.dialect_) {
  for (const Node& node : other.wiring_->nodes) add(node);
  heads = other.heads;
}

Graph::Graph(Graph&& other) noexcept = default;

Graph& Graph::operator=(Graph other) noexcept {
  heads = std::move(other.heads);
  wiring_ = std::move(other.wiring_);
  dialect_ = other.dialect_;
  return *this;
}

Graph::~Graph() = default;

NodeId Graph::add(Node node) {
  for (const TensorRef input : node.inputs) {
    if (input.present() && (input.node >= size() || input.index >= (*this)[input.node].outputs.size())) {
      throw std::logic_error("a node was added before its input");
    }
  }
  const auto id = static_cast<NodeId>(boost::add_vertex(wiring_->wires));
  for (uint32_t i = 0; i < node.inputs.size(); ++i) {
    const TensorRef input = node.inputs[i];
    if (input.present()) boost::add_edge(id, input.node, Wire{.input = i, .output = input.index}, wiring_->wires);
  }
  wiring_->first_tensor.push_back(tensor_count() + node.outputs.size());
  wiring_->nodes.push_back(std::move(node));
  return id;
}

NodeId Graph::size() const { return static_cast<NodeId>(wiring_->nodes.size()); }

const Node& Graph::operator[](NodeId id) const { return wiring_->nodes[id]; }

Node& Graph::edit(NodeId id) { return wiring_->nodes[id]; }

const std::string& Graph::name_of(TensorRef tensor) const { return (*this)[tensor.node].outputs[tensor.index].name; }

std::vector<Use> Graph::uses(NodeId id) const {
  const Wires& wires = wiring_->wires;
  std::vector<Use> found;
  found.reserve(boost::in_degree(id, wires));
  for (const auto edge : boost::make_iterator_range(boost::in_edges(id, wires))) {
    found.push_back({.node = static_cast<NodeId>(boost::source(edge, wires)),
                     .input = wires[edge].input,
                     .output = wires[edge].output});
  }
  return found;
}

size_t Graph::tensor_count() const { return wiring_->first_tensor.back(); }

size_t Graph::tensor_index(TensorRef tensor) const { return wiring_->first_tensor[tensor.node] + tensor.index; }

std::vector<NodeId> Graph::free_variables() const {
  std::vector<NodeId> variables;
  for (NodeId id = 0; id < size(); ++id) {
    if ((*this)[id].is_variable() && !(*this)[id].value) variables.push_back(id);
  }
  return variables;
}

Graph Graph::cut(std::span<const TensorRef> tensors, std::vector<NodeId>* kept) const {
  std::vector<NodeId> order;
  std::vector colours(size(), boost::white_color);
  for (const TensorRef head : tensors) {
    if (colours[head.node] != boost::white_color) continue;
    boost::depth_first_visit(wiring_->wires, head.node, PostOrder{{}, &order}, colours.data());
  }
  Graph part(dialect_);
  std::vector<NodeId> new_id(size(), kNoNode);
  for (const NodeId id : order) {
    Node node = (*this)[id];
    for (TensorRef& input : node.inputs) {
      if (input.present()) input.node = new_id[input.node];
    }
    new_id[id] = part.add(std::move(node));
  }
  for (const TensorRef head : tensors) part.heads.push_back({.node = new_id[head.node], .index = head.index});
  if (kept) *kept = std::move(order);
  return part;
}

void Graph::blame(Finding& finding, NodeId id) const {
  if (finding.nodes.empty() && finding.place.pointer.empty()) finding.place.pointer = (*this)[id].pointer;
  finding.nodes.push_back((*this)[id].name);
  finding.node_ids.push_back(id);
}

}  // namespace mxviz

// One graph type for MXNet and ONNX. An edge is (node, output index); names are labels and may repeat.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/diag/finding.h"
#include "base/graph/array.h"
#include "base/graph/attributes.h"
#include "base/graph/dtype.h"
#include "base/graph/shape.h"

namespace mxviz {

class Graph;
class Operator;

using NodeId = uint32_t;
inline constexpr NodeId kNoNode = UINT32_MAX;

struct TensorRef {
  NodeId node = kNoNode;  // kNoNode: an optional ONNX input that is left out
  uint32_t index = 0;

  bool present() const { return node != kNoNode; }
  auto operator<=>(const TensorRef&) const = default;
};

// What kind of work an operator does; pictures colour by it.
enum class Family : uint8_t {
  variable,
  layer,
  normalisation,
  activation,
  pooling,
  reshaping,
  arithmetic,
  reduction,
  indexing,
  source,
  detection,
  loss,
  control,
  quantisation,
  training,
  unknown,
};
std::string_view name_of(Family family);

// What an operator expects in an input.
enum class Slot : uint8_t {
  data,
  weight,
  state,  // an auxiliary state, which the operator changes in training
  label,
};

struct InputPort {
  std::string name;  // "weight"
  Slot slot = Slot::data;
};

struct Output {
  std::string name;     // the tensor's whole name: "lrn0_tmp_norm"
  bool hidden = false;  // get_internals() leaves it out
};

struct Subgraph {
  std::string name;  // "body", "then_branch"
  std::shared_ptr<const Graph> graph;
  // ONNX bodies read tensors of the enclosing graph. Here those are the last `captures` free variables of the body,
  // and the node has them as extra inputs, after its own and after those of earlier subgraphs.
  size_t captures = 0;
};

struct Node {
  std::string name;
  std::string op;  // the canonical name, also when the file has an alias; empty for a variable
  Family family = Family::unknown;
  std::shared_ptr<const Operator> rule;  // null for a variable, an unknown operator and one with bad attributes
  Attributes attributes;
  std::vector<TensorRef> inputs;
  std::vector<InputPort> ports;  // one for each input; may be empty where nothing is known
  std::vector<Output> outputs;
  std::vector<Subgraph> subgraphs;

  // What the file declares of a variable, and its weights.
  Shape declared_shape;
  MaybeDType declared_dtype;
  std::optional<Array> value;

  std::string pointer;          // where the node stands in a symbol file: "/nodes/12"
  std::vector<NodeId> origins;  // in a rewritten graph: the nodes of the first graph that this one came from

  bool is_variable() const { return op.empty(); }
  Slot slot(size_t input) const { return input < ports.size() ? ports[input].slot : Slot::data; }
  static Node variable(std::string name);
};

// One reader of a tensor.
struct Use {
  NodeId node;
  uint32_t input;   // of `node`
  uint32_t output;  // of the producer
};

enum class Dialect : uint8_t {
  mxnet,        // no scalars, and 0 is an unknown size
  mxnet_numpy,  // NumPy mode
  onnx,         // opset 17, plus later operators that have no form in it
};

// Nodes are only ever appended, after their inputs, so ascending ids are a data-flow order. In a graph read from a
// symbol file they are MXNet's listing order too. References to nodes stay valid while the graph grows.
class Graph {
 public:
  explicit Graph(Dialect dialect = Dialect::mxnet);
  Graph(const Graph& other);
  Graph(Graph&& other) noexcept;
  Graph& operator=(Graph other) noexcept;
  ~Graph();

  NodeId add(Node node);

  Dialect dialect() const { return dialect_; }
  NodeId size() const;
  const Node& operator[](NodeId id) const;
  Node& edit(NodeId id);  // for anything but its inputs and the number of its outputs
  const std::string& name_of(TensorRef tensor) const;
  std::vector<Use> uses(NodeId id) const;  // of all its outputs, in data-flow order

  // Tensors are numbered from 0, for tables that lie beside the graph.
  size_t tensor_count() const;
  size_t tensor_index(TensorRef tensor) const;

  std::vector<NodeId> free_variables() const;  // those without a value; the inputs of a subgraph, in order

  // What `tensors` need, in MXNet's listing order, with them as the heads. `kept` receives each new node's old id.
  Graph cut(std::span<const TensorRef> tensors, std::vector<NodeId>* kept = nullptr) const;

  // Adds the node to those that `finding` names. The first one also gives it its place in the file.
  void blame(Finding& finding, NodeId id) const;

  std::vector<TensorRef> heads;

 private:
  struct Wiring;
  std::unique_ptr<Wiring> wiring_;  // moving a Boost 1.74 adjacency_list copies it
  Dialect dialect_;
};

}  // namespace mxviz

template <>
struct std::hash<mxviz::TensorRef> {
  size_t operator()(mxviz::TensorRef tensor) const { return size_t{tensor.node} << 20 ^ tensor.index; }
};

#include "picture/views/idioms.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "picture/views/operations.h"

namespace mxviz::views {
namespace {

using structure::Block;
using structure::BlockId;
using structure::BlockTree;

size_t count_doing(const Graph& graph, std::span<const NodeId> nodes, Operation operation) {
  return std::ranges::count_if(nodes, [&](NodeId id) { return does(graph[id], operation); });
}

// A product of two computed tensors, where a dense layer has a weight for one of them.
bool multiplies_computed_matrices(const Graph& graph, const Node& node) {
  const auto is_computed = [&](TensorRef input) { return input.present() && !graph[input.node].is_variable(); };
  return does(node, Operation::matrix_product) && std::ranges::all_of(node.inputs, is_computed);
}

// softmax(queries × keys) × values
bool holds_attention(const Graph& graph, std::span<const NodeId> nodes) {
  const auto is_product = [&](NodeId id) { return multiplies_computed_matrices(graph, graph[id]); };
  return count_doing(graph, nodes, Operation::softmax) > 0 && std::ranges::count_if(nodes, is_product) >= 2;
}

// Where the paths of a unit join: its last operator, apart from an activation or a normalisation after that.
// The unit must hold a layer, so that there is one.
const Node& join_of(const Graph& graph, std::span<const NodeId> nodes) {
  const auto can_join = [&](NodeId id) {
    return graph[id].family != Family::activation && graph[id].family != Family::normalisation;
  };
  return graph[*std::ranges::find_if(nodes.rbegin(), nodes.rend(), can_join)];
}

// Whether `tensor` comes from outside the unit through a few operators, of which one at most is a layer.
bool is_shortcut(const Graph& graph, const BlockTree& tree, BlockId unit, TensorRef tensor) {
  constexpr int kMostOperators = 3;
  int layers = 0;
  for (int operators = 0; operators <= kMostOperators && layers <= 1; ++operators) {
    if (!tensor.present() || !tree.holds(unit, tensor.node)) return true;
    const Node& producer = graph[tensor.node];
    if (producer.inputs.empty()) return false;
    if (producer.family == Family::layer) ++layers;
    tensor = producer.inputs.front();
  }
  return false;
}

bool is_residual(const Graph& graph, const BlockTree& tree, BlockId unit, const Node& join) {
  const auto comes_by_shortcut = [&](TensorRef input) { return is_shortcut(graph, tree, unit, input); };
  return does(join, Operation::sum) && std::ranges::any_of(join.inputs, comes_by_shortcut);
}

// Along its main path: a 1×1 convolution, a wider one, and 1×1 again.
bool is_bottleneck(const Graph& graph, std::span<const NodeId> nodes) {
  std::vector<bool> is_pointwise;
  for (const NodeId id : nodes) {
    if (does(graph[id], Operation::convolution)) is_pointwise.push_back(is_pointwise_convolution(graph[id]));
  }

  const bool has_one_on_shortcut = is_pointwise.size() == 4 && is_pointwise.back();
  if (has_one_on_shortcut) is_pointwise.pop_back();
  return is_pointwise == std::vector{true, false, true};
}

// DenseNet's concat(x, f(x)). With a pooling in it, it is rather a unit that reduces the size.
bool is_dense_layer(const Graph& graph, const BlockTree& tree, BlockId unit, const Node& concat) {
  if (concat.inputs.size() != 2 || !concat.inputs[0].present()) return false;
  const bool keeps_input = !tree.holds(unit, concat.inputs[0].node);
  const auto is_pooling = [&](NodeId id) { return graph[id].family == Family::pooling; };
  return keeps_input && std::ranges::none_of(tree.nodes(unit), is_pooling);
}

std::string step_of_cells(size_t cells, std::string_view kind) {
  return cells == 1 ? fmt::format("{} step", kind) : fmt::format("{}-layer {} step", cells, kind);
}

}  // namespace

std::string unit_idiom(const Graph& graph, const BlockTree& tree, BlockId id) {
  const Block& block = tree[id];
  if (block.layers == 0) return "";
  const std::span<const NodeId> nodes = tree.nodes(id);
  const bool has_attention = holds_attention(graph, nodes);

  if (block.kind != Block::Kind::unit) {
    const bool is_transformer_layer = has_attention && count_doing(graph, nodes, Operation::layer_norm) >= 2;
    return is_transformer_layer ? "transformer layer" : "";
  }
  if (has_attention) return "attention";

  const Node& join = join_of(graph, nodes);
  if (does(join, Operation::concatenation)) return is_dense_layer(graph, tree, id, join) ? "dense layer" : "";
  if (does(join, Operation::product)) return "gate";
  if (!is_residual(graph, tree, id, join)) return "";
  return is_bottleneck(graph, nodes) ? "bottleneck" : "residual unit";
}

// An LSTM cell has three sigmoids and two tanhs. A GRU cell has two and one.
std::string step_idiom(const Graph& graph, std::span<const NodeId> nodes) {
  const size_t sigmoids = count_doing(graph, nodes, Operation::sigmoid);
  const size_t tanhs = count_doing(graph, nodes, Operation::tanh);
  if (tanhs == 0) return "step";
  if (2 * sigmoids == 3 * tanhs) return step_of_cells(tanhs / 2, "LSTM");
  if (sigmoids == 2 * tanhs) return step_of_cells(tanhs, "GRU");
  return "step";
}

}  // namespace mxviz::views

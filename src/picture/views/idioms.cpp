#include "picture/views/idioms.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "base/diag/letter_case.h"
#include "base/graph/operator.h"
#include "picture/views/node_labels.h"

namespace mxviz::views {
namespace {

using Words = std::initializer_list<std::string_view>;

// Front ends and formats spell one operator in many ways (elemwise_add, _npi_add, Add), but share a word.
bool is_called(const Node& node, Words words) {
  const std::string text = lower_case(node.op + " " + title_of(node));
  return std::ranges::any_of(words, [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

auto count_called(const Graph& graph, std::span<const NodeId> nodes, Words words) {
  return std::ranges::count_if(nodes, [&](NodeId id) { return is_called(graph[id], words); });
}

bool is_attention(const Graph& graph, std::span<const NodeId> nodes) {
  const auto multiplies_tensors = [&](NodeId id) {
    const auto is_computed = [&](TensorRef input) { return input.present() && !graph[input.node].is_variable(); };
    return is_called(graph[id], {"batch_dot", "matmul", "gemm2"}) && std::ranges::all_of(graph[id].inputs, is_computed);
  };
  return count_called(graph, nodes, {"softmax"}) > 0 && std::ranges::count_if(nodes, multiplies_tensors) >= 2;
}

// Whether one side of the sum comes from outside the unit through one layer at most.
bool has_shortcut(const Graph& graph, const structure::BlockTree& tree, structure::BlockId unit, const Node& sum) {
  return std::ranges::any_of(sum.inputs, [&](TensorRef side) {
    int layers = 0;
    for (int step = 0; step < 4 && layers < 2; ++step) {
      if (!side.present() || !tree.holds(unit, side.node)) return true;
      if (graph[side.node].inputs.empty()) break;
      layers += graph[side.node].family == Family::layer ? 1 : 0;
      side = graph[side.node].inputs.front();
    }
    return false;
  });
}

// Along its main path, a 1×1 convolution, a wider one, and 1×1 again.
bool is_bottleneck(const Graph& graph, std::span<const NodeId> nodes) {
  std::vector<bool> pointwise;
  for (const NodeId id : nodes) {
    const Node& node = graph[id];
    if (node.rule && is_called(node, {"conv"})) pointwise.push_back(node.rule->detail().starts_with("1×1"));
  }
  if (pointwise.size() == 4 && pointwise.back()) pointwise.pop_back();  // on the shortcut
  return pointwise == std::vector{true, false, true};
}

}  // namespace

std::string unit_idiom(const Graph& graph, const structure::BlockTree& tree, structure::BlockId id) {
  const structure::Block& block = tree[id];
  const std::span<const NodeId> nodes = tree.nodes(id);
  if (block.layers == 0) return "";
  if (is_attention(graph, nodes)) {
    if (block.kind == structure::Block::Kind::unit) return "attention";
    if (count_called(graph, nodes, {"layernorm"}) >= 2) return "transformer layer";
  }
  if (block.kind != structure::Block::Kind::unit) return "";
  const auto last = std::ranges::find_if(nodes.rbegin(), nodes.rend(), [&](NodeId inner) {
    return graph[inner].family != Family::activation && graph[inner].family != Family::normalisation;
  });
  const Node& meeting = graph[*last];  // there is one, as a layer is neither
  if (is_called(meeting, {"concat"})) {
    const bool keeps_input =
        meeting.inputs.size() == 2 && meeting.inputs[0].present() && !tree.holds(id, meeting.inputs[0].node);
    const auto pools = [&](NodeId inner) { return graph[inner].family == Family::pooling; };
    return keeps_input && std::ranges::none_of(nodes, pools) ? "dense layer" : "";
  }
  if (is_called(meeting, {"mul"})) return "gate";
  if (!is_called(meeting, {"add", "plus"}) || !has_shortcut(graph, tree, id, meeting)) return "";
  return is_bottleneck(graph, nodes) ? "bottleneck" : "residual unit";
}

std::string step_idiom(const Graph& graph, std::span<const NodeId> nodes) {
  const auto sigmoids = count_called(graph, nodes, {"sigmoid"});
  const auto tanhs = count_called(graph, nodes, {"tanh"});
  const auto cells = [](auto count, std::string_view kind) {
    return count == 1 ? std::string(kind) + " step" : std::to_string(count) + "-layer " + std::string(kind) + " step";
  };
  if (tanhs > 0 && 2 * sigmoids == 3 * tanhs) return cells(sigmoids / 3, "LSTM");
  if (tanhs > 0 && sigmoids == 2 * tanhs) return cells(tanhs, "GRU");
  return "step";
}

}  // namespace mxviz::views

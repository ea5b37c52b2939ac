#include "picture/views/attention.h"

#include <algorithm>
#include <unordered_set>

#include "analysis/structure/operations.h"

namespace mxviz::views {
namespace {

using structure::does;
using structure::Operation;

// A product of two computed tensors, where a dense layer has a weight for one of them.
bool multiplies_computed_matrices(const Subject& subject, const Node& node) {
  const auto is_computed = [&](TensorRef input) { return input.present() && !subject.is_weight(input.node); };
  return does(node, Operation::matrix_product) && std::ranges::all_of(node.inputs, is_computed);
}

bool reads_any(const Node& node, const std::unordered_set<NodeId>& producers) {
  return std::ranges::any_of(node.inputs, [&](TensorRef input) { return producers.contains(input.node); });
}

// The place of the first of `nodes` after `from` that passes `test`, and that `from` leads to through no layer.
template <typename Test>
std::optional<size_t> first_reached(const Graph& graph, std::span<const NodeId> nodes, size_t from, Test test) {
  std::unordered_set<NodeId> reached{nodes[from]};
  for (size_t at = from + 1; at < nodes.size(); ++at) {
    const Node& node = graph[nodes[at]];
    if (!reads_any(node, reached)) continue;
    if (test(node)) return at;
    if (node.family != Family::layer && !does(node, Operation::matrix_product)) reached.insert(nodes[at]);
  }
  return std::nullopt;
}

// The tensor after the reshapes that follow `id`.
TensorRef after_reshapes(const Graph& graph, NodeId id) {
  for (;;) {
    const std::vector<Use> uses = graph.uses(id);
    if (uses.size() != 1) return {.node = id};
    const Node& next = graph[uses.front().node];
    if (next.family != Family::reshaping || uses.front().input != 0) return {.node = id};
    id = uses.front().node;
  }
}

// Each head gives a narrow result, and reshapes put them side by side: 12×384×64 becomes 1×384×768.
std::optional<int64_t> heads_of(const Subject& subject, NodeId product) {
  const Graph& graph = subject.graph();
  const std::optional<double> stated = structure::number_in(graph[product], "heads");
  if (stated && graph[product].rule) return static_cast<int64_t>(*stated);

  const Shape& apart = subject.facts()[{.node = product}].shape;
  const Shape& joined = subject.facts()[after_reshapes(graph, product)].shape;
  if (!apart.has_rank() || !joined.has_rank() || apart.rank() < 3 || joined.rank() != 3) return std::nullopt;

  const int64_t head_width = apart[-1].maybe_number().value_or(0);
  const int64_t width = joined[-1].maybe_number().value_or(0);
  if (head_width <= 0 || width <= head_width || width % head_width != 0) return std::nullopt;

  const int64_t heads = width / head_width;
  const bool has_batch_first = surely_equal(joined[1], apart[-2]);
  if (!has_batch_first && !surely_equal(joined[0], apart[-2])) return std::nullopt;
  const Dim& batch = joined[has_batch_first ? 0 : 1];
  if (!surely_equal(batch * heads, apart.until(-2).elements())) return std::nullopt;
  return heads;
}

}  // namespace

std::vector<Attention> attentions_in(const Subject& subject, std::span<const NodeId> nodes) {
  const Graph& graph = subject.graph();
  const auto is_product = [&](const Node& node) { return multiplies_computed_matrices(subject, node); };
  const auto is_softmax = [](const Node& node) { return does(node, Operation::softmax); };

  std::vector<Attention> found;
  std::unordered_set<size_t> softmaxes;
  for (size_t scores = 0; scores < nodes.size(); ++scores) {
    if (!is_product(graph[nodes[scores]])) continue;
    const std::optional<size_t> softmax = first_reached(graph, nodes, scores, is_softmax);
    if (!softmax || softmaxes.contains(*softmax)) continue;
    softmaxes.insert(*softmax);

    const std::optional<size_t> mixed = first_reached(graph, nodes, *softmax, is_product);
    if (mixed) found.push_back({.heads = heads_of(subject, nodes[*mixed])});
  }
  return found;
}

}  // namespace mxviz::views

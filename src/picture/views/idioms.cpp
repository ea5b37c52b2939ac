#include "picture/views/idioms.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "analysis/structure/data_flow.h"
#include "analysis/structure/operations.h"
#include "picture/views/activations.h"
#include "picture/views/attention.h"

namespace mxviz::views {
namespace {

using structure::Block;
using structure::BlockId;
using structure::BlockTree;
using structure::does;
using structure::is_pointwise_convolution;
using structure::only_reshapes;
using structure::Operation;

constexpr size_t kMostOperators = 200;  // of a block with a usual name

size_t count_doing(const Graph& graph, std::span<const NodeId> nodes, Operation operation) {
  return std::ranges::count_if(nodes, [&](NodeId id) { return does(graph[id], operation); });
}

// The questions about one block that its name depends on.
class Candidate {
 public:
  Candidate(const Subject& subject, const BlockTree& tree, BlockId id)
      : subject_(subject), graph_(subject.graph()), tree_(tree), id_(id), nodes_(tree.nodes(id)) {}

  std::string name() const {
    const Block& block = tree_[id_];
    const std::optional<SpelledActivation> activation = activation_at_start(graph_, nodes_);
    if (activation && activation->operators == nodes_.size()) return std::string(activation->name);

    const std::vector<Attention> attentions = attentions_in(subject_, nodes_);
    if (!attentions.empty()) return name_with_attention(attentions);
    if (block.layers == 0) return is_mask() ? "mask" : "";
    if (block.kind == Block::Kind::separable) return separable_name();
    if (block.kind != Block::Kind::unit) return "";

    const Node& join = graph_[join_of(graph_, nodes_)];
    if (does(join, Operation::concatenation)) return concatenation_name(join);
    if (is_squeeze_and_excitation()) return "squeeze-and-excitation";
    if (does(join, Operation::sum) && is_position_embedding()) return "position embedding";
    if (!has_shortcut(join)) return "";
    if (does(join, Operation::product)) return "gate";
    return does(join, Operation::sum) ? residual_name() : "";
  }

  bool has_projection() const {
    if (tree_[id_].kind != Block::Kind::unit) return false;
    const Node& join = graph_[join_of(graph_, nodes_)];
    if (!does(join, Operation::sum) || !has_shortcut(join)) return false;

    const std::vector<NodeId> layers = of_family(Family::layer);
    const auto follows_layer = [&](TensorRef input) {
      return std::ranges::any_of(layers, [&](NodeId layer) { return leads_to(layer, input.node); });
    };
    return std::ranges::all_of(join.inputs, follows_layer);
  }

 private:
  bool holds(TensorRef tensor) const { return tensor.present() && tree_.holds(id_, tensor.node); }

  std::vector<NodeId> of_family(Family family) const {
    std::vector<NodeId> found;
    std::ranges::copy_if(nodes_, std::back_inserter(found), [&](NodeId id) { return graph_[id].family == family; });
    return found;
  }

  // Whether the numbers of `from`, and not only its shape, go into those of `to`.
  bool leads_to(NodeId from, NodeId to) const {
    std::unordered_set<NodeId> reached{from};
    for (const NodeId id : nodes_) {
      const Node& node = graph_[id];
      for (size_t port = 0; port < node.inputs.size(); ++port) {
        if (reached.contains(node.inputs[port].node) && !structure::takes_only_shape(node, port)) reached.insert(id);
      }
    }
    return reached.contains(to);
  }

  bool are_in_series(std::span<const NodeId> nodes) const {
    const auto is_break = [&](NodeId from, NodeId to) { return !leads_to(from, to); };
    return std::ranges::adjacent_find(nodes, is_break) == nodes.end();
  }

  // The size of an axis of a layer's weight, or 0.
  int64_t weight_size(NodeId layer, int64_t axis) const {
    const std::vector<TensorRef>& inputs = graph_[layer].inputs;
    if (inputs.size() < 2 || !inputs[1].present()) return 0;
    const Shape& shape = subject_.facts()[inputs[1]].shape;
    return shape.has_rank() && shape.rank() > axis ? shape[axis].maybe_number().value_or(0) : 0;
  }

  bool is_depthwise(NodeId id) const {
    return structure::may_be_depthwise(graph_, graph_[id]) && weight_size(id, 1) == 1;
  }

  // A 1×1 convolution in one group, which so mixes all channels.
  bool mixes_channels(NodeId id) const {
    const Node& node = graph_[id];
    const double groups =
        structure::number_in(node, graph_.dialect() == Dialect::onnx ? "group" : "num_group").value_or(1);
    return is_pointwise_convolution(node) && groups == 1;
  }

  bool is_dense(NodeId id) const { return does(graph_[id], Operation::dense); }

  std::string name_with_attention(const std::vector<Attention>& attentions) const {
    constexpr size_t kLayersOfAttention = 6;  // two products, and one each for the queries, keys, values and result
    const Block& block = tree_[id_];
    const size_t norms = count_doing(graph_, nodes_, Operation::layer_norm);
    const std::optional<int64_t> heads = attentions.front().heads;
    const auto has_same_heads = [&](const Attention& other) { return other.heads == heads; };
    const bool tells_heads = heads > 1 && std::ranges::all_of(attentions, has_same_heads);

    const bool is_one_piece = block.kind == Block::Kind::unit || block.kind == Block::Kind::glue;
    if (is_one_piece && attentions.size() == 1 && block.layers <= kLayersOfAttention) {
      return tells_heads ? fmt::format("attention, {} heads", *heads) : "attention";
    }

    // A decoder's layer attends twice. Each attention has a normalisation, and so has the one feed-forward part.
    const auto is_feed_forward = [&](BlockId child) { return Candidate(subject_, tree_, child).is_feed_forward(); };
    const bool has_its_parts = attentions.size() <= 2 && norms == attentions.size() + 1 &&
                               std::ranges::count_if(block.children, is_feed_forward) == 1;
    const bool has_no_more = block.layers <= kLayersOfAttention * attentions.size() + 2;
    if (!has_its_parts || !has_no_more) return "";
    return tells_heads ? fmt::format("{}-head transformer layer", *heads) : "transformer layer";
  }

  // Two dense layers in a row. An export writes them as products with a weight.
  bool is_feed_forward() const {
    if (tree_[id_].kind != Block::Kind::unit || tree_[id_].layers != 2) return false;
    if (!attentions_in(subject_, nodes_).empty()) return false;
    const std::vector<NodeId> layers = of_family(Family::layer);
    const auto is_dense_or_product = [&](NodeId id) {
      return is_dense(id) || does(graph_[id], Operation::matrix_product);
    };
    return std::ranges::all_of(layers, is_dense_or_product) && are_in_series(layers);
  }

  // x + embedding(0, 1, 2, ...)
  bool is_position_embedding() const {
    if (tree_[id_].layers != 1) return false;
    const Node& layer = graph_[of_family(Family::layer).front()];
    return does(layer, Operation::embedding) && does(graph_[layer.inputs.at(0).node], Operation::range);
  }

  // Ones and zeros from comparing positions, such as arange < length, which are then only reshaped and multiplied.
  bool is_mask() const {
    std::unordered_set<NodeId> positions;
    std::unordered_set<NodeId> masks;
    const auto is_position = [&](TensorRef input) { return positions.contains(input.node); };
    const auto is_mask = [&](TensorRef input) { return masks.contains(input.node); };
    for (const NodeId id : nodes_) {
      const Node& node = graph_[id];
      const bool passes_on = only_reshapes(node);
      if (does(node, Operation::range) || (passes_on && is_position(node.inputs.front()))) positions.insert(id);

      const bool compares = does(node, Operation::comparison) && std::ranges::any_of(node.inputs, is_position);
      const bool combines = does(node, Operation::product) && std::ranges::all_of(node.inputs, is_mask);
      if (compares || combines || (passes_on && is_mask(node.inputs.front()))) masks.insert(id);
    }
    return masks.contains(nodes_.back());
  }

  // x * sigmoid(layer(layer(the average of each channel of x)))
  bool is_squeeze_and_excitation() const {
    if (tree_[id_].kind != Block::Kind::unit || tree_[id_].layers != 2 || tree_[id_].poolings != 1) return false;
    const NodeId join = join_of(graph_, nodes_);
    const NodeId pooling = of_family(Family::pooling).front();
    const std::vector<NodeId> layers = of_family(Family::layer);
    if (!does(graph_[join], Operation::product) || !structure::averages_globally(graph_[pooling])) return false;

    const bool scales_what_it_pools = std::ranges::count(graph_[join].inputs, graph_[pooling].inputs.at(0)) == 1;
    const auto acts_on_channels = [&](NodeId id) { return is_dense(id) || is_pointwise_convolution(graph_[id]); };
    if (!scales_what_it_pools || !std::ranges::all_of(layers, acts_on_channels)) return false;

    for (size_t index = 0; index < nodes_.size(); ++index) {
      const std::optional<SpelledActivation> spelled = activation_at_start(graph_, nodes_.subspan(index));
      const bool is_gate = spelled ? spelled->is_gate : does(graph_[nodes_[index]], Operation::sigmoid);
      if (is_gate && are_in_series(std::vector{pooling, layers[0], layers[1], nodes_[index], join})) return true;
    }
    return false;
  }

  struct MainLayers {
    std::vector<NodeId> layers;
    bool has_excitation = false;
  };

  // The layers that are in no squeeze-and-excitation.
  MainLayers main_layers() const {
    MainLayers main{.layers = of_family(Family::layer)};
    std::vector<BlockId> stack = tree_[id_].children;
    while (!stack.empty()) {
      const BlockId inner = stack.back();
      stack.pop_back();
      if (Candidate(subject_, tree_, inner).is_squeeze_and_excitation()) {
        main.has_excitation = true;
        std::erase_if(main.layers, [&](NodeId id) { return tree_.holds(inner, id); });
      } else {
        stack.insert(stack.end(), tree_[inner].children.begin(), tree_[inner].children.end());
      }
    }
    return main;
  }

  // Along one path: a 1×1 convolution, one with a larger kernel, and 1×1 again.
  bool has_three_convolutions(std::span<const NodeId> layers) const {
    if (layers.size() != 3 || !does(graph_[layers[1]], Operation::convolution)) return false;
    const auto is_pointwise = [&](size_t index) { return is_pointwise_convolution(graph_[layers[index]]); };
    return is_pointwise(0) && !is_pointwise(1) && is_pointwise(2) && are_in_series(layers);
  }

  double filters_of(NodeId id) const {
    return structure::number_in(graph_[id], "num_filter").value_or(static_cast<double>(weight_size(id, 0)));
  }
  bool is_wider_inside(std::span<const NodeId> layers) const { return filters_of(layers[1]) > filters_of(layers[2]); }
  bool is_inverted(std::span<const NodeId> layers) const {
    return has_three_convolutions(layers) && is_depthwise(layers[1]) && is_wider_inside(layers);
  }
  bool is_separable(std::span<const NodeId> layers) const {
    return layers.size() == 2 && is_depthwise(layers[0]) && mixes_channels(layers[1]);
  }

  std::string separable_name() const {
    const MainLayers main = main_layers();
    const std::string prefix = main.has_excitation ? "SE " : "";
    if (is_inverted(main.layers)) return prefix + "inverted bottleneck";
    return is_separable(main.layers) ? prefix + "depthwise separable" : "";
  }

  // The node outside the unit that `tensor` comes from through a few operators, of which one at most is a layer.
  std::optional<NodeId> start_of_shortcut(TensorRef tensor) const {
    constexpr int kLongestShortcut = 3;
    int layers = 0;
    for (int operators = 0; operators <= kLongestShortcut && layers <= 1; ++operators) {
      if (!tensor.present() || subject_.is_weight(tensor.node)) return std::nullopt;
      if (!holds(tensor)) return tensor.node;
      const Node& producer = graph_[tensor.node];
      if (producer.inputs.empty()) return std::nullopt;
      if (producer.family == Family::layer) ++layers;
      tensor = producer.inputs.front();
    }
    return std::nullopt;
  }

  // Whether one input of the join passes by a layer that reads the same tensor. The sum in a feature pyramid does not.
  bool has_shortcut(const Node& join) const {
    const std::vector<NodeId> layers = of_family(Family::layer);
    return std::ranges::any_of(join.inputs, [&](TensorRef input) {
      const std::optional<NodeId> start = start_of_shortcut(input);
      const auto is_passed_by = [&](NodeId layer) { return leads_to(*start, layer) && !leads_to(layer, input.node); };
      return start && std::ranges::any_of(layers, is_passed_by);
    });
  }

  std::string residual_name() const {
    const bool is_normalised = count_doing(graph_, nodes_, Operation::layer_norm) > 0;
    if (is_normalised && is_feed_forward()) return "feed-forward";

    MainLayers main = main_layers();
    const bool has_layer_on_shortcut = main.layers.size() == 4 && !leads_to(main.layers[2], main.layers[3]);
    if (has_layer_on_shortcut) main.layers.pop_back();

    const std::string prefix = main.has_excitation ? "SE " : "";
    if (is_inverted(main.layers)) return prefix + "inverted residual";
    const bool is_bottleneck = has_three_convolutions(main.layers) && !is_wider_inside(main.layers);
    return prefix + (is_bottleneck ? "bottleneck" : "residual unit");
  }

  // Three or more paths side by side, of which one pools.
  bool is_inception_module(const Node& concat) const {
    const std::vector<NodeId> poolings = of_family(Family::pooling);
    if (concat.inputs.size() < 3 || poolings.size() != 1 || structure::pools_globally(graph_[poolings[0]]))
      return false;
    if (holds(graph_[poolings[0]].inputs.at(0)) || count_doing(graph_, nodes_, Operation::convolution) < 3)
      return false;

    for (const TensorRef one : concat.inputs) {
      const auto follows = [&](TensorRef other) { return other != one && leads_to(one.node, other.node); };
      if (!holds(one) || std::ranges::any_of(concat.inputs, follows)) return false;
    }
    return true;
  }

  std::string concatenation_name(const Node& concat) const {
    if (is_inception_module(concat)) return "Inception module";
    if (concat.inputs.size() != 2 || tree_[id_].poolings > 0 || holds(concat.inputs[0])) return "";

    // DenseNet's concat(x, f(x)).
    return leads_to(concat.inputs[0].node, concat.inputs[1].node) ? "dense layer" : "";
  }

  const Subject& subject_;
  const Graph& graph_;
  const BlockTree& tree_;
  BlockId id_;
  std::span<const NodeId> nodes_;
};

std::string step_of_cells(size_t cells, std::string_view kind) {
  return cells == 1 ? fmt::format("{} step", kind) : fmt::format("{}-layer {} step", cells, kind);
}

}  // namespace

NodeId join_of(const Graph& graph, std::span<const NodeId> nodes) {
  const auto can_join = [&](NodeId id) {
    return graph[id].family != Family::activation && graph[id].family != Family::normalisation;
  };
  const auto join = std::ranges::find_if(nodes.rbegin(), nodes.rend(), can_join);
  return join == nodes.rend() ? nodes.back() : *join;
}

std::string unit_idiom(const Subject& subject, const BlockTree& tree, BlockId id) {
  const Block& block = tree[id];
  if (block.operators < 2 || block.operators > kMostOperators || block.is_repeat()) return "";
  return Candidate(subject, tree, id).name();
}

bool has_projection(const Subject& subject, const BlockTree& tree, BlockId id) {
  return tree[id].operators <= kMostOperators && Candidate(subject, tree, id).has_projection();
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

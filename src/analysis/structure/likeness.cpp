#include "analysis/structure/likeness.h"

#include <bit>
#include <functional>
#include <optional>
#include <string_view>
#include <variant>

#include "analysis/structure/operations.h"

namespace mxviz::structure {
namespace {

uint64_t hash_text(std::string_view text) { return std::hash<std::string_view>{}(text); }

struct ValueHash {
  uint64_t operator()(const std::string& text) const { return hash_text(text); }
  uint64_t operator()(int64_t number) const { return static_cast<uint64_t>(number); }
  uint64_t operator()(double number) const { return std::bit_cast<uint64_t>(number); }

  template <typename Element>
  uint64_t operator()(const std::vector<Element>& list) const {
    uint64_t hash = list.size();
    for (const Element& element : list) hash = mix(hash, (*this)(element));
    return hash;
  }

  uint64_t operator()(const Array& array) const {
    const std::span<const std::byte> bytes = array.bytes();
    const uint64_t contents = hash_text({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    const uint64_t form = mix(static_cast<uint64_t>(array.dtype()), (*this)(array.dims()));
    return mix(form, contents);
  }
};

// A few of MXNet's operators are several in one, and an attribute chooses: "relu" for Activation(act_type=relu).
std::string_view chosen_function(const Node& node) {
  const std::string* choice = nullptr;
  if (node.op == "Activation" || node.op == "LeakyReLU") choice = find_value<std::string>(node.attributes, "act_type");
  if (node.op == "RNN") choice = find_value<std::string>(node.attributes, "mode");
  return choice ? std::string_view(*choice) : custom_type(node);
}

uint64_t function_hash(const Node& node) { return mix(hash_text(node.op), hash_text(chosen_function(node))); }

uint64_t attributes_hash(const Attributes& attributes) {
  uint64_t hash = 0;
  for (const Attribute& attribute : attributes) {
    const bool is_annotation = attribute.name.starts_with("__");  // such as __lr_mult__
    if (is_annotation) continue;
    hash += mix(hash_text(attribute.name), std::visit(ValueHash{}, attribute.value));
  }
  return hash;
}

// In ONNX, only the weights say how many filters a layer has.
std::optional<int64_t> onnx_filters(const Graph& graph, const Node& node) {
  if (graph.dialect() != Dialect::onnx || node.family != Family::layer) return std::nullopt;
  if (node.inputs.size() < 2 || !node.inputs[1].present()) return std::nullopt;

  const std::optional<Array>& weight = graph[node.inputs[1].node].value;
  if (!weight || weight->dims().empty()) return std::nullopt;
  return weight->dims().front();
}

}  // namespace

uint64_t operator_hash(const Node& node) {
  uint64_t hash = function_hash(node);
  for (const Subgraph& subgraph : node.subgraphs) {
    const Graph& body = *subgraph.graph;
    for (NodeId id = 0; id < body.size(); ++id) hash = mix(hash, function_hash(body[id]));
  }
  return hash;
}

uint64_t settings_hash(const Graph& graph, const Node& node) {
  uint64_t hash = attributes_hash(node.attributes);
  for (const Subgraph& subgraph : node.subgraphs) {
    const Graph& body = *subgraph.graph;
    for (NodeId id = 0; id < body.size(); ++id) {
      if (!body[id].is_variable()) hash = mix(hash, settings_hash(body, body[id]));
    }
  }

  const std::optional<int64_t> filters = onnx_filters(graph, node);
  return filters ? mix(hash, *filters) : hash;
}

}  // namespace mxviz::structure

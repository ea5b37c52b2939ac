#include "ops/onnx_ops/access.h"

#include <array>
#include <utility>

#include "base/diag/limits.h"
#include "base/graph/emitter.h"

namespace mxviz::onnx_ops {
namespace {

constexpr std::string_view kDanglingMark = "dangling ";
constexpr std::string_view kOverridableMark = "overridable";

template <typename T>
const T& attribute_value(const Node& node, std::string_view name) {
  if (const T* value = find_value<T>(node.attributes, name)) return *value;
  throw Fault("attribute", fmt::format("{} needs the attribute '{}'", node.op, name));
}

}  // namespace

std::string_view type_name(const AttributeValue& value) {
  constexpr std::array<std::string_view, std::variant_size_v<AttributeValue>> kNames = {
      "string", "int", "float", "ints", "floats", "strings", "tensor"};
  return kNames.at(value.index());
}

int64_t int_of(const Node& node, std::string_view name) { return attribute_value<int64_t>(node, name); }
double float_of(const Node& node, std::string_view name) { return attribute_value<double>(node, name); }
const std::string& text_of(const Node& node, std::string_view name) { return attribute_value<std::string>(node, name); }

Ints ints_of(const Node& node, std::string_view name, Ints fallback) {
  if (const Ints* values = find_value<Ints>(node.attributes, name)) return *values;
  return fallback;
}

std::optional<Dims> elements_of(const TensorFacts& facts) {
  if (facts.dtype && is_float(*facts.dtype)) return std::nullopt;
  if (facts.value) {
    if (facts.value->size() > kFollowedElements) return std::nullopt;
    const Ints values = facts.value->integers();
    return Dims(values.begin(), values.end());
  }
  if (facts.elements) return facts.elements;
  if (!facts.shape.has_rank() || facts.shape.rank() > 1) return std::nullopt;
  const std::optional<int64_t> count = facts.shape.elements().maybe_number();
  if (!count || *count < 0 || std::cmp_greater(*count, kFollowedElements)) return std::nullopt;
  return Dims(static_cast<size_t>(*count));
}

std::optional<Ints> integers_of(const TensorFacts& facts) {
  if (facts.value && !is_float(facts.value->dtype())) return facts.value->integers();
  const std::optional<Dims> elements = elements_of(facts);
  if (!elements) return std::nullopt;
  Ints values;
  for (const Dim& element : *elements) {
    if (!element.is_number()) return std::nullopt;
    values.push_back(element.number());
  }
  return values;
}

Dim scalar_of(const TensorFacts& facts) {
  const std::optional<Dims> elements = elements_of(facts);
  return elements && elements->size() == 1 ? elements->front() : Dim();
}

MaybeDType dtype_of_onnx_code(int64_t code) {
  for (int64_t index = 0; const MaybeDType dtype = dtype_of_code(index); ++index) {
    if (onnx_code_of(*dtype) == code) return dtype;
  }
  return std::nullopt;
}

MaybeDType dtype_of_onnx_name(std::string_view name) {
  if (name == "float") return DType::float32;
  return name == "double" ? DType::float64 : dtype_named(name);
}

bool is_setting(const Graph& graph, NodeId id) {
  const std::optional<Array>& value = graph[id].value;
  if (graph.dialect() != Dialect::onnx || !value) return false;
  if (value->dims().empty() || value->dtype() == DType::int64 || value->dtype() == DType::boolean) return true;
  if (value->size() > limits::kRank) return false;
  const std::vector<Use> uses = graph.uses(id);
  return !uses.empty() && graph[uses.front().node].op == "Resize" && uses.front().input > 0;
}

size_t own_input_count(const Node& node) {
  size_t count = node.inputs.size();
  for (const Subgraph& subgraph : node.subgraphs) count -= std::min(count, subgraph.captures);
  return count;
}

void mark_overridable(Node& constant) { constant.attributes.emplace_back(std::string(kOverridableMark), 1); }
bool is_overridable(const Node& constant) { return find(constant.attributes, kOverridableMark) != nullptr; }

void mark_dangling(Node& node, size_t input, std::string_view name) {
  node.ports.resize(node.inputs.size());
  node.ports[input].name = fmt::format("{}{}", kDanglingMark, name);
}

std::optional<std::string> dangling_name(const Node& node, size_t input) {
  if (input >= node.ports.size() || !node.ports[input].name.starts_with(kDanglingMark)) return std::nullopt;
  return node.ports[input].name.substr(kDanglingMark.size());
}

}  // namespace mxviz::onnx_ops

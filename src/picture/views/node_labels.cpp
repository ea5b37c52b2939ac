#include "picture/views/node_labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "analysis/structure/names.h"
#include "analysis/structure/operations.h"
#include "base/diag/phrases.h"
#include "base/graph/operator.h"
#include "picture/views/short_names.h"

namespace mxviz::views {
namespace {

constexpr size_t kWeightLineBytes = 36;
constexpr size_t kMostWeightLines = 3;
constexpr size_t kMostUnusedOutputs = 2;

// "output2" for split_output2. An ONNX tensor need not be named after its node, and then keeps its whole name.
std::string output_suffix(const Node& node, uint32_t index) {
  const std::string_view name = node.outputs[index].name;
  const size_t prefix_length = node.name.size() + 1;  // with the separator
  const bool is_named_after_node =
      !node.name.empty() && name.size() > prefix_length && structure::is_within(name, node.name);
  return abridged(is_named_after_node ? name.substr(prefix_length) : name);
}

// Empty when the node has no other output to tell it from.
std::string port_name(const Node& node, uint32_t index) {
  const bool is_only_output = node.outputs.size() == 1 || (index == 0 && node.outputs[1].hidden);
  return is_only_output ? "" : output_suffix(node, index);
}

// A few numbers, such as the target of a Reshape, say more than their shape.
bool is_shown_by_value(const Graph& graph, const Node& reader, size_t port) {
  constexpr size_t kFewNumbers = 6;
  if (graph.dialect() != Dialect::onnx || reader.slot(port) != Slot::data) return false;
  const std::optional<Array>& value = graph[reader.inputs[port].node].value;
  return value && value->size() <= kFewNumbers && value->dims().size() <= 1;
}

std::string value_text(const Array& value) {
  const bool has_usual_dtype = value.dtype() == DType::float32 || value.dtype() == DType::int64;
  if (has_usual_dtype) return fmt::format("= {}", to_text(value));
  return fmt::format("= {} {}", to_text(value), name_of(value.dtype()));
}

// The port's name, where that says what the weight is for. "lhs" and the inputs of a loop do not.
std::string weight_role(const Graph& graph, const Node& reader, size_t port) {
  if (port >= reader.ports.size()) return "weight";
  const bool is_onnx = graph.dialect() == Dialect::onnx;
  const bool port_has_role = is_onnx ? reader.subgraphs.empty() : reader.slot(port) != Slot::data;
  return port_has_role ? reader.ports[port].name : "weight";
}

struct WeightText {
  std::string role;      // "bias"
  std::string contents;  // "96", "96 (shared)" or "= [1, -1]"
};

std::string weight_contents(const Subject& subject, const Node& reader, size_t port) {
  const Graph& graph = subject.graph();
  const TensorRef weight = reader.inputs[port];
  if (is_shown_by_value(graph, reader, port)) return value_text(*graph[weight.node].value);

  const std::string label = tensor_label(subject.facts()[weight]);
  return subject.readers(weight) > 1 ? label + " (shared)" : label;
}

std::vector<WeightText> weight_texts(const Subject& subject, const Node& node) {
  std::vector<WeightText> texts;
  for (size_t port = 0; port < node.inputs.size(); ++port) {
    const TensorRef input = node.inputs[port];
    if (!input.present() || !subject.is_weight(input.node)) continue;
    texts.push_back(
        {.role = weight_role(subject.graph(), node, port), .contents = weight_contents(subject, node, port)});
  }
  return texts;
}

std::vector<std::string> wrapped_into_lines(const std::vector<WeightText>& weights) {
  std::vector<std::string> lines;
  for (size_t index = 0; index < weights.size(); ++index) {
    const std::string text = weights[index].role + " " + weights[index].contents;
    const bool fits_on_last_line = !lines.empty() && lines.back().size() + text.size() <= kWeightLineBytes;
    if (fits_on_last_line) {
      lines.back() += ", " + text;
    } else if (lines.size() < kMostWeightLines) {
      lines.push_back(text);
    } else {
      lines.push_back(fmt::format("and {} more", weights.size() - index));
      break;
    }
  }
  return lines;
}

void show_fault(const Finding* fault, Box& box) {
  if (!fault) return;
  box.mark = mark_of(fault);
  box.message = fault->message;
  box.tooltip += fmt::format("\n{}: {}", name_of(fault->severity), fault->message);
}

// An output that nothing reads has no edge to carry its shape.
void note_unused_outputs(const Subject& subject, NodeId id, Box& box) {
  const Node& node = subject.graph()[id];
  size_t unused = 0;
  for (uint32_t index = 0; index < node.outputs.size(); ++index) {
    const TensorRef output{.node = id, .index = index};
    if (node.outputs[index].hidden || subject.readers(output) > 0) continue;
    ++unused;
    if (unused > kMostUnusedOutputs) continue;
    box.notes.push_back(fmt::format("unused {} {}", output_suffix(node, index), tensor_label(subject.facts()[output])));
  }
  if (unused > kMostUnusedOutputs) box.notes.push_back(fmt::format("and {} more", unused - kMostUnusedOutputs));
}

// "35 of 32×200" in place of one label 35 times, or else "35 tensors".
std::string bundle_label(const Subject& subject, std::span<const TensorRef> tensors) {
  const std::string first_label = tensor_label(subject.facts()[tensors.front()]);
  const auto has_same_label = [&](TensorRef tensor) { return tensor_label(subject.facts()[tensor]) == first_label; };
  if (std::ranges::all_of(tensors, has_same_label)) return fmt::format("{} of {}", tensors.size(), first_label);
  return fmt::format("{} tensors", tensors.size());
}

}  // namespace

std::string title_of(const Node& node) {
  const std::string_view custom_type = structure::custom_type(node);
  if (!custom_type.empty()) return abridged(custom_type);
  const std::string title = node.rule ? node.rule->title() : "";
  return title.empty() ? node.op : title;
}

std::string detail_of(const Node& node) {
  if (!structure::custom_type(node).empty()) return node.op;
  return node.rule ? node.rule->detail() : "";
}

std::string tensor_label(const TensorFacts& facts) {
  const std::string shape = abridged(facts.shape.str());
  const bool shows_dtype = facts.dtype && *facts.dtype != DType::float32;
  return shows_dtype ? fmt::format("{} {}", shape, name_of(*facts.dtype)) : shape;
}

Mark mark_of(const Finding* fault) {
  if (!fault) return Mark::none;
  return fault->severity == Severity::error ? Mark::error : Mark::warning;
}

std::vector<std::string> weight_lines(const Subject& subject, NodeId id) {
  const std::vector<WeightText> weights = weight_texts(subject, subject.graph()[id]);

  // "4 arrays of 64" in place of one text four times.
  const auto is_like_first = [&](const WeightText& weight) { return weight.contents == weights.front().contents; };
  if (weights.size() > 2 && std::ranges::all_of(weights, is_like_first)) {
    return {fmt::format("{} arrays of {}", weights.size(), weights.front().contents)};
  }
  return wrapped_into_lines(weights);
}

Box operator_box(const Subject& subject, NodeId id, std::string_view scope, bool with_weights) {
  const Node& node = subject.graph()[id];
  Box box{.family = node.family,
          .title = title_of(node),
          .name = short_name(node.name, scope),
          .detail = detail_of(node),
          .tooltip = fmt::format("{} ({})", node.name, node.op)};

  if (with_weights) box.notes = weight_lines(subject, id);
  for (const Subgraph& body : node.subgraphs) {
    const size_t operators = operator_count(*body.graph);
    box.notes.push_back(fmt::format("{}: {}", body.name, counted(operators, "operator")));
  }
  note_unused_outputs(subject, id, box);
  show_fault(subject.fault(id), box);
  return box;
}

Box variable_box(const Subject& subject, NodeId id) {
  const Node& node = subject.graph()[id];
  Box box{.kind = subject.is_weight(id) ? Box::Kind::weight : Box::Kind::input,
          .family = Family::variable,
          .title = abridged(node.name),
          .tooltip = node.name,
          .nodes = {id}};

  const TensorRef tensor{.node = id};
  if (subject.readers(tensor) == 0) {
    box.detail = "unused, " + tensor_label(subject.facts()[tensor]);
  } else if (subject.role(id) == Role::label) {
    box.detail = "label";
  }
  show_fault(subject.fault(id), box);
  return box;
}

Box output_box(const Subject& subject, size_t head) {
  const std::vector<TensorRef>& heads = subject.graph().heads;
  const std::string name = abridged(subject.graph().name_of(heads[head]));
  return {.kind = Box::Kind::output,
          .family = Family::variable,
          .title = name,
          .detail = heads.size() > 1 ? fmt::format("output {}", head) : "",
          .tooltip = name,
          .nodes = {heads[head].node}};
}

Edge tensor_edge(const Subject& subject, TensorRef tensor) {
  return {.output = tensor.index,
          .name = abridged(subject.graph().name_of(tensor)),
          .port = port_name(subject.graph()[tensor.node], tensor.index),
          .label = tensor_label(subject.facts()[tensor]),
          .tensors = {tensor}};
}

Edge bundle_edge(const Subject& subject, std::span<const TensorRef> tensors) {
  const std::string first_name = abridged(subject.graph().name_of(tensors.front()));
  return {.name = fmt::format("{} and {} more", first_name, tensors.size() - 1),
          .label = bundle_label(subject, tensors),
          .tensors = {tensors.begin(), tensors.end()}};
}

void dim_unchanged_labels(Scene& scene) {
  std::vector<const Edge*> first_edge_into(scene.boxes.size());
  for (const Edge& edge : scene.edges) {
    if (!first_edge_into[edge.to]) first_edge_into[edge.to] = &edge;
  }
  for (Edge& edge : scene.edges) {
    const Edge* before = first_edge_into[edge.from];
    edge.dim = before && before->label == edge.label;
  }
}

}  // namespace mxviz::views

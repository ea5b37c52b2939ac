#include "picture/views/node_labels.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/structure/names.h"
#include "base/diag/phrases.h"
#include "base/graph/operator.h"
#include "picture/views/short_names.h"

namespace mxviz::views {
namespace {

constexpr size_t kWeightLineBytes = 36, kMostWeightLines = 3, kMostUnusedOutputs = 2;

// "output2" for split_output2. ONNX tensors need not be named after their nodes.
std::string output_suffix(const Node& node, uint32_t index) {
  const std::string_view name = node.outputs[index].name;
  const size_t prefix = node.name.size() + 1;
  const bool is_named_after = prefix > 1 && name.size() > prefix && structure::is_within(name, node.name);
  return abridged(is_named_after ? name.substr(prefix) : name);
}

// Empty when the node has no other output to tell it from.
std::string port_name(const Node& node, uint32_t index) {
  const bool alone = node.outputs.size() == 1 || (index == 0 && node.outputs[1].hidden);
  return alone ? "" : output_suffix(node, index);
}

// A few numbers, such as the target of a Reshape, say more than their shape.
std::string weight_text(const Subject& subject, TensorRef weight, Slot slot) {
  constexpr size_t kFewNumbers = 6;
  const std::optional<Array>& value = subject.graph()[weight.node].value;
  const bool is_setting = subject.graph().dialect() == Dialect::onnx && slot == Slot::data && value &&
                          value->size() <= kFewNumbers && value->dims().size() <= 1;
  if (is_setting) {
    const bool is_usual = value->dtype() == DType::float32 || value->dtype() == DType::int64;
    return fmt::format("= {}{}{}", to_text(*value), is_usual ? "" : " ", is_usual ? "" : name_of(value->dtype()));
  }
  const std::string label = tensor_label(subject.facts()[weight]);
  return subject.readers(weight) > 1 ? label + " (shared)" : label;
}

void add_fault(Box& box, const Finding* fault) {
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
    if (node.outputs[index].hidden || subject.readers({id, index}) > 0 || ++unused > kMostUnusedOutputs) continue;
    box.notes.push_back(
        fmt::format("unused {} {}", output_suffix(node, index), tensor_label(subject.facts()[{id, index}])));
  }
  if (unused > kMostUnusedOutputs) box.notes.push_back(fmt::format("and {} more", unused - kMostUnusedOutputs));
}

}  // namespace

std::string title_of(const Node& node) {
  std::string title = node.rule ? node.rule->title() : "";
  return title.empty() ? node.op : title;
}

std::string tensor_label(const TensorFacts& facts) {
  const std::string shape = abridged(facts.shape.str());
  return facts.dtype && *facts.dtype != DType::float32 ? fmt::format("{} {}", shape, name_of(*facts.dtype)) : shape;
}

Mark mark_of(const Finding* fault) {
  if (!fault) return Mark::none;
  return fault->severity == Severity::error ? Mark::error : Mark::warning;
}

std::vector<std::string> weight_lines(const Subject& subject, NodeId id) {
  const Node& node = subject.graph()[id];
  std::vector<std::pair<std::string, std::string>> weights;  // port and text
  for (size_t port = 0; port < node.inputs.size(); ++port) {
    const TensorRef input = node.inputs[port];
    if (!input.present() || !subject.is_weight(input.node)) continue;
    const bool has_role =
        port < node.ports.size() &&
        (subject.graph().dialect() == Dialect::onnx ? node.subgraphs.empty() : node.slot(port) != Slot::data);
    weights.emplace_back(has_role ? node.ports[port].name : "weight", weight_text(subject, input, node.slot(port)));
  }
  const auto like_first = [&](const auto& weight) { return weight.second == weights.front().second; };
  if (weights.size() > 2 && std::ranges::all_of(weights, like_first)) {
    return {fmt::format("{} arrays of {}", weights.size(), weights.front().second)};
  }
  std::vector<std::string> lines;
  for (size_t index = 0; index < weights.size(); ++index) {
    const std::string text = weights[index].first + " " + weights[index].second;
    if (!lines.empty() && lines.back().size() + text.size() <= kWeightLineBytes) {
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

Box operator_box(const Subject& subject, NodeId id, std::string_view scope, bool with_weights) {
  const Node& node = subject.graph()[id];
  Box box{.family = node.family,
          .title = title_of(node),
          .name = short_name(node.name, scope),
          .detail = node.rule ? node.rule->detail() : "",
          .tooltip = fmt::format("{} ({})", node.name, node.op)};
  if (with_weights) box.notes = weight_lines(subject, id);
  for (const Subgraph& body : node.subgraphs) {
    box.notes.push_back(fmt::format("{}: {}", body.name, counted(operator_count(*body.graph), "operator")));
  }
  note_unused_outputs(subject, id, box);
  add_fault(box, subject.fault(id));
  return box;
}

Box variable_box(const Subject& subject, NodeId id) {
  const Node& node = subject.graph()[id];
  Box box{.kind = subject.is_weight(id) ? Box::Kind::weight : Box::Kind::input,
          .family = Family::variable,
          .title = abridged(node.name),
          .tooltip = node.name,
          .nodes = {id}};
  if (subject.role(id) == Role::label) box.detail = "label";
  if (subject.readers({id, 0}) == 0) box.detail = "unused, " + tensor_label(subject.facts()[{id, 0}]);
  add_fault(box, subject.fault(id));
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
  const std::string first = tensor_label(subject.facts()[tensors.front()]);
  const bool alike =
      std::ranges::all_of(tensors, [&](TensorRef tensor) { return tensor_label(subject.facts()[tensor]) == first; });
  return {.name = fmt::format("{} and {} more", abridged(subject.graph().name_of(tensors.front())), tensors.size() - 1),
          .label = alike ? fmt::format("{} of {}", tensors.size(), first) : fmt::format("{} tensors", tensors.size()),
          .tensors = {tensors.begin(), tensors.end()}};
}

void dim_unchanged_labels(Scene& scene) {
  std::vector<const std::string*> entering(scene.boxes.size());
  for (const Edge& edge : scene.edges) {
    if (!entering[edge.to]) entering[edge.to] = &edge.label;
  }
  for (Edge& edge : scene.edges) edge.dim = entering[edge.from] && *entering[edge.from] == edge.label;
}

}  // namespace mxviz::views

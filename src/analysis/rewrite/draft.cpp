#include "analysis/rewrite/draft.h"

#include <algorithm>
#include <unordered_map>

#include "ops/onnx_ops/registry.h"

namespace mxviz {
namespace {

constexpr size_t kSmallConstant = 64;  // elements
// A constant that would outgrow its inputs by more bytes is left to run time.
constexpr size_t kMostGrowth = size_t{256} << 10;

}  // namespace

Node Draft::variable_like(const std::string& name, const TensorFacts& facts) {
  Node node = Node::variable(name);
  node.declared_shape = facts.shape;
  node.declared_dtype = facts.dtype;
  return node;
}

Draft::Draft(const Facts& original) : inference_(graph_, &original) {}

Values Draft::outputs_of(NodeId id) const {
  Values values(graph_[id].outputs.size());
  for (uint32_t i = 0; i < values.size(); ++i) values[i] = {.node = id, .index = i};
  return values;
}

// Empty unless the node has only constants for inputs, and a large one among them.
std::string Draft::folding_key(const Node& node) const {
  const auto is_constant = [&](Value input) { return !input.present() || graph_[input.node].value; };
  const auto is_large = [&](Value input) { return input.present() && facts(input).value->size() > kSmallConstant; };
  if (!std::ranges::all_of(node.inputs, is_constant) || std::ranges::none_of(node.inputs, is_large)) return {};
  std::string key = fmt::format("{} {}", node.op, node.outputs.size());
  for (const Attribute& attribute : node.attributes)
    key += fmt::format(" {}={}", attribute.name, to_text(attribute.value));
  for (const Value input : node.inputs) {
    if (!input.present() || is_large(input)) {
      key += fmt::format(" #{}", input.node);
      continue;
    }
    const Array& array = *facts(input).value;
    key += fmt::format(" {} {} ", name_of(array.dtype()), array.shape().str());
    for (const std::byte byte : array.bytes()) key += static_cast<char>(byte);
  }
  return key;
}

bool Draft::folds(NodeId id) const {
  size_t allowed = kMostGrowth;
  for (const Value input : graph_[id].inputs) {
    if (input.present() && graph_[input.node].value) allowed += graph_[input.node].value->byte_size();
  }
  size_t bytes = 0;
  for (const Value output : outputs_of(id)) {
    if (!facts(output).value) return false;
    bytes += facts(output).value->byte_size();
  }
  return bytes <= allowed;
}

Values Draft::add(Node node) {
  const std::string key = folding_key(node);
  if (const auto earlier = folded_.find(key); earlier != folded_.end()) return earlier->second;
  const NodeId id = graph_.add(std::move(node));
  for (Finding& finding : inference_.infer_last()) {
    if (finding.severity == Severity::error) throw Fault(std::move(finding.code), std::move(finding.message));
  }
  Values values = outputs_of(id);
  if (!folds(id)) return values;
  for (Value& value : values) value = add_constant(*facts(value).value);
  if (!key.empty()) folded_.emplace(key, values);
  return values;
}

Values Draft::add_unchecked(Node node, const std::vector<TensorFacts>& outputs) {
  const Values values = outputs_of(graph_.add(std::move(node)));
  inference_.extend();
  for (size_t i = 0; i < outputs.size(); ++i)
    overrule(values[i], {.shape = outputs[i].shape, .dtype = outputs[i].dtype});
  return values;
}

Value Draft::add_constant(Array array) {
  Node node = Node::variable("");
  node.outputs.front().hidden = true;
  node.value = std::move(array);
  return add_unchecked(std::move(node)).front();
}

std::vector<NodeId> Draft::needed_by(const Values& roots, NodeId first) const {
  std::vector<bool> needed(graph_.size() - first);
  const auto need = [&](Value value) {
    if (value.present() && value.node >= first) needed[value.node - first] = true;
  };
  std::ranges::for_each(roots, need);
  std::vector<NodeId> ids;
  for (NodeId id = graph_.size(); id-- > first;) {
    if (!needed[id - first]) continue;
    ids.push_back(id);
    std::ranges::for_each(graph_[id].inputs, need);
  }
  std::ranges::reverse(ids);
  return ids;
}

Subgraph Draft::copy_body(NodeId first, const Values& parameters, const Values& results, Values& captured) const {
  Graph body(Dialect::onnx);
  std::unordered_map<Value, Value> inside;
  for (const Value parameter : parameters) inside[parameter] = {.node = body.add(graph_[parameter.node])};
  const size_t captured_before = captured.size();
  // Small constants are copied in; weights stay outside, where they are stored once.
  const auto import = [&](Value value) {
    if (!value.present()) return value;
    const auto [place, is_new] = inside.try_emplace(value);
    if (!is_new) return place->second;
    const Node& node = graph_[value.node];
    const bool copied = node.value && node.outputs.front().hidden && node.value->size() <= kSmallConstant;
    if (!copied) captured.push_back(value);
    place->second = {.node = body.add(copied ? node : variable_like(graph_.name_of(value), facts(value)))};
    return place->second;
  };
  for (const NodeId id : needed_by(results, first)) {
    if (graph_[id].is_variable()) continue;
    Node node = graph_[id];
    std::ranges::transform(node.inputs, node.inputs.begin(), import);
    const NodeId copy = body.add(std::move(node));
    for (const Value output : outputs_of(id)) inside[output] = {.node = copy, .index = output.index};
  }
  for (const Value result : results) {
    Value head = import(result);
    // ONNX wants each result made inside the body, under a name of its own.
    if (body[head.node].is_variable() || std::ranges::count(body.heads, head) > 0) {
      const std::string name = fmt::format("{}_result{}", body.name_of(head), body.heads.size());
      Node identity{.name = name, .op = "Identity", .inputs = {head}, .outputs = {{.name = name, .hidden = true}}};
      onnx_ops::resolve(identity);
      head = {.node = body.add(std::move(identity))};
    }
    body.heads.push_back(head);
  }
  return {.graph = std::make_shared<const Graph>(std::move(body)), .captures = captured.size() - captured_before};
}

Analysis Draft::finish(const std::vector<NodeId>& kept, const Values& heads) {
  Analysis result{.graph = Graph(Dialect::onnx), .facts = inference_.facts().of_nodes(kept)};
  std::vector<NodeId> new_id(graph_.size(), kNoNode);
  for (const NodeId id : kept) {
    Node node = std::move(graph_.edit(id));
    for (Value& input : node.inputs) {
      if (input.present()) input.node = new_id[input.node];
    }
    result.roles.push_back(node.is_variable() ? Role::parameter : Role::operation);
    new_id[id] = result.graph.add(std::move(node));
  }
  for (const Value head : heads) result.graph.heads.push_back({.node = new_id[head.node], .index = head.index});
  return result;
}

}  // namespace mxviz

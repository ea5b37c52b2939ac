#include "analysis/onnx_import/partial_graph.h"

#include <algorithm>

#include "base/diag/limits.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz::onnx_import {

TensorRef PartialGraph::add(Node node) {
  const NodeId id = graph_.add(std::move(node));
  limits::enforce(graph_.tensor_count(), limits::kTensors, "tensors");
  doubtful_.push_back(has_errors(inference_.infer_last()) || (!graph_[id].is_variable() && has_errors(reports_)) ||
                      std::ranges::any_of(graph_[id].inputs,
                                          [&](TensorRef input) { return input.present() && doubtful_[input.node]; }));
  return {.node = id};
}

TensorRef PartialGraph::constant(const Node& owner, std::string_view purpose, Array value) {
  Node node = Node::variable(fmt::format("{}:{}", owner.name, purpose));
  node.outputs.front().hidden = true;
  node.value = std::move(value);
  return add(std::move(node));
}

TensorRef PartialGraph::ints(const Node& owner, std::string_view purpose, const Ints& values) {
  return constant(owner, purpose, Array::of_integers(DType::int64, {std::ssize(values)}, values));
}

TensorRef PartialGraph::helper(const Node& owner, std::string op, std::vector<TensorRef> inputs,
                               Attributes attributes) {
  Node node{.name = owner.name, .op = std::move(op), .attributes = std::move(attributes), .inputs = std::move(inputs)};
  node.outputs.push_back({.name = fmt::format("{}:{}", owner.name, node.op), .hidden = true});
  onnx_ops::resolve(node);
  return add(std::move(node));
}

Finding& PartialGraph::report(std::string code, std::string message, std::string help) {
  return reports_.emplace_back(
      Finding{.code = std::move(code), .message = std::move(message), .help = std::move(help)});
}

}  // namespace mxviz::onnx_import

// Small ONNX graphs with seeded weights.
#pragma once

#include <functional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "analysis/diff/diff.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz::testing {

inline std::vector<double> seeded(size_t count, unsigned seed, double low = -1, double high = 1) {
  std::mt19937 random(seed);
  std::vector<double> values(count);
  for (double& value : values) value = low + (high - low) * static_cast<double>(random() % 4096) / 4096;
  return values;
}

class Net {
 public:
  TensorRef input(const Shape& shape, const std::string& name = "x") {
    Node node = Node::variable(name);
    node.declared_shape = shape;
    node.declared_dtype = DType::float32;
    return {graph_.add(std::move(node))};
  }

  TensorRef constant(Array array, const std::string& name = "constant") {
    Node node = Node::variable(name);
    node.value = std::move(array);
    return {graph_.add(std::move(node))};
  }
  TensorRef numbers(const Ints& dims, const std::vector<double>& values, const std::string& name = "constant") {
    return constant(Array::of_numbers(DType::float32, dims, values), name);
  }
  TensorRef scalar(double value) { return numbers({}, {value}); }
  TensorRef ints(const Ints& values) {
    return constant(Array::of_integers(DType::int64, {std::ssize(values)}, values));
  }
  TensorRef weights(const Ints& dims, unsigned seed) {
    return numbers(dims, seeded(Shape(dims).elements().number(), seed), "w" + std::to_string(seed));
  }

  // As the reader leaves a constant of a type that it lacks.
  TensorRef unreadable() { return {graph_.add({.name = "opaque", .op = "Constant", .outputs = {{"opaque"}}})}; }
  TensorRef filled(const Ints& dims, double value) {
    return (*this)("ConstantOfShape", {ints(dims)}, {{"value", Array::of_numbers(DType::float32, {1}, {&value, 1})}});
  }

  TensorRef named(const std::string& name, const std::string& op, std::vector<TensorRef> inputs,
                  Attributes attributes = {}, size_t outputs = 1) {
    Node node{.name = name, .op = op, .attributes = std::move(attributes), .inputs = std::move(inputs)};
    for (size_t i = 0; i < outputs; ++i) node.outputs.push_back({outputs == 1 ? name : name + std::to_string(i)});
    onnx_ops::resolve(node);
    return {graph_.add(std::move(node))};
  }
  TensorRef operator()(const std::string& op, std::vector<TensorRef> inputs, Attributes attributes = {},
                       size_t outputs = 1) {
    return named(op, op, std::move(inputs), std::move(attributes), outputs);
  }
  TensorRef reshape(TensorRef x, const Ints& shape) { return (*this)("Reshape", {x, ints(shape)}); }
  TensorRef transpose(TensorRef x, const Ints& axes) { return (*this)("Transpose", {x}, {{"perm", axes}}); }

  Analysis finish(TensorRef head) {
    graph_.heads = {head};
    return analyse(std::move(graph_));
  }

 private:
  Graph graph_{Dialect::onnx};
};

using Build = std::function<TensorRef(Net&, TensorRef)>;

inline diff::Comparison compared(const Shape& input, const Build& first, const Build& second) {
  const auto built = [&](const Build& build) {
    Net net;
    return net.finish(build(net, net.input(input)));
  };
  return diff::compare(built(first), built(second));
}

// "different: attribute at conv, missing at relu"
inline std::string outcome(const diff::Comparison& comparison) {
  std::string text(name_of(comparison.result.verdict));
  for (const diff::Difference& finding : comparison.result.findings) {
    text += text.find(':') == std::string::npos ? ": " : ", ";
    text += finding.code + (finding.nodes.empty() ? "" : " at " + finding.nodes.front());
  }
  return text;
}

}  // namespace mxviz::testing

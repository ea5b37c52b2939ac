#pragma once

#include <span>
#include <vector>

#include "base/graph/context.h"

namespace mxviz::onnx_ops {

// One node whose inputs are all constants. Running its rules here checks them and gives the outputs' shapes, so that
// evaluation has neither to do.
class ConstantContext final : public ShapeContext {
 public:
  ConstantContext(const Node& node, std::span<const Array* const> inputs);

  const Node& node() const override { return node_; }
  Dialect dialect() const override { return Dialect::onnx; }
  const TensorFacts& facts(Port port) const override;
  Dim subgraph_macs(size_t /*subgraph*/) const override { return {}; }

  Shape unify(Port port, const Shape& shape) override;
  MaybeDType unify(Port port, MaybeDType dtype) override;
  void set_elements(Port /*port*/, Dims /*elements*/) override {}
  Dim same(const Dim& a, const Dim& b, std::string_view what) override;
  Dim data_dependent(size_t /*nth*/) override { return {}; }
  Boundary infer_subgraph(size_t /*subgraph*/, const Boundary& known) override { return known; }
  void warn(std::string /*code*/, std::string /*message*/, std::string /*help*/) override {}

 private:
  TensorFacts& at(Port port) { return (port.is_output ? outputs_ : inputs_)[port.index]; }

  const Node& node_;
  std::vector<TensorFacts> inputs_, outputs_;
};

}  // namespace mxviz::onnx_ops

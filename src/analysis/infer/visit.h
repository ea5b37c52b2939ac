#pragma once

#include <vector>

#include "analysis/infer/inference.h"

namespace mxviz {

// One call of one node's rule. What the rule states is in force at once, and is taken back unless it is committed.
class Inference::Visit final : public ShapeContext {
 public:
  Visit(Inference& inference, NodeId id);
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() override;

  void commit();

  const Node& node() const override { return node_; }
  Dialect dialect() const override { return view_.dialect(); }
  const TensorFacts& facts(Port port) const override { return view_.facts(port); }
  Dim subgraph_macs(size_t subgraph) const override { return view_.subgraph_macs(subgraph); }

  Shape unify(Port port, const Shape& shape) override;
  MaybeDType unify(Port port, MaybeDType dtype) override;
  void set_elements(Port port, Dims elements) override;
  Dim same(const Dim& a, const Dim& b, std::string_view what) override;
  Dim data_dependent(size_t nth) override;
  Boundary infer_subgraph(size_t subgraph, const Boundary& known) override;
  void warn(std::string code, std::string message, std::string help) override;

 private:
  TensorRef tensor_at(Port port) const;
  Facts::Entry& change(TensorRef tensor);
  Dim merge(const Dim& known, const Dim& stated);
  void conflict(Port port, std::string code, std::string_view known, std::string_view needed, std::string_view detail);

  Inference& inference_;
  NodeId id_;
  const Node& node_;
  FactsAt view_;
  std::vector<std::pair<TensorRef, Facts::Entry>> undo_;
};

}  // namespace mxviz

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ops/mxnet_ops/definition.h"

namespace mxviz::mxnet_ops::neural {

enum class Spelling : uint8_t { classic, npx };

// An operator that decides how often its subgraphs run.
class ControlFlow : public MxnetOperator {
 public:
  Ports ports() const override { return {.inputs = inputs_, .outputs = numbered_outputs(output_count_)}; }
  void infer_types(ShapeContext& /*ctx*/) const override {}  // they cross into the subgraphs with the shapes

 protected:
  // One subgraph, and the node's input that each of its free variables stands for.
  struct Call {
    size_t subgraph = 0;
    Ints inputs;
  };

  ControlFlow(AttrReader& attrs, size_t subgraphs, Spelling spelling);

  static Ints locations(AttrReader& attrs, std::string_view key, size_t size);  // places in a list of that size
  static Values picked(const Values& all, const Ints& indices);
  // Checks the subgraph against the attribute `key`, and marks the inputs that it uses as weights.
  Call bind(AttrReader& attrs, size_t subgraph, std::string_view key, Ints inputs, size_t heads);
  Call bind(AttrReader& attrs, size_t subgraph, std::string_view key, size_t heads);

  // Exchanges facts about the inputs with the subgraph, and returns those of its heads.
  static std::vector<TensorFacts> infer_call(ShapeContext& ctx, const Call& call, std::vector<TensorFacts> heads = {});
  static void infer_condition(ShapeContext& ctx, const Call& call);
  static std::vector<TensorFacts> output_types(const NodeFacts& facts);
  static Value lower_condition(Emitter& out, const Call& call, const Values& inputs);

  std::vector<InputPort> inputs_;
  size_t output_count_;
};

}  // namespace mxviz::mxnet_ops::neural

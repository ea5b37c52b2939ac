#include <gtest/gtest.h>

#include "analysis/infer/inference.h"
#include "base/graph/operator.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz {
namespace {

using Numbers = std::vector<double>;

class OnnxOps : public testing::Test {
 protected:
  TensorRef input(Shape shape) {
    Node node = Node::variable("x");
    node.declared_shape = std::move(shape);
    node.declared_dtype = DType::float32;
    return add(std::move(node));
  }
  TensorRef constant(Array value) {
    Node node = Node::variable("c");
    node.value = std::move(value);
    return add(std::move(node));
  }
  TensorRef ints(const Ints& values) {
    return constant(Array::of_integers(DType::int64, {std::ssize(values)}, values));
  }
  TensorRef floats(Ints dims, const Numbers& values) {
    return constant(Array::of_numbers(DType::float32, std::move(dims), values));
  }
  TensorRef matrix() { return floats({2, 3}, {1, 2, 3, 4, 5, 6}); }

  // Throws the node's Fault.
  TensorRef op(std::string name, std::vector<TensorRef> inputs, Attributes attributes = {}, size_t outputs = 1) {
    Node node{.op = std::move(name),
              .attributes = std::move(attributes),
              .inputs = std::move(inputs),
              .outputs = std::vector<Output>(outputs)};
    onnx_ops::resolve(node);
    return add(std::move(node));
  }

  const TensorFacts& facts(TensorRef tensor) const { return inference_.facts()[tensor]; }
  Shape shape(TensorRef tensor) const { return facts(tensor).shape; }
  Numbers value(TensorRef tensor) const { return facts(tensor).value.value().numbers(); }
  Dim macs(TensorRef tensor) const { return macs_of(graph_, inference_.facts(), tensor.node); }
  std::string detail(TensorRef tensor) const { return graph_[tensor.node].rule->detail(); }

  const Node& node(TensorRef tensor) const { return graph_[tensor.node]; }

  const Dim n_ = Dim::named("N"), t_ = Dim::named("T");

 private:
  TensorRef add(Node node) {
    const NodeId id = graph_.add(std::move(node));
    for (const Finding& finding : inference_.infer_last()) throw Fault(finding.code, finding.message);
    return {.node = id};
  }

  Graph graph_{Dialect::onnx};
  Inference inference_{graph_};
};

TEST_F(OnnxOps, SizesFlowThroughShapeArithmetic) {
  const TensorRef data = input({n_, t_, 8});
  const TensorRef front = op("Slice", {op("Shape", {data}), ints({0}), ints({2})});
  const TensorRef target = op("Concat", {op("ReduceProd", {front}), ints({-1, 2})}, {{"axis", 0}});
  EXPECT_EQ(shape(op("Reshape", {data, target})), (Shape{n_ * t_, 4, 2}));
  EXPECT_EQ(shape(op("ConstantOfShape", {op("Mul", {front, ints({2})})})), (Shape{n_ * 2, t_ * 2}));
}

TEST_F(OnnxOps, ASizeIsNeverMinusOne) {
  const TensorRef target = op("Concat", {op("Shape", {input({n_})}), ints({-1})}, {{"axis", 0}});
  const TensorRef kept = op("Where", {op("Equal", {target, ints({-1})}), ints({1, 1}), target});
  EXPECT_EQ(shape(op("Expand", {input({1, 5}), kept})), (Shape{n_, 5}));
}

TEST_F(OnnxOps, SlicesNamedSizes) {
  const TensorRef data = input({t_});
  EXPECT_EQ(shape(op("Slice", {data, ints({1}), ints({INT64_MAX})})), Shape{t_ - 1});
  EXPECT_EQ(shape(op("Add", {data, op("Slice", {input({512}), ints({0}), op("Shape", {data})})})), Shape{t_});
  EXPECT_EQ(shape(op("Slice", {data, ints({0}), ints({5})})), Shape{min(t_, 5)});
  EXPECT_EQ(shape(op("Slice", {data, ints({-1}), ints({INT64_MIN}), ints({0}), ints({-1})})), Shape{t_});
}

TEST_F(OnnxOps, SqueezeWithoutAxesWaitsForNumbers) {
  EXPECT_FALSE(shape(op("Squeeze", {input({n_, 1, 3})})).has_rank());
}

TEST_F(OnnxOps, DropsAWindowThatStartsInThePadding) {
  const Attributes window = {{"kernel_shape", Ints{2}}, {"strides", Ints{2}}, {"pads", Ints{1, 1}}, {"ceil_mode", 1}};
  EXPECT_EQ(shape(op("MaxPool", {input({1, 1, 5})}, window)), (Shape{1, 1, 3}));
}

TEST_F(OnnxOps, EinsumNamesTheFirstAxisThatNoOperandHas) {
  try {
    op("Einsum", {input({2})}, {{"equation", "...->a...b"}});
    ADD_FAILURE() << "the equation was accepted";
  } catch (const Fault& fault) {
    EXPECT_TRUE(std::string_view(fault.what()).ends_with("has the axis 'a'")) << fault.what();
  }
}

TEST_F(OnnxOps, CountsAndDescribesLayers) {
  const TensorRef conv = op("Conv", {input({n_, 4, 9, 9}), input({6, 2, 3, 3})},
                            {{"kernel_shape", Ints{3, 3}}, {"strides", Ints{2, 2}}, {"group", 2}});
  EXPECT_EQ(macs(conv), n_ * 6 * 4 * 4 * 2 * 3 * 3);
  EXPECT_EQ(detail(conv), "3×3 /2, groups 2");
  EXPECT_EQ(macs(op("Gemm", {input({5, 3}), input({7, 3})}, {{"transB", 1}})), Dim(5) * 3 * 7);
  EXPECT_EQ(macs(op("MatMul", {input({2, 5, 3}), input({3})})), Dim(2) * 5 * 3);
}

TEST_F(OnnxOps, RearrangesConstants) {
  EXPECT_EQ(value(op("Transpose", {matrix()})), (Numbers{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(value(op("Slice", {matrix(), ints({-1}), ints({-9}), ints({1}), ints({-2})})), (Numbers{3, 1, 6, 4}));
  EXPECT_EQ(value(op("Gather", {matrix(), ints({-1, 0})}, {{"axis", 1}})), (Numbers{3, 1, 6, 4}));
  EXPECT_EQ(value(op("Concat", {matrix(), floats({2, 1}, {7, 8})}, {{"axis", -1}})), (Numbers{1, 2, 3, 7, 4, 5, 6, 8}));
  EXPECT_EQ(value({op("Split", {matrix(), ints({1, 2})}, {{"axis", 1}}, 2).node, 1}), (Numbers{2, 3, 5, 6}));
  EXPECT_EQ(value(op("Tile", {floats({2, 1}, {1, 2}), ints({2, 2})})), (Numbers{1, 1, 2, 2, 1, 1, 2, 2}));
  EXPECT_EQ(value(op("Pad", {floats({3}, {1, 2, 3}), ints({2, 1})}, {{"mode", "reflect"}})),
            (Numbers{3, 2, 1, 2, 3, 2}));
}

TEST_F(OnnxOps, ReshapesAndRowsShareTheirBytes) {
  const TensorRef data = matrix();
  const std::byte* bytes = facts(data).value->bytes().data();
  EXPECT_EQ(facts(op("Reshape", {data, ints({-1})})).value->bytes().data(), bytes);
  EXPECT_EQ(facts(op("Slice", {data, ints({1}), ints({2})})).value->bytes().data(), bytes + 3 * sizeof(float));
}

TEST_F(OnnxOps, ComputesConstants) {
  EXPECT_EQ(value(op("Sub", {matrix(), floats({2, 1}, {1, 4})})), (Numbers{0, 1, 2, 0, 1, 2}));
  EXPECT_EQ(value(op("ReduceSum", {matrix(), ints({0})})), (Numbers{5, 7, 9}));
  EXPECT_EQ(value(op("MatMul", {matrix(), floats({3}, {1, 0, -1})})), (Numbers{-2, -2}));
  EXPECT_EQ(value(op("Div", {ints({-7, 7}), ints({2})})), (Numbers{-3, 3}));
  EXPECT_EQ(value(op("Mod", {ints({-7, 7}), ints({2})})), (Numbers{1, 1}));
  EXPECT_EQ(facts(op("Sub", {ints({INT64_MAX}), ints({1})})).value->integer(0), INT64_MAX - 1);
}

TEST_F(OnnxOps, LeavesAloneWhatItCannotCompute) {
  EXPECT_FALSE(facts(op("Div", {ints({1}), ints({0})})).value);
  EXPECT_FALSE(facts(op("RandomUniformLike", {matrix()})).value);
  EXPECT_FALSE(facts(op("Expand", {matrix(), ints({1 << 30, 1, 1})})).value);
}

TEST_F(OnnxOps, StopsComputingOnAConstantThatVeryManyNodesRead) {
  const TensorRef large = constant(Array(DType::uint8, {1 << 20}, Array::Bytes(1 << 20)));
  EXPECT_TRUE(facts(op("Gather", {large, ints({0})})).value);
  for (int reader = 0; reader < 1000; ++reader) op("Gather", {large, ints({0})});
  EXPECT_FALSE(facts(op("Gather", {large, ints({0})})).value);
}

TEST_F(OnnxOps, EvaluatesSmallerArraysThanTheGraphHasAndPaysFirst) {
  const TensorRef pool = op("AveragePool", {input({1, 64, 1000})}, {{"kernel_shape", Ints{2}}});
  const Array data = Array::of_numbers(DType::float32, {1, 1, 3}, Numbers{1, 3, 7});
  const std::vector<const Array*> inputs = {&data};
  double steps_left = 100;
  EXPECT_FALSE(onnx_ops::evaluate(node(pool), inputs, steps_left));
  EXPECT_EQ(steps_left, 100);
  steps_left = 3000;
  EXPECT_EQ(onnx_ops::evaluate(node(pool), inputs, steps_left).value().front().numbers(), (Numbers{2, 5}));
  EXPECT_FALSE(onnx_ops::evaluate(node(pool), inputs, steps_left));
}

TEST_F(OnnxOps, DeclinesToCountThePaddingOfAWindowThatOutgrowsItsAxis) {
  const auto average = [&](int counts_padding) {
    return op("AveragePool", {floats({1, 1, 1}, {6})},
              {{"kernel_shape", Ints{3}}, {"strides", Ints{3}}, {"count_include_pad", counts_padding}});
  };
  EXPECT_EQ(value(average(0)), Numbers{6});
  EXPECT_FALSE(facts(average(1)).value);
}

TEST_F(OnnxOps, AnEndlessLoopUsesUpItsSteps) {
  Graph body(Dialect::onnx);
  body.add(Node::variable("round"));
  body.heads = {{body.add(Node::variable("goes_on"))}, {body.add(Node::variable("carried"))}};
  Node loop{.op = "Loop", .inputs = {{}, {}, {0}}, .outputs = {{}}};
  loop.subgraphs.push_back({.name = "body", .graph = std::make_shared<Graph>(std::move(body))});
  onnx_ops::resolve(loop);
  const Array data = Array::of_numbers(DType::float32, {}, Numbers{1});
  const std::vector<const Array*> inputs = {nullptr, nullptr, &data};
  double steps_left = 1e6;
  EXPECT_FALSE(onnx_ops::evaluate(loop, inputs, steps_left));
  EXPECT_LT(steps_left, 1e4);
}

TEST_F(OnnxOps, TellsWhichNodesOnlyMoveElements) {
  const auto moves = [&](TensorRef tensor) { return onnx_ops::only_moves_elements(node(tensor)); };
  const TensorRef data = input({2});
  EXPECT_TRUE(moves(op("Pad", {data, ints({1, 0}), floats({}, {5})})));
  EXPECT_TRUE(moves(op("Pad", {data, ints({1, 0})}, {{"mode", "edge"}})));
  EXPECT_FALSE(moves(op("Pad", {data, ints({1, 0})})));
  EXPECT_TRUE(moves(op("ScatterElements", {data, ints({1, 0}), data})));
  EXPECT_FALSE(moves(op("ScatterElements", {data, ints({1, 0}), data}, {{"reduction", "add"}})));
  EXPECT_FALSE(moves(op("Resize", {data, {}, floats({1}, {2})}, {{"mode", "linear"}})));

  const TensorRef nearest = op("Resize", {data, {}, floats({1}, {2})});
  EXPECT_TRUE(onnx_ops::is_moved_input(node(nearest), 0));
  EXPECT_FALSE(onnx_ops::is_moved_input(node(nearest), 2));
  EXPECT_EQ(value(op("Resize", {ints({7, 8}), {}, floats({1}, {2})})), (Numbers{7, 7, 8, 8}));
}

TEST_F(OnnxOps, FoldsNeitherQuantisationNorMuchWork) {
  const TensorRef weights = constant(Array::of_integers(DType::int8, {2}, Ints{1, 2}));
  EXPECT_FALSE(facts(op("DequantizeLinear", {weights, floats({}, {0.5})})).value);
  const TensorRef image = op("ConstantOfShape", {ints({1, 1, 200, 200})});
  EXPECT_TRUE(facts(op("MaxPool", {image}, {{"kernel_shape", Ints{2, 2}}})).value);
  EXPECT_FALSE(facts(op("MaxPool", {image}, {{"kernel_shape", Ints{100, 100}}})).value);
}

TEST_F(OnnxOps, RefusesWhatCannotBe) {
  EXPECT_THROW(op("Reshape", {matrix(), ints({4, -1})}), Fault);
  EXPECT_THROW(op("Reshape", {matrix(), ints({-1, -1})}), Fault);
  EXPECT_THROW(op("Transpose", {matrix()}, {{"perm", Ints{0, 0}}}), Fault);
  EXPECT_THROW(op("Gather", {matrix(), ints({2})}), Fault);
  EXPECT_THROW(op("Slice", {matrix(), ints({0}), ints({1}), ints({0}), ints({0})}), Fault);
  EXPECT_THROW(op("Add", {matrix(), ints({1})}), Fault);
  EXPECT_THROW(op("Concat", {matrix()}), Fault);
  EXPECT_THROW(op("Mod", {matrix(), matrix()}, {{"fmod", 2}}), Fault);
  EXPECT_THROW(op("Relu", {matrix()}, {{"alpha", 1.0}}), Fault);
}

}  // namespace
}  // namespace mxviz

// Pairs that come close to a rule of the normal form, and must not be caught by it.
#include <gtest/gtest.h>

#include "diff/nets.h"

namespace mxviz::testing {
namespace {

using diff::Verdict;
using Variant = std::function<TensorRef(Net&, TensorRef, bool second)>;

Verdict verdict_on(const Shape& input, const Variant& build) {
  return compared(
             input, [&](Net& n, TensorRef x) { return build(n, x, false); },
             [&](Net& n, TensorRef x) { return build(n, x, true); })
      .result.verdict;
}

TEST(Soundness, AnOuterProductIsNoSquare) {
  const Variant outer = [](Net& n, TensorRef x, bool second) {
    x = n("Mul", {x, n.reshape(x, {4, 1})});
    return second ? n("Relu", {x}) : x;
  };
  EXPECT_EQ(verdict_on({4}, outer), Verdict::different);
}

TEST(Soundness, AResizeKeepsItsAxis) {
  const Variant stretched = [](Net& n, TensorRef x, bool second) {
    x = n("Resize", {x, {}, n.numbers({2}, {second ? 1 : 1.2, second ? 1.2 : 1})}, {{"mode", std::string("linear")}});
    return n.reshape(x, {30});
  };
  EXPECT_EQ(verdict_on({5, 5}, stretched), Verdict::different);
}

TEST(Soundness, AWindowOfPaddingAloneShowsItsValue) {
  const Variant pooled = [](Net& n, TensorRef x, bool second) {
    x = n("Pad", {n("Relu", {x}), n.ints({0, 0, 2, 0, 0, 0}), n.scalar(second ? -1 : 0)});
    return n("MaxPool", {x}, {{"kernel_shape", Ints{2}}});
  };
  EXPECT_EQ(verdict_on({1, 1, 4}, pooled), Verdict::different);
}

TEST(Soundness, IndicesThatMayStayNegativeAreNotClipped) {
  const Variant taken = [](Net& n, TensorRef x, bool second) {
    const TensorRef indices = n("Clip", {x, n.scalar(second ? -1 : 0), n.scalar(2)});
    return n("Gather", {n.weights({3}, 1), n("Cast", {indices}, {{"to", 7}})});
  };
  EXPECT_NE(verdict_on({4}, taken), Verdict::equivalent);
}

TEST(Soundness, AnUnknownOperatorIsNoneOfTheFormsOwn) {
  for (const std::string op : {"Input", "Output", "Sizes", "Affine", "Dense"}) {
    const Variant named = [&](Net& n, TensorRef x, bool second) {
      return n("MatMul", {n(op, {second ? x : n("Sin", {x})}), n.weights({4, 2}, 1)});
    };
    EXPECT_NE(verdict_on({1, 4}, named), Verdict::equivalent) << op;
  }
}

TEST(Soundness, ConstantsThatCannotBeReadAreNotEqual) {
  const Variant opaque = [](Net& n, TensorRef x, bool) { return n("Add", {x, n.unreadable()}); };
  EXPECT_EQ(verdict_on({4}, opaque), Verdict::undecided);
}

TEST(Soundness, AFactorBetweenTwoLayersMayJoinEither) {
  const Variant scaled = [](Net& n, TensorRef x, bool second) {
    x = n("MatMul", {x, n.weights({4, 4}, 1)});
    std::vector<double> weights = seeded(16, 2);
    for (double& weight : weights) weight *= second ? 1.5 : 1;
    return n("Add",
             {n("Sin", {x}), n("MatMul", {second ? x : n("Mul", {x, n.scalar(1.5)}), n.numbers({4, 4}, weights)})});
  };
  EXPECT_NE(verdict_on({2, 4}, scaled), Verdict::different);
}

TEST(Soundness, ATransposeMayMovePastAnOperatorThatItCannotSinkBelow) {
  const Variant padded = [](Net& n, TensorRef x, bool second) {
    x = second ? n.transpose(n("Pad", {x, n.ints({1, 0, 0, 0})}), {1, 0})
               : n("Pad", {n.transpose(x, {1, 0}), n.ints({0, 1, 0, 0})});
    return n("Mul", {x, n("Cos", {n("ReduceMean", {x}, {{"axes", Ints{1}}})})});
  };
  const Variant bounded = [](Net& n, TensorRef x, bool second) {
    const TensorRef floor = n.weights({3, 3}, 1);
    x = second ? n.transpose(n("Max", {x, n.transpose(floor, {1, 0})}), {1, 0})
               : n("Max", {n.transpose(x, {1, 0}), floor});
    return n("ArgMax", {x});
  };
  EXPECT_EQ(verdict_on({3, 3}, padded), Verdict::equivalent);
  EXPECT_EQ(verdict_on({3, 3}, bounded), Verdict::undecided);
}

TEST(Soundness, OperatorsMayChangePlacesHoweverLargeTheTensors) {
  const Variant pooled = [](Net& n, TensorRef x, bool second) {
    x = n("MaxPool", {second ? n("Relu", {x}) : x}, {{"kernel_shape", Ints{2}}});
    return second ? x : n("Relu", {x});
  };
  const Variant summed = [](Net& n, TensorRef x, bool second) {
    const TensorRef b = n("Tanh", {x});
    const TensorRef c = n("Exp", {x});
    return n("Add", {n("Add", {x, second ? c : b}), second ? b : c});
  };
  EXPECT_EQ(verdict_on({64, 64, 4096}, pooled), Verdict::undecided);
  EXPECT_EQ(verdict_on({64, 64, 4096}, summed), Verdict::undecided);
}

TEST(Soundness, EachChannelOfFilledWeightsHasItsOwnScale) {
  for (const int64_t inputs : {1, 2}) {
    const Variant scaled = [&](Net& n, TensorRef x, bool second) {
      x = n("MatMul", {x, n.filled({inputs, 3}, 1)});
      return n("Mul", {x, n.numbers({3}, {1, second ? 5.0 : 2.0, 3})});
    };
    EXPECT_EQ(verdict_on({2, inputs}, scaled), Verdict::different) << inputs;
  }
}

// One matrix is read by rows in the first layer and by columns in the second. A scale that is folded into its rows
// is right for the first only.
TEST(Soundness, TiedWeightsAreComparedForEachReader) {
  constexpr int64_t kSize = 128;  // large enough for the result of a comparison to be remembered
  const std::vector<double> scales = seeded(kSize, 2, 1, 2);
  const Variant tied = [&](Net& n, TensorRef x, bool folded) {
    std::vector<double> numbers = seeded(kSize * kSize, 1);
    for (size_t i = 0; folded && i < numbers.size(); ++i) numbers[i] *= scales[i / kSize];
    const TensorRef weights = n.numbers({kSize, kSize}, numbers);
    const auto scaled = [&](TensorRef y) { return folded ? y : n("Mul", {y, n.numbers({kSize}, scales)}); };

    x = scaled(n("Gemm", {x, weights}, {{"transB", 1}}));
    return scaled(n("MatMul", {n("Tanh", {x}), weights}));
  };
  EXPECT_EQ(verdict_on({1, kSize}, tied), Verdict::different);
}

}  // namespace
}  // namespace mxviz::testing

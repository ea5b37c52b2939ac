// Each pair of spellings is proven equal, and no longer is once a number in the second is changed.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "diff/nets.h"

namespace mxviz::testing {
namespace {

using Spelling = std::function<TensorRef(Net&, TensorRef, int mistake)>;

void expect_proven_until_mistake(const Shape& input, const Build& first, const Spelling& second) {
  EXPECT_EQ(outcome(compared(input, first, [&](Net& n, TensorRef x) { return second(n, x, 0); })), "equivalent");
  const auto slipped = compared(input, first, [&](Net& n, TensorRef x) { return second(n, x, 1); });
  EXPECT_EQ(slipped.result.verdict, diff::Verdict::different) << outcome(slipped);
}

TEST(Form, SoftmaxIsRecognisedThroughReshapesAndWhenSpeltOut) {
  const Build softmax = [](Net& n, TensorRef x) { return n("Softmax", {x}, {{"axis", 1}}); };
  expect_proven_until_mistake({2, 3, 4}, softmax, [](Net& n, TensorRef x, int mistake) {
    const TensorRef powers = n("Exp", {n("Sub", {x, n("ReduceMax", {x}, {{"axes", Ints{1 + mistake}}})})});
    return n("Div", {powers, n("ReduceSum", {powers, n.ints({1 + mistake})})});
  });
  expect_proven_until_mistake({2, 3, 4}, softmax, [](Net& n, TensorRef x, int mistake) {
    const TensorRef rows = n.reshape(n.transpose(x, {0, 2, 1}), mistake == 0 ? Ints{8, 3} : Ints{2, 12});
    return n.transpose(n.reshape(n("Softmax", {rows}), {2, 4, 3}), {0, 2, 1});
  });
}

TEST(Form, ScalesFoldIntoTheLayerOnEitherSide) {
  const std::vector<double> weights = seeded(24, 1);
  const std::vector<double> before = {2, 3, 4, 5};
  const std::vector<double> gamma = seeded(6, 2, 0.5, 2);
  const std::vector<double> beta = seeded(6, 3);
  const Attributes groups = {{"group", 2}};
  expect_proven_until_mistake(
      {1, 4, 5},
      [&](Net& n, TensorRef x) {
        x = n("Conv", {n("Mul", {x, n.numbers({4, 1}, before)}), n.numbers({6, 2, 2}, weights)}, groups);
        const TensorRef zeros = n.numbers({6}, std::vector(6, 0.0));
        const TensorRef variance = n.numbers({6}, std::vector(6, 3.5));
        return n("BatchNormalization", {x, n.numbers({6}, gamma), n.numbers({6}, beta), zeros, variance},
                 {{"epsilon", 0.5}});
      },
      [&](Net& n, TensorRef x, int mistake) {
        std::vector<double> folded = weights;
        for (size_t i = 0; i < folded.size(); ++i) folded[i] *= gamma[i / 4] / 2 * before[i / 12 * 2 + i / 2 % 2];
        folded[17] *= 1 + 0.001 * mistake;
        return n("Conv", {x, n.numbers({6, 2, 2}, folded), n.numbers({6}, beta)}, groups);
      });
}

TEST(Form, GemmIsMatMulWithTransposedWeights) {
  const std::vector<double> weights = seeded(20, 1);
  expect_proven_until_mistake(
      {Dim::named("N"), 3, 4},
      [&](Net& n, TensorRef x) { return n("Add", {n("MatMul", {x, n.numbers({4, 5}, weights)}), n.weights({5}, 2)}); },
      [&](Net& n, TensorRef x, int mistake) {
        const TensorRef stored = n.transpose(n.numbers({4, 5}, weights), {1, 0});
        const TensorRef rows = n("Flatten", {x}, {{"axis", 2}});
        return n.reshape(n("Gemm", {rows, stored, n.weights({5}, 2 + mistake)}, {{"transB", 1}}), {-1, 3, 5});
      });
}

TEST(Form, PaddingCountsOnlyWhereAWindowReachesIt) {
  const auto pool = [](Net& n, TensorRef x, const std::string& op, Attributes attributes) {
    attributes.insert(attributes.end(), {{"kernel_shape", Ints{3}}, {"strides", Ints{2}}});
    return n(op, {x}, std::move(attributes));
  };
  expect_proven_until_mistake(
      {1, 2, 8}, [&](Net& n, TensorRef x) { return pool(n, x, "MaxPool", {{"ceil_mode", 1}}); },
      [&](Net& n, TensorRef x, int mistake) { return pool(n, x, "MaxPool", {{"pads", Ints{mistake, 1 - mistake}}}); });
  expect_proven_until_mistake(
      {1, 2, 7},
      [&](Net& n, TensorRef x) { return pool(n, x, "AveragePool", {{"pads", Ints{1, 1}}, {"count_include_pad", 1}}); },
      [&](Net& n, TensorRef x, int mistake) {
        return pool(n, n("Pad", {x, n.ints({0, 0, 1, 0, 0, 1}), n.scalar(mistake)}), "AveragePool", {});
      });
}

TEST(Form, GeluAndLayerNormalisationEqualTheirExpansions) {
  expect_proven_until_mistake(
      {2, 6}, [](Net& n, TensorRef x) { return n("Gelu", {x}); },
      [](Net& n, TensorRef x, int mistake) {
        const TensorRef gate =
            n("Add", {n.scalar(1 + mistake), n("Erf", {n("Div", {x, n.scalar(std::numbers::sqrt2)})})});
        return n("Mul", {gate, n("Mul", {x, n.scalar(0.5)})});
      });
  expect_proven_until_mistake(
      {2, 6}, [](Net& n, TensorRef x) { return n("LayerNormalization", {x, n.weights({6}, 1)}); },
      [](Net& n, TensorRef x, int mistake) {
        const Attributes last = {{"axes", Ints{-1}}};
        x = n("Sub", {x, n("ReduceMean", {x}, last)});
        const TensorRef variance = n("ReduceMean", {n("Pow", {x, n.scalar(2)})}, last);
        const TensorRef inverse =
            n("Reciprocal", {n("Sqrt", {n("Add", {variance, n.scalar(mistake == 0 ? 1e-5 : 1e-3)})})});
        return n("Mul", {n.weights({6}, 1), n("Mul", {inverse, x})});
      });
}

TEST(Form, AReluThatCannotActIsNone) {
  expect_proven_until_mistake(
      {4}, [](Net& n, TensorRef x) { return n("Sub", {n("Sigmoid", {x}), n.scalar(-0.5)}); },
      [](Net& n, TensorRef x, int mistake) {
        return n("Relu", {n("Add", {n("Sigmoid", {x}), n.scalar(0.5 - mistake)})});
      });
}

TEST(Form, LogSoftmaxAndLeakyReluEqualTheirExpansions) {
  expect_proven_until_mistake(
      {2, 3, 4}, [](Net& n, TensorRef x) { return n("LogSoftmax", {x}, {{"axis", 1}}); },
      [](Net& n, TensorRef x, int mistake) {
        x = n("Sub", {x, n("ReduceMax", {x}, {{"axes", Ints{1}}})});
        return n("Sub", {x, n("Log", {n("ReduceSum", {n("Exp", {x}), n.ints({1 + mistake})})})});
      });
  expect_proven_until_mistake(
      {5}, [](Net& n, TensorRef x) { return n("LeakyRelu", {x}, {{"alpha", 0.25}}); },
      [](Net& n, TensorRef x, int mistake) {
        return n("Where", {n("Less", {x, n.scalar(mistake)}), n("Mul", {n.scalar(0.25), x}), x});
      });
}

TEST(Form, WhereSpellsAMaximumThatBroadcasts) {
  expect_proven_until_mistake(
      {3}, [](Net& n, TensorRef x) { return n("Max", {x, n.reshape(x, {3, 1})}); },
      [](Net& n, TensorRef x, int mistake) {
        const TensorRef column = n.reshape(x, {3, 1});
        return n("Where", {n(mistake == 0 ? "Greater" : "Less", {x, column}), x, column});
      });
}

// As ONNX Runtime's optimiser moves them.
TEST(Form, TransposesCancelAroundReductionsAndBroadcasts) {
  const auto centred = [](Net& n, TensorRef x, int64_t axis, const Ints& dims) {
    x = n("Sub", {x, n("ReduceMean", {x}, {{"axes", Ints{axis}}})});
    return n("Mul", {n("Pow", {x, n.scalar(3)}), n.weights(dims, 1)});
  };
  expect_proven_until_mistake(
      {3, 3, 4},
      [&](Net& n, TensorRef x) { return n.transpose(centred(n, n.transpose(x, {0, 2, 1}), 2, {3}), {0, 2, 1}); },
      [&](Net& n, TensorRef x, int mistake) { return centred(n, x, 1 - mistake, {3, 1}); });
  expect_proven_until_mistake(
      {3, 3, 4},
      [](Net& n, TensorRef x) { return n("ArgMin", {n.transpose(x, {0, 2, 1})}, {{"axis", 2}, {"keepdims", 0}}); },
      [](Net& n, TensorRef x, int mistake) { return n("ArgMin", {x}, {{"axis", 1 - mistake}, {"keepdims", 0}}); });
}

TEST(Form, HalvesMayBeComputedInFloats) {
  const auto halves = [](Net& n, TensorRef x) { return n("Cast", {x}, {{"to", 10}}); };
  const auto pool = [](Net& n, TensorRef x, int64_t size) { return n("LpPool", {x}, {{"kernel_shape", Ints{size}}}); };
  expect_proven_until_mistake(
      {1, 2, 6}, [&](Net& n, TensorRef x) { return pool(n, halves(n, x), 2); },
      [&](Net& n, TensorRef x, int mistake) {
        return halves(n, pool(n, n("Cast", {halves(n, x)}, {{"to", 1}}), 2 + mistake));
      });
}

TEST(Form, OneStepOfASequenceHasNoDirection) {
  const auto recurrent = [](const std::string& direction) -> Build {
    return [direction](Net& n, TensorRef x) {
      return n("RNN", {x, n.weights({1, 2, 3}, 1), n.weights({1, 2, 2}, 2)},
               {{"hidden_size", 2}, {"direction", direction}});
    };
  };
  EXPECT_EQ(outcome(compared({1, 2, 3}, recurrent("forward"), recurrent("reverse"))), "equivalent");
  EXPECT_EQ(outcome(compared({2, 2, 3}, recurrent("forward"), recurrent("reverse"))), "different: attribute at RNN");
}

// Two random chains of moves are proven equal only if they put every element in the same place.
TEST(Form, MovesAreNeverProvenEqualWrongly) {
  const std::vector<Ints> shapes = {{2, 3, 4}, {4, 3, 2}, {2, 2, 6}, {6, 1, 4}, {2, 6, 2}};
  const auto chain = [&](unsigned seed) -> Build {
    return [&shapes, seed](Net& n, TensorRef x) {
      std::mt19937 random(seed);
      for (int step = 0; step < 2; ++step) {
        Ints axes = {0, 1, 2};
        for (unsigned turns = random() % 6; turns > 0; --turns) std::ranges::next_permutation(axes);
        x = n.transpose(n.reshape(x, shapes[random() % shapes.size()]), axes);
      }
      return n.reshape(n("Slice", {n.reshape(x, {2, 6, 2}), n.ints({3}), n.ints({6}), n.ints({1})}), {-1});
    };
  };
  const auto places = [](const Build& build) {
    Net net;
    std::vector<double> counting(24);
    std::iota(counting.begin(), counting.end(), 0);
    const TensorRef head = build(net, net.numbers({24}, counting));
    return net.finish(head).facts[head].value.value().integers();
  };
  std::map<Ints, std::vector<unsigned>> seeds_by_result;
  for (unsigned seed = 0; seed < 80; ++seed) seeds_by_result[places(chain(seed))].push_back(seed);

  int proven = 0;
  unsigned unlike = seeds_by_result.rbegin()->second.front();
  for (const auto& [result, seeds] : seeds_by_result) {
    EXPECT_NE(compared({24}, chain(seeds[0]), chain(unlike)).result.verdict, diff::Verdict::equivalent) << seeds[0];
    unlike = seeds[0];
    for (size_t i = 1; i < seeds.size(); ++i) {
      const diff::Verdict verdict = compared({24}, chain(seeds[0]), chain(seeds[i])).result.verdict;
      EXPECT_NE(verdict, diff::Verdict::different) << seeds[0] << " and " << seeds[i];
      proven += verdict == diff::Verdict::equivalent ? 1 : 0;
    }
  }
  EXPECT_GE(proven, 10);
}

}  // namespace
}  // namespace mxviz::testing

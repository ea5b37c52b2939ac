// Small graphs that stand for huge work. Each would run out of memory, stack or time if that were done.
#include <gtest/gtest.h>

#include "diff/nets.h"

namespace mxviz::testing {
namespace {

constexpr int64_t kHuge = int64_t{1} << 36;

std::string refusal(const Shape& input, const Build& build) {
  try {
    return outcome(compared(input, build, build));
  } catch (const Failure& failure) {
    return failure.findings[0].code;
  }
}

TEST(Bounds, FilledWeightsAreComparedByTheirOneNumber) {
  const auto product = [](double value) -> Build {
    return [value](Net& n, TensorRef x) { return n("MatMul", {x, n.filled({kHuge, 4}, value)}); };
  };
  EXPECT_EQ(outcome(compared({1, kHuge}, product(1), product(1))), "equivalent");
  EXPECT_EQ(outcome(compared({1, kHuge}, product(1), product(2))), "different: attribute at MatMul");
}

TEST(Bounds, TooManyChannelsAreRefused) {
  const Build normalised = [](Net& n, TensorRef x) {
    const TensorRef ones = n.filled({kHuge}, 1);
    return n("BatchNormalization", {x, ones, ones, ones, ones});
  };
  EXPECT_EQ(refusal({1, kHuge}, normalised), "limit");
}

TEST(Bounds, CopiesOfOneMapAreCounted) {
  const Build shifted = [](Net& n, TensorRef x) {
    x = n("Add", {x, n.weights({2, 1, 2}, 1)});
    for (int i = 0; i < 100; ++i) x = n("Add", {x, n.scalar(1)});
    return x;
  };
  EXPECT_EQ(refusal({2, 1 << 14, 2}, shifted), "limit");
}

TEST(Bounds, AResizeIsNotTriedThroughAHugeMiddle) {
  const auto resized = [](const std::string& op) -> Build {
    return [op](Net& n, TensorRef x) {
      return n("Resize", {n(op, {x}), {}, {}, n.ints({60001, 2})}, {{"mode", std::string("linear")}});
    };
  };
  EXPECT_EQ(outcome(compared({2, 60000}, resized("Sin"), resized("Cos"))), "different: operator at Sin");
}

TEST(Bounds, ConcatsAreOneHoweverTheyNest) {
  const auto joined = [](bool from_right) -> Build {
    return [from_right](Net& n, TensorRef x) {
      TensorRef all = x;
      for (int i = 0; i < 300; ++i) all = n("Concat", {from_right ? x : all, from_right ? all : x}, {{"axis", 0}});
      return all;
    };
  };
  EXPECT_EQ(outcome(compared({2}, joined(false), joined(true))), "equivalent");
}

}  // namespace
}  // namespace mxviz::testing

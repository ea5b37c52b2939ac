#include "ops/arithmetic/einsum_equation.h"

#include <gtest/gtest.h>

namespace mxviz {
namespace {

TEST(EinsumEquation, IsSplitAtCommasAndTheArrow) {
  const EinsumEquation equation("b ... ij, jk -> ik");
  EXPECT_EQ(equation.text, "b...ij,jk->ik");
  ASSERT_EQ(equation.operands.size(), 2U);
  EXPECT_EQ(equation.operands[0].front, "b");
  EXPECT_EQ(equation.operands[0].back, "ij");
  EXPECT_TRUE(equation.operands[0].has_dots);
  EXPECT_EQ(equation.operands[1].letters(), "jk");
  EXPECT_EQ(equation.result.letters(), "ik");
  EXPECT_FALSE(equation.result.has_dots);
}

TEST(EinsumEquation, WithoutAnArrowTheResultIsTheDotsAndTheSingleLettersSorted) {
  EXPECT_EQ(EinsumEquation("kj,...jiZ").result.labels(1), (Ints{-1, 'Z', 'i', 'k'}));
  EXPECT_EQ(EinsumEquation("ii").result.letters(), "");
}

TEST(EinsumEquation, AScalarHasEmptySubscripts) {
  EXPECT_EQ(EinsumEquation("").operands.size(), 1U);

  const EinsumEquation equation(",i,->");
  ASSERT_EQ(equation.operands.size(), 3U);
  EXPECT_EQ(equation.operands[2].dotted_axes(0), 0);
  EXPECT_EQ(equation.result.labels(0), Ints{});
}

TEST(Subscripts, WhatIsNoLetterIsKeptForTheOperatorToRefuse) {
  EXPECT_EQ(Subscripts("...i...").letters(), "i...");
  EXPECT_EQ(EinsumEquation("i->j->k").result.letters(), "j->k");
}

TEST(Subscripts, OnlyDotsTakeUpFurtherAxes) {
  EXPECT_EQ(Subscripts("ij").dotted_axes(2), 0);
  EXPECT_EQ(Subscripts("ij").dotted_axes(3), std::nullopt);
  EXPECT_EQ(Subscripts("i...j").dotted_axes(1), std::nullopt);
  EXPECT_EQ(Subscripts("i...j").dotted_axes(2), 0);
  EXPECT_EQ(Subscripts("i...j").dotted_axes(5), 3);
}

TEST(Subscripts, DottedAxesCountFromTheLast) {
  EXPECT_EQ(Subscripts("b...i").labels(2), (Ints{'b', -2, -1, 'i'}));
  EXPECT_EQ(Subscripts("bi").labels(2), (Ints{'b', 'i'}));
}

TEST(Subscripts, NoByteHasTheLabelOfADottedAxis) { EXPECT_EQ(Subscripts("\xff...").labels(1), (Ints{255, -1})); }

}  // namespace
}  // namespace mxviz

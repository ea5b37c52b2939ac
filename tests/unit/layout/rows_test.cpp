// The steps that choose rows and the main path, on plain graphs.
#include "picture/layout/rows.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "picture/layout/buckets.h"
#include "picture/layout/main_path.h"

namespace mxviz::layout {
namespace {

using Indices = std::vector<uint32_t>;

TEST(Buckets, HoldTheIndicesOfEachKeyInOrder) {
  const std::vector<Arc> arcs{{2, 0}, {0, 0}, {2, 0}};
  const Buckets leaving = Buckets::by(&Arc::from, arcs, 4);
  ASSERT_EQ(leaving.size(), 4U);
  EXPECT_TRUE(std::ranges::equal(leaving[0], Indices{1}));
  EXPECT_TRUE(leaving[1].empty());
  EXPECT_TRUE(std::ranges::equal(leaving[2], Indices{0, 2}));
  EXPECT_TRUE(leaving[3].empty());
}

TEST(Rows, ASideInputSinksToItsUseAndABranchStaysAtItsFork) {
  // 0 to 4 are the main path, 5 feeds 4, and 6 is a shortcut from 0 to 4.
  const std::vector<Arc> arcs{{0, 1}, {1, 2}, {2, 3}, {3, 4}, {5, 4}, {0, 6}, {6, 4}};
  EXPECT_EQ(choose_rows(7, arcs), (Indices{0, 1, 2, 3, 4, 3, 1}));
}

TEST(Rows, ABranchSinksWhenThatSavesWire) {
  // 0 to 5 are the main path. 6 hangs from 0, and feeds 5 by way of 7 and 8.
  const std::vector<Arc> arcs{{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}, {0, 6}, {6, 7}, {6, 8}, {7, 5}, {8, 5}};
  EXPECT_EQ(choose_rows(9, arcs), (Indices{0, 1, 2, 3, 4, 5, 3, 4, 4}));
}

TEST(Rows, OnlyTheArcThatClosesACycleLeadsUp) {
  const std::vector<Arc> arcs{{0, 1}, {1, 2}, {2, 1}, {2, 3}};
  EXPECT_EQ(choose_rows(4, arcs), (Indices{0, 1, 2, 3}));
}

// Three branches from 0 to 4, by way of 1, 2 and 3.
Indices path_through_three_branches(const Indices& importance) {
  const Indices rows{0, 1, 1, 1, 2};
  const std::vector<Arc> arcs{{0, 1}, {0, 2}, {0, 3}, {1, 4}, {2, 4}, {3, 4}};
  return main_path(rows, importance, arcs);
}

TEST(MainPath, TakesTheMostImportantBranch) {
  EXPECT_EQ(path_through_three_branches({1, 1, 1, 2, 1}), (Indices{2, 5}));
}

TEST(MainPath, TakesTheMiddleOneOfEqualBranches) {
  EXPECT_EQ(path_through_three_branches({1, 1, 1, 1, 1}), (Indices{1, 4}));
}

}  // namespace
}  // namespace mxviz::layout

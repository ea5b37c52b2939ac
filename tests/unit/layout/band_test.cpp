// The steps that order and space items within their rows.
#include "picture/layout/band.h"

#include <gtest/gtest.h>

#include "picture/layout/spacing.h"
#include "picture/layout/straighten.h"

namespace mxviz::layout {
namespace {

using Centres = std::vector<double>;

// Items of width 20, in these rows.
std::vector<Item> items_in(const std::vector<uint32_t>& rows) {
  std::vector<Item> items;
  items.reserve(rows.size());
  for (const uint32_t row : rows) items.push_back({.row = row, .width = 20});
  return items;
}

TEST(Spacing, OnlyWishesThatCollideGiveWay) {
  const std::vector<Wish> wishes{{0, 10}, {0, 10}, {100, 10}};
  EXPECT_EQ(spaced_out(wishes), (Centres{-5, 5, 100}));
}

TEST(Spacing, TheWeakerWishGivesWayMore) {
  const std::vector<Wish> wishes{{.width = 10, .strength = 4}, {.width = 10, .strength = 1}};
  EXPECT_EQ(spaced_out(wishes), (Centres{-2, 8}));
}

// 0 forks into 1 and 2, which lead to 3 and 4, which join in 5.
Band two_branches() {
  return {.items = items_in({0, 1, 1, 2, 2, 3}),
          .links = {{0, 1, 1}, {0, 2, 1}, {1, 3, 1}, {2, 4, 1}, {3, 5, 1}, {4, 5, 1}},
          .inherited = 1};
}

TEST(Fan, BranchesLieOnBothSidesOfTheFork) {
  EXPECT_EQ(place_as_fan(two_branches()), (Centres{0, -10, 10, -10, 10, 0}));
}

TEST(Fan, BranchesThatMergeOrSplitAreNoFan) {
  Band merges = two_branches();
  merges.links[3] = {2, 3, 1};
  EXPECT_EQ(place_as_fan(merges), std::nullopt);

  Band splits = two_branches();
  splits.links[3] = {1, 4, 1};
  EXPECT_EQ(place_as_fan(splits), std::nullopt);
}

TEST(Band, InheritedItemsKeepTheirOrderAndTheRestUncross) {
  const Band crossed{.items = items_in({0, 0, 1, 1}), .links = {{1, 2, 1}, {0, 3, 1}}, .inherited = 2};
  for (const Centres& centres : {place_with_dot(crossed), place_by_sweeps(crossed)}) {
    EXPECT_LT(centres[0], centres[1]);
    EXPECT_LT(centres[3], centres[2]);
  }
}

// 0 leads to 2, with a bend. 0 is in a row with 1, and 2 in a row with 3. 1 and 3 are the main path.
Centres straightened(Centres centres) {
  const std::vector<Link> links{{0, 2, 1}, {1, 3, kMainPathStiffness}};
  straighten(items_in({0, 0, 1, 1}), links, centres);
  return centres;
}

TEST(Straighten, AColumnSlidesIntoLineWhereThereIsRoom) {
  EXPECT_EQ(straightened({-50, 0, -30, 0}), (Centres{-30, 0, -30, 0}));
}

TEST(Straighten, NoItemPassesItsNeighbourAndTheMainPathStays) {
  EXPECT_EQ(straightened({-50, 0, 50, 10}), (Centres{-50, 0, 50, 10}));
}

}  // namespace
}  // namespace mxviz::layout

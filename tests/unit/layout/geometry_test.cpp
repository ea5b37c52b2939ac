#include "picture/layout/geometry.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "layout/scenes.h"
#include "picture/layout/band.h"
#include "picture/layout/ranks.h"
#include "picture/layout/text.h"

namespace mxviz {
namespace {

constexpr double kSlack = 0.05;

const Style& light() {
  static const Style style = builtin_style();
  return style;
}

bool overlap(const Rect& one, const Rect& other) {
  return one.x + kSlack < other.right() && other.x + kSlack < one.right() && one.y + kSlack < other.bottom() &&
         other.y + kSlack < one.bottom();
}

bool holds(const Rect& outer, const Rect& inner) {
  return outer.x <= inner.x + kSlack && outer.y <= inner.y + kSlack && inner.right() <= outer.right() + kSlack &&
         inner.bottom() <= outer.bottom() + kSlack;
}

bool touches(const Rect& rect, Point point) {
  const Rect spot{point.x, point.y, 0, 0};
  return holds(rect, spot) && !overlap(rect, spot);
}

std::vector<Rect> solids_of(const Geometry& geometry) {
  std::vector<Rect> solids;
  solids.reserve(geometry.boxes.size() + geometry.labels.size());
  for (const auto& box : geometry.boxes) solids.push_back(box.rect);
  for (const auto& label : geometry.labels) solids.push_back(label.rect);
  for (const auto& stub : geometry.stubs) solids.push_back(stub.rect);
  for (const auto& group : geometry.groups) {
    if (group.rect.width > 0) solids.push_back(group.caption.rect);
  }
  return solids;
}

// Each segment runs one way in x and in y, so its ends bound it.
bool crosses(const Curve& curve, const Rect& rect) {
  for (size_t end = 3; end < curve.size(); end += 3) {
    const Point from = curve[end - 3];
    const Point to = curve[end];
    if (overlap({std::min(from.x, to.x), std::min(from.y, to.y), std::abs(to.x - from.x), std::abs(to.y - from.y)},
                rect))
      return true;
  }
  return false;
}

bool is_within(const Scene& scene, GroupId inner, GroupId outer) {
  while (inner != kNoGroup && inner != outer) inner = scene.groups[inner].parent;
  return inner == outer;
}

void expect_clean(const Scene& scene, const Geometry& geometry) {
  const std::vector<Rect> solids = solids_of(geometry);
  for (size_t one = 0; one < solids.size(); ++one) {
    ASSERT_TRUE(holds({0, 0, geometry.size.width, geometry.size.height}, solids[one])) << one;
    for (size_t other = 0; other < one; ++other)
      ASSERT_FALSE(overlap(solids[one], solids[other])) << one << " " << other;
  }
  for (size_t index = 0; index < scene.edges.size(); ++index) {
    const auto& curves = geometry.edges[index].curves;
    ASSERT_TRUE(touches(geometry.boxes[scene.edges[index].from].rect, curves.front().front())) << index;
    ASSERT_TRUE(touches(geometry.boxes[scene.edges[index].to].rect, curves.back().back())) << index;
    for (const Curve& curve : curves) {
      ASSERT_TRUE(std::ranges::none_of(solids, [&](const Rect& solid) { return crosses(curve, solid); })) << index;
    }
  }
  for (GroupId group = 0; group < scene.groups.size(); ++group) {
    const Rect& frame = geometry.groups[group].rect;
    for (BoxId box = 0; box < scene.boxes.size(); ++box) {
      const Rect& rect = geometry.boxes[box].rect;
      ASSERT_TRUE(is_within(scene, scene.boxes[box].group, group) ? holds(frame, rect) : !overlap(frame, rect)) << box;
    }
  }
}

Scene residual_units(size_t count) {
  Scene scene = chain(4 * count + 1);
  for (BoxId fork = 0; fork < 4 * count; fork += 4) connect(scene, fork, fork + 4);
  return scene;
}

TEST(Geometry, NothingCoversAnythingInRandomScenes) {
  for (unsigned seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    const Scene scene = random_scene(seed);
    const Geometry geometry = lay_out(scene, light());
    ASSERT_NO_FATAL_FAILURE(expect_clean(scene, geometry));
    std::set<std::pair<BoxId, uint32_t>> tensors;
    for (const Edge& edge : scene.edges) tensors.emplace(edge.from, edge.output);
    EXPECT_EQ(geometry.labels.size(), tensors.size());
    for (const PlacedBox& box : geometry.boxes) {
      EXPECT_LT(layout::size_of(box.lines, light()).width, box.rect.width);
      EXPECT_LT(layout::size_of(box.lines, light()).height, box.rect.height);
    }
  }
}

TEST(Geometry, AnEmptySceneHasNoSize) { EXPECT_EQ(lay_out({}, light()).size.height, 0); }

TEST(Geometry, TheMainPathRunsStraightThroughEverySeam) {
  Scene scene = residual_units(40);
  for (BoxId from = 1; from + 9 < scene.boxes.size(); from += 7) connect(scene, from, from + 9);  // no narrow place
  const Geometry geometry = lay_out(scene, light());
  for (const PlacedBox& box : geometry.boxes) EXPECT_EQ(box.rect.centre().x, geometry.boxes[0].rect.centre().x);
  expect_clean(scene, geometry);
}

TEST(Geometry, EqualBranchesSpreadAroundTheirForkInTheOrderOfItsOutputs) {
  Scene scene = chain(1);
  const BoxId join = add_box(scene, "join");
  for (const uint32_t output : {3, 1, 0, 2}) {
    const BoxId branch = add_box(scene, "branch");
    connect(scene, 0, branch, output);
    connect(scene, branch, join);
  }
  const auto boxes = lay_out(scene, light()).boxes;
  const auto offset = [&](BoxId id) { return boxes[id].rect.centre().x - boxes[0].rect.centre().x; };
  EXPECT_EQ(offset(join), 0);
  EXPECT_LT(offset(4), offset(3));
  EXPECT_LT(offset(3), 0);
  EXPECT_EQ(offset(5), -offset(3));
  EXPECT_EQ(offset(2), -offset(4));
}

TEST(Geometry, ASideInputDoesNotBendTheMainPath) {
  Scene scene = chain(4);
  connect(scene, add_box(scene, "label"), 3);
  const auto boxes = lay_out(scene, light()).boxes;
  for (const BoxId id : {1, 2, 3}) EXPECT_EQ(boxes[id].rect.centre().x, boxes[0].rect.centre().x);
}

TEST(Geometry, AFrameTurnsItsPortsTowardsTheirEdges) {
  for (const bool is_first : {true, false}) {
    Scene scene;
    scene.groups.push_back({.title = "frame"});
    const BoxId early = add_box(scene, "outside");
    const BoxId late = add_box(scene, "outside");
    const BoxId main = is_first ? early : late;
    const BoxId side = is_first ? late : early;
    const BoxId inner_main = add_box(scene, "main", 0);
    const BoxId inner_side = add_box(scene, "side", 0);
    const BoxId join = add_box(scene, "join", 0);
    const BoxId middle = add_box(scene, "middle", 0);
    for (const auto& [from, to] :
         {std::pair{main, inner_main}, {side, inner_side}, {inner_main, middle}, {middle, join}, {inner_side, join}}) {
      connect(scene, from, to);
    }
    const auto boxes = lay_out(scene, light()).boxes;
    EXPECT_EQ(boxes[side].rect.x < boxes[main].rect.x, boxes[inner_side].rect.x < boxes[inner_main].rect.x);
  }
}

TEST(Geometry, EdgesFollowTheDirection) {
  Scene scene = chain(2);
  const auto step = [&](Direction direction) {
    scene.direction = direction;
    const auto boxes = lay_out(scene, light()).boxes;
    return Point{boxes[1].rect.x - boxes[0].rect.x, boxes[1].rect.y - boxes[0].rect.y};
  };
  EXPECT_GT(step(Direction::down).y, 0);
  EXPECT_EQ(step(Direction::up), (Point{0, -step(Direction::down).y}));
  EXPECT_GT(step(Direction::right).x, 0);
  EXPECT_EQ(step(Direction::right).y, 0);
}

TEST(Geometry, ATensorWithFarUsersGetsANamedStubAtEach) {
  Scene scene = chain(200);
  const BoxId mask = add_box(scene, "mask");
  for (const BoxId user : {10, 100, 190}) connect(scene, mask, user);
  std::multiset<std::string> texts;
  for (const PlacedStub& stub : lay_out(scene, light()).stubs) {
    for (const TextLine& line : stub.lines) texts.insert(line.text);
  }
  EXPECT_EQ(texts, (std::multiset<std::string>{"to conv100", "and 1 more", "from mask_output", "from mask_output"}));
}

TEST(Geometry, ASmallSceneKeepsItsLongEdges) {
  Scene scene = chain(80);
  connect(scene, 0, 79);
  EXPECT_TRUE(lay_out(scene, light()).stubs.empty());
}

TEST(Geometry, BranchesPastTheWidthBudgetDoNotCross) {
  Scene scene = chain(1);
  const BoxId join = add_box(scene, "join");
  for (int branch = 0; branch < 120; ++branch) {
    const BoxId first = add_box(scene, "first");
    const BoxId second = add_box(scene, "second");
    connect(scene, 0, first);
    connect(scene, first, second);
    connect(scene, second, join);
  }
  const Geometry geometry = lay_out(scene, light());
  expect_clean(scene, geometry);
  for (BoxId first = 2; first < scene.boxes.size(); first += 2) {
    EXPECT_EQ(geometry.boxes[first].rect.x, geometry.boxes[first + 1].rect.x);
  }
}

TEST(Geometry, AGivenSizeIsKept) {
  Scene scene = chain(3);
  scene.boxes[1].size = Size{300, 200};
  const Rect rect = lay_out(scene, light()).boxes[1].rect;
  EXPECT_EQ(std::pair(rect.width, rect.height), std::pair(300.0, 200.0));
}

TEST(Geometry, PairsStandAtTheSameSpotOfTheirPanels) {
  Scene scene = chain(3);
  scene.panels = {{"left"}, {"right"}};
  for (uint32_t id = 0; id < 3; ++id) scene.boxes[id].seat = {0, id};
  scene.groups.push_back({.title = "two for one", .seat = {1, 1}});
  const std::vector right{add_box(scene, "a"), add_box(scene, "b", 0), add_box(scene, "c", 0), add_box(scene, "d")};
  for (const BoxId id : right) {
    scene.boxes[id].seat.panel = 1;
    if (id != right.front()) connect(scene, id - 1, id);
  }
  scene.boxes[right.front()].seat.pair = 0;
  scene.boxes[right.back()].seat.pair = 2;

  const Geometry geometry = lay_out(scene, light());
  expect_clean(scene, geometry);
  const Rect& last = geometry.boxes[2].rect;
  const Rect& other_last = geometry.boxes[right.back()].rect;
  EXPECT_EQ(geometry.boxes[1].rect.y, geometry.groups[0].rect.y);
  EXPECT_EQ(last.y, other_last.y);
  EXPECT_NEAR(last.centre().x - geometry.panels[0].x, other_last.centre().x - geometry.panels[1].x, kSlack);
}

TEST(Ranks, ASideInputSinksToItsUseAndABranchStaysAtItsFork) {
  // 0 to 4 are the main path, 5 feeds 4, and 6 is a shortcut from 0 to 4.
  const std::vector<layout::Arc> arcs{{0, 1}, {1, 2}, {2, 3}, {3, 4}, {5, 4}, {0, 6}, {6, 4}};
  EXPECT_EQ(layout::assign_ranks(7, arcs), (std::vector<uint32_t>{0, 1, 2, 3, 4, 3, 1}));
}

TEST(Ranks, ABranchSinksWhenThatSavesWire) {
  // 0 to 5 are the main path. 6 hangs from 0, and feeds 5 by way of 7 and 8.
  const std::vector<layout::Arc> arcs{{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}, {0, 6}, {6, 7}, {6, 8}, {7, 5}, {8, 5}};
  EXPECT_EQ(layout::assign_ranks(9, arcs), (std::vector<uint32_t>{0, 1, 2, 3, 4, 5, 3, 4, 4}));
}

TEST(Spacing, OnlyWishesThatCollideGiveWay) {
  const std::vector<layout::Wish> wishes{{0, 10}, {0, 10}, {100, 10}};
  EXPECT_EQ(layout::spaced_out(wishes), (std::vector<double>{-5, 5, 100}));
}

}  // namespace
}  // namespace mxviz

#include "picture/layout/geometry.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "layout/scenes.h"
#include "picture/layout/text.h"

namespace mxviz {
namespace {

constexpr double kSlack = 0.05;

const Style& light() {
  static const Style style = builtin_style();
  return style;
}

bool overlap(const Rect& one, const Rect& other) {
  const bool in_x = one.x + kSlack < other.right() && other.x + kSlack < one.right();
  const bool in_y = one.y + kSlack < other.bottom() && other.y + kSlack < one.bottom();
  return in_x && in_y;
}

bool holds(const Rect& outer, const Rect& inner) {
  const bool in_x = outer.x <= inner.x + kSlack && inner.right() <= outer.right() + kSlack;
  const bool in_y = outer.y <= inner.y + kSlack && inner.bottom() <= outer.bottom() + kSlack;
  return in_x && in_y;
}

bool is_on_border(const Rect& rect, Point point) {
  const Rect dot{point.x, point.y, 0, 0};
  return holds(rect, dot) && !overlap(rect, dot);
}

// All that nothing may cover.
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
    const Rect bounds{.x = std::min(from.x, to.x),
                      .y = std::min(from.y, to.y),
                      .width = std::abs(to.x - from.x),
                      .height = std::abs(to.y - from.y)};
    if (overlap(bounds, rect)) return true;
  }
  return false;
}

bool is_within(const Scene& scene, GroupId inner, GroupId outer) {
  while (inner != kNoGroup && inner != outer) inner = scene.groups[inner].parent;
  return inner == outer;
}

void expect_solids_apart(const Geometry& geometry) {
  const Rect whole{.width = geometry.size.width, .height = geometry.size.height};
  const std::vector<Rect> solids = solids_of(geometry);
  for (size_t one = 0; one < solids.size(); ++one) {
    ASSERT_TRUE(holds(whole, solids[one])) << one;
    for (size_t other = 0; other < one; ++other) {
      ASSERT_FALSE(overlap(solids[one], solids[other])) << one << " " << other;
    }
  }
}

void expect_edges_join_their_boxes_and_cross_nothing(const Scene& scene, const Geometry& geometry) {
  const std::vector<Rect> solids = solids_of(geometry);
  for (size_t index = 0; index < scene.edges.size(); ++index) {
    const Edge& edge = scene.edges[index];
    const std::vector<Curve>& curves = geometry.edges[index].curves;
    ASSERT_TRUE(is_on_border(geometry.boxes[edge.from].rect, curves.front().front())) << index;
    ASSERT_TRUE(is_on_border(geometry.boxes[edge.to].rect, curves.back().back())) << index;

    for (const Curve& curve : curves) {
      const auto is_crossed = [&](const Rect& solid) { return crosses(curve, solid); };
      ASSERT_TRUE(std::ranges::none_of(solids, is_crossed)) << index;
    }
  }
}

void expect_frames_hold_only_their_boxes(const Scene& scene, const Geometry& geometry) {
  for (GroupId group = 0; group < scene.groups.size(); ++group) {
    const Rect& frame = geometry.groups[group].rect;
    for (BoxId box = 0; box < scene.boxes.size(); ++box) {
      const Rect& rect = geometry.boxes[box].rect;
      const bool belongs_inside = is_within(scene, scene.boxes[box].group, group);
      ASSERT_TRUE(belongs_inside ? holds(frame, rect) : !overlap(frame, rect)) << box;
    }
  }
}

void expect_clean(const Scene& scene, const Geometry& geometry) {
  expect_solids_apart(geometry);
  expect_edges_join_their_boxes_and_cross_nothing(scene, geometry);
  expect_frames_hold_only_their_boxes(scene, geometry);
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

TEST(Geometry, AFrameTurnsItsGatesTowardsTheirEdges) {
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
    connect(scene, main, inner_main);
    connect(scene, side, inner_side);
    connect(scene, inner_main, middle);
    connect(scene, middle, join);
    connect(scene, inner_side, join);

    const auto boxes = lay_out(scene, light()).boxes;
    const bool is_left_outside = boxes[side].rect.x < boxes[main].rect.x;
    const bool is_left_inside = boxes[inner_side].rect.x < boxes[inner_main].rect.x;
    EXPECT_EQ(is_left_outside, is_left_inside);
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

TEST(Geometry, BranchesTooManyForDotDoNotCross) {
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

}  // namespace
}  // namespace mxviz

// How a scene is taken apart into areas, pieces and wires.
#include "picture/layout/areas.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "layout/scenes.h"
#include "picture/layout/area_rows.h"

namespace mxviz::layout {
namespace {

std::vector<uint32_t> areas_on_path(const SplitScene& split, size_t edge) {
  std::vector<uint32_t> areas;
  for (const WireRef step : split.path_of(edge)) areas.push_back(step.area);
  return areas;
}

int64_t count_pieces(const Area& area, Piece::Kind kind) { return std::ranges::count(area.pieces, kind, &Piece::kind); }

TEST(Areas, AnEdgeHasAWireInEachAreaThatItCrosses) {
  Scene scene;
  scene.groups = {{.title = "first"}, {.title = "second"}, {.title = "in second", .parent = 1}};
  const BoxId from = add_box(scene, "from", 0);
  const BoxId to = add_box(scene, "to", 2);
  connect(scene, from, to);

  const std::vector expected{area_inside(0), kOutermostArea, area_inside(1), area_inside(2)};
  EXPECT_EQ(areas_on_path(split_into_areas(scene), 0), expected);
}

TEST(Areas, ATensorEntersAFrameOnceForAllItsReaders) {
  Scene scene = chain(1);
  scene.groups = {{.title = "frame"}};
  connect(scene, 0, add_box(scene, "one", 0));
  connect(scene, 0, add_box(scene, "other", 0));

  const SplitScene split = split_into_areas(scene);
  EXPECT_EQ(count_pieces(split.areas[area_inside(0)], Piece::Kind::entry), 1);
  EXPECT_EQ(split.areas[kOutermostArea].wires.size(), 1U);
}

TEST(Areas, AnEdgeThatClosesACycleBecomesTwoStubs) {
  Scene scene = chain(3);
  connect(scene, 2, 1);
  SplitScene split = split_into_areas(scene);
  assign_rows(split);

  const Area& area = split.areas[kOutermostArea];
  EXPECT_EQ(count_pieces(area, Piece::Kind::departure), 1);
  EXPECT_EQ(count_pieces(area, Piece::Kind::arrival), 1);
  EXPECT_EQ(area.stub_edges, (std::vector<std::vector<uint32_t>>{{2}, {2}}));
  for (const Wire& wire : area.wires) {
    EXPECT_LT(area.rows[area.pieces[wire.from].spot], area.rows[area.pieces[wire.to].spot]);
  }
}

TEST(Areas, LonePiecesOfTwoPanelsShareASpotWhenTheyLeadToTheSameOne) {
  Scene scene;
  scene.panels = {{"left"}, {"right"}};
  for (const uint8_t panel : {0, 1}) {
    const BoxId lone = add_box(scene, "lone");
    const BoxId paired = add_box(scene, "paired");
    scene.boxes[lone].seat = {.panel = panel};
    scene.boxes[paired].seat = {.panel = panel, .pair = 0};
    connect(scene, lone, paired);
  }
  SplitScene split = split_into_areas(scene);
  const Area& area = split.areas[kOutermostArea];
  EXPECT_EQ(area.rows.size(), 3U);

  assign_rows(split);
  EXPECT_EQ(area.rows.size(), 2U);
  EXPECT_EQ(area.pieces[0].spot, area.pieces[2].spot);
}

}  // namespace
}  // namespace mxviz::layout

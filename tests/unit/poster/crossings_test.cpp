#include "picture/poster/crossings.h"

#include <gtest/gtest.h>

#include <utility>
#include <vector>

namespace mxviz::poster {
namespace {

Curve through(const std::vector<Point>& corners) {
  Curve curve{corners.front()};
  for (size_t index = 1; index < corners.size(); ++index) {
    curve.insert(curve.end(), {corners[index - 1], corners[index], corners[index]});
  }
  return curve;
}

size_t crossings_of(std::vector<Curve> wires) { return count_crossings({.wires = std::move(wires)}); }

TEST(Crossings, AreCountedOnceForEachPairOfWires) {
  const Curve across = through({{0, 10}, {40, 10}});
  EXPECT_EQ(crossings_of({across, through({{10, 0}, {10, 20}})}), 1U);
  EXPECT_EQ(crossings_of({across, through({{10, 0}, {10, 20}, {20, 20}, {20, 0}}), through({{30, 0}, {35, 20}})}), 2U);
}

TEST(Crossings, LeaveOutWiresThatPartOrPassBy) {
  const Curve across = through({{0, 10}, {40, 10}});
  EXPECT_EQ(crossings_of({across, through({{0, 10}, {20, 10}, {20, 30}})}), 0U);
  EXPECT_EQ(crossings_of({across, through({{50, 0}, {50, 20}})}), 0U);
}

}  // namespace
}  // namespace mxviz::poster

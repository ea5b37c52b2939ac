#include "picture/poster/crossings.h"

namespace mxviz::poster {
namespace {

constexpr size_t kPointsPerSegment = 3;

struct Line {
  Point from;
  Point to;

  // Positive on one side of the line, negative on the other.
  double side_of(Point point) const {
    return (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
  }

  // Lines that only touch, as those from one box do, are not parted.
  bool parts_ends_of(const Line& other) const { return side_of(other.from) * side_of(other.to) < -1; }
};

bool cross(const Curve& first, const Curve& second) {
  for (size_t one = kPointsPerSegment; one < first.size(); one += kPointsPerSegment) {
    const Line line{first[one - kPointsPerSegment], first[one]};
    for (size_t other = kPointsPerSegment; other < second.size(); other += kPointsPerSegment) {
      const Line other_line{second[other - kPointsPerSegment], second[other]};
      if (line.parts_ends_of(other_line) && other_line.parts_ends_of(line)) return true;
    }
  }
  return false;
}

}  // namespace

size_t count_crossings(const Diagram& diagram) {
  size_t count = 0;
  for (size_t first = 0; first < diagram.wires.size(); ++first) {
    for (size_t second = 0; second < first; ++second) {
      if (cross(diagram.wires[first], diagram.wires[second])) ++count;
    }
  }
  return count;
}

}  // namespace mxviz::poster

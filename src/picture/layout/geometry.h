// Where everything in a scene goes. Units are points; x runs right and y down from the corner of the graph.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "picture/scene/scene.h"
#include "picture/scene/style.h"

namespace mxviz {

struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point&) const = default;
};

struct Rect {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  double right() const { return x + width; }
  double bottom() const { return y + height; }
  Point centre() const { return {x + width / 2, y + height / 2}; }
};

// Cubic Bézier segments: a start, then two control points and an end for each.
using Curve = std::vector<Point>;

// A bend's control points lie this share of its length from its ends, in the direction of the data.
inline constexpr double kCurvePull = 0.62;

// One line of text, printable and short enough for its place.
struct TextLine {
  enum class Role : uint8_t { title, name, detail, note, message, label };
  Role role = Role::detail;
  std::string text;
};
using TextLines = std::vector<TextLine>;

struct PlacedText {
  Rect rect;
  TextLines lines;
};

struct PlacedBox : PlacedText {
  uint32_t row = 0;  // counted in the scene's direction, among the boxes and groups of the same group
};

struct PlacedGroup {
  Rect rect;  // empty for a group that holds no box
  PlacedText caption;
};

struct PlacedEdge {
  std::vector<Curve> curves;  // more than one when stubs interrupt it. Each ends at the tip of its arrow
};

struct PlacedLabel : PlacedText {
  uint32_t edge = 0;  // the first edge of its tensor
};

// Stands for the far end of edges that are too long to follow.
struct PlacedStub : PlacedText {
  std::vector<uint32_t> edges;
};

struct Geometry {
  Size size;
  std::vector<PlacedBox> boxes;  // these three are in the order of the scene's
  std::vector<PlacedEdge> edges;
  std::vector<PlacedGroup> groups;
  std::vector<PlacedLabel> labels;
  std::vector<PlacedStub> stubs;
  std::vector<Rect> panels;
};

// Takes time in proportion to the scene. No two boxes, labels or stubs overlap, and no edge passes through a box.
// Parts of equal structure are laid out once in a process, so many small scenes cost no more than one large one.
// Not thread-safe, as Graphviz is not.
Geometry lay_out(const Scene& scene, const Style& style);

// The same, for boxes that the caller has measured.
Geometry lay_out(const Scene& scene, const Style& style, std::vector<PlacedBox> boxes);

}  // namespace mxviz

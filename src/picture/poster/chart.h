// A scene in the small boxes of a poster: few words, and the shapes inside the boxes and only where they change.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "picture/layout/geometry.h"
#include "picture/views/subject.h"

namespace mxviz::poster {

struct Chart {
  Scene scene;                   // one edge for each pair of boxes, and none has a label
  std::vector<PlacedBox> boxes;  // the lines of each, and the least size that holds them
};

// An audience need not know MXNet's spelling of these operators: "Add" for elemwise_add, "ROIAlign" for
// _contrib_ROIAlign.
std::string in_common_words(std::string text, const Graph& graph, std::span<const NodeId> nodes);

// `subjects` has one for each panel. A box shows the notes that it has, so the caller leaves only those that matter.
Chart chart_of(Scene scene, std::span<const views::Subject> subjects, const Style& style);

}  // namespace mxviz::poster

#include "picture/poster/pair_sketches.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mxviz::poster {
namespace {

constexpr size_t kMostPairStrips = 4;
constexpr size_t kLargestPair = 240;  // in boxes; no page has room for more

// A box that holds a fault keeps its name. Of its notes, only those about a dangling input are worth their room.
void trim_boxes(Scene& scene) {
  const bool has_dangling_input =
      std::ranges::any_of(scene.edges, [](const Edge& edge) { return edge.dashed && edge.mark == Mark::error; });
  for (Box& box : scene.boxes) {
    if (box.kind == Box::Kind::block || !has_dangling_input) box.notes.clear();
    if (box.kind == Box::Kind::op && !stands_out(box.mark)) box.name.clear();
  }
}

}  // namespace

Sketches pair_sketches(const ModelPair& pair, views::SideBySideView view, const Style& style) {
  const std::array subjects = {views::Subject(*pair.models[0]), views::Subject(*pair.models[1])};
  view.open_repeats = 1;
  view.with_examples = false;

  Sketches sketches;
  for (const size_t rows : {1, 14, 24}) {
    view.boxes = rows;
    Scene scene = pair.scene_for(view);
    const size_t boxes = scene.boxes.size();
    const bool is_new = sketches.outlines.empty() || boxes != sketches.outlines.back().chart.boxes.size();
    if (!is_new) continue;

    trim_boxes(scene);
    Sketch& outline = sketches.outlines.emplace_back();
    outline.chart = chart_of(std::move(scene), subjects, style);
    outline.hidden = 1 / std::sqrt(static_cast<double>(boxes) + 1);
    if (boxes <= kLargestPair) outline.diagrams = diagrams_of(outline.chart, style, kMostPairStrips);
  }
  return sketches;
}

}  // namespace mxviz::poster

#include "picture/poster/pair_sketches.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "picture/poster/row_runs.h"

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
    if (box.has_header() && !stands_out(box.mark)) box.name.clear();
  }

  if (scene.panels[0].title == scene.panels[1].title) {
    scene.panels[0].title = "First";
    scene.panels[1].title = "Second";
  }
}

}  // namespace

Sketches pair_sketches(const ModelPair& pair, views::SideBySideView view, const Style& style) {
  const std::array subjects = {views::Subject(*pair.models[0]), views::Subject(*pair.models[1])};
  view.open_repeats = 1;
  view.with_examples = false;

  Sketches sketches;
  std::set<size_t> sizes;
  const auto offer = [&](Scene scene) {
    const size_t boxes = scene.boxes.size();
    const bool is_new = sizes.insert(boxes).second;
    if (!is_new) return;

    Sketch& outline = sketches.outlines.emplace_back();
    outline.chart = chart_of(std::move(scene), subjects, style);
    outline.hidden = 2.5 / std::sqrt(static_cast<double>(boxes) + 6);
    if (boxes <= kLargestPair) outline.diagrams = diagrams_of(outline.chart, style, kMostPairStrips);
  };

  for (const size_t rows : {1, 14, 24}) {
    view.boxes = rows;
    Scene scene = pair.scene_for(view);
    trim_boxes(scene);
    const bool is_coarsest = sketches.outlines.empty();
    offer(scene);
    if (!is_coarsest) continue;

    for (const size_t longest : {2, 4, 100}) {
      Scene shorter = scene;
      merge_runs_of_rows(shorter, longest);
      offer(std::move(shorter));
    }
  }
  return sketches;
}

}  // namespace mxviz::poster

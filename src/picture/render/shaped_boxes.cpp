#include "picture/render/shaped_boxes.h"

#include <fmt/format.h>
#include <graphviz/gvc.h>

#include <cmath>

#include "picture/render/dot_text.h"

namespace mxviz::render {
namespace {

constexpr double kLargestShape = 100 * layout::kPointsPerInch;

std::string node_statement(const Scene& scene, const Style& style, BoxId id, const PlacedBox& box, const Rect& window) {
  return fmt::format("  n{} [pos=\"{}\" {}];\n", id, dot_point(box.rect.centre(), window),
                     dot_node_attributes(scene, style, scene.boxes[id], box.lines));
}

}  // namespace

void size_shaped_boxes(const Scene& scene, const Style& style, std::vector<PlacedBox>& boxes) {
  std::string source = "digraph {\n" + dot_node_defaults(scene, style);
  for (BoxId id = 0; id < boxes.size(); ++id) source += node_statement(scene, style, id, boxes[id], {});
  const layout::GraphvizGraph graph = layout::parse_dot(source + "}\n");
  const layout::GraphvizLayout layout(graph.get(), layout::GraphvizLayout::Engine::placed);
  BoxId id = 0;
  for (Agnode_t* node = agfstnode(graph.get()); node != nullptr; node = agnxtnode(graph.get(), node), ++id) {
    const Size size{ND_width(node) * layout::kPointsPerInch, ND_height(node) * layout::kPointsPerInch};
    if (!(size.width <= kLargestShape) || !(size.height <= kLargestShape)) {
      throw Failure(Failure::Kind::unusable,
                    Finding{.code = "node-attribute",
                            .message = "the node attributes make a box over 100 inches across",
                            .help = "Graphviz takes width, height and margin in inches, and fontsize in points"});
    }
    if (!scene.boxes[id].size) boxes[id].rect = {0, 0, std::ceil(size.width), std::ceil(size.height)};
  }
}

layout::GraphvizGraph shaped_boxes_in(const Page& page, std::span<const BoxId> boxes, const Rect& window,
                                      double magnification) {
  std::string source = fmt::format(
      "digraph \"\" {{\n  graph [pad=0, margin=0, dpi=72, notranslate=true, bgcolor=transparent, "
      "viewport=\"{},{},{},{},{}\"];\n",
      window.width, window.height, 1 / magnification, window.width / 2 * magnification,
      window.height / 2 * magnification);
  source += dot_node_defaults(page.scene, page.style);
  for (const BoxId id : boxes) source += node_statement(page.scene, page.style, id, page.geometry.boxes[id], window);
  // A graph with no node is not drawn.
  if (boxes.empty()) source += "  corner [pos=\"0,0\", style=invis, label=\"\", xlabel=\"\"];\n";
  return layout::parse_dot(source + "}\n");
}

}  // namespace mxviz::render

#include "picture/render/shaped_boxes.h"

#include <fmt/format.h>
#include <graphviz/gvc.h>

#include <cmath>

#include "picture/layout/graphviz.h"
#include "picture/render/dot_text.h"

namespace mxviz::render {
namespace {

using layout::GraphvizGraph;
using layout::GraphvizLayout;

constexpr double kLargestShape = 100 * layout::kPointsPerInch;

// The size of a node's `image` depends on the resolution, so sizing and drawing must use the same one.
constexpr std::string_view kGraphOpening = "digraph \"\" {\n  dpi=72;\n";

GraphvizGraph parse_dot(const std::string& dot) {
  layout::graphviz_context(GraphvizLayout::Engine::placed);  // declares the default attributes
  GraphvizGraph graph(agmemread(dot.c_str()));
  if (!graph) layout::fail_in_graphviz("read the picture");
  return graph;
}

// The type of the length differs between versions.
template <class Length>
std::string svg_from(int (*render_data)(GVC_t*, graph_t*, const char*, char**, Length*), graph_t* graph) {
  GVC_t* const context = layout::graphviz_context(GraphvizLayout::Engine::placed);
  char* data = nullptr;
  Length length = 0;
  const int status = render_data(context, graph, "svg", &data, &length);
  const std::unique_ptr<char, void (*)(char*)> owner(data, gvFreeRenderData);
  if (status != 0 || length == 0) layout::fail_in_graphviz("render svg");
  return {data, length};
}

std::string node_statement(const Scene& scene, const Style& style, BoxId id, const PlacedBox& box, const Rect& window) {
  return fmt::format("  n{} [pos=\"{}\" {}];\n", id, dot_point(box.rect.centre(), window),
                     dot_node_attributes(scene, style, scene.boxes[id], box.lines));
}

Size checked_size_of(Agnode_t* node) {
  const Size size{ND_width(node) * layout::kPointsPerInch, ND_height(node) * layout::kPointsPerInch};
  const bool fits = size.width <= kLargestShape && size.height <= kLargestShape;  // false for NaN too
  if (fits) return size;
  throw Failure(Failure::Kind::unusable,
                Finding{.code = "node-attribute",
                        .message = "the node attributes make a box over 100 inches across",
                        .help = "Graphviz takes width, height and margin in inches, and fontsize in points"});
}

}  // namespace

void size_shaped_boxes(const Scene& scene, const Style& style, std::vector<PlacedBox>& boxes) {
  std::string dot(kGraphOpening);
  dot += dot_node_defaults(scene, style);
  for (BoxId id = 0; id < boxes.size(); ++id) dot += node_statement(scene, style, id, boxes[id], {});
  const GraphvizGraph graph = parse_dot(dot + "}\n");
  const GraphvizLayout sized(graph.get(), GraphvizLayout::Engine::placed);

  Agnode_t* node = agfstnode(graph.get());
  for (BoxId id = 0; id < boxes.size(); ++id) {
    const Size size = checked_size_of(node);
    if (!scene.boxes[id].size) boxes[id].rect = {0, 0, std::ceil(size.width), std::ceil(size.height)};
    node = agnxtnode(graph.get(), node);
  }
}

std::string shaped_boxes_dot(const Page& page, std::span<const BoxId> boxes, const Rect& window) {
  // Width, height, zoom, and the point at the centre.
  const std::string viewport =
      fmt::format("{},{},1,{},{}", window.width, window.height, window.width / 2, window.height / 2);

  std::string dot(kGraphOpening);
  dot += fmt::format("  graph [pad=0, margin=0, notranslate=true, bgcolor=transparent, viewport=\"{}\"];\n", viewport);
  dot += dot_node_defaults(page.scene, page.style);
  for (const BoxId id : boxes) dot += node_statement(page.scene, page.style, id, page.geometry.boxes[id], window);
  return dot + "}\n";
}

std::string graphviz_svg(const std::string& dot) {
  const GraphvizGraph graph = parse_dot(dot);
  const GraphvizLayout placed(graph.get(), GraphvizLayout::Engine::placed);
  return svg_from(gvRenderData, graph.get());
}

}  // namespace mxviz::render

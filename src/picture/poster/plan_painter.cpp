#include "picture/poster/plan_painter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <string>

#include "picture/poster/moved_canvas.h"
#include "picture/render/figures.h"

namespace mxviz::poster {
namespace {

constexpr double kFillStrength = 0.6;  // a whole box in its family's colour would be too loud

char letter_of(size_t inset) { return static_cast<char>('A' + inset); }

// The colour of layers with its red, green and blue in another order: as light as that, and grey in a grey style.
Colour inset_colour(size_t inset, const Style& style) {
  static constexpr std::array<std::array<size_t, 3>, kMostInsets> kOrders = {
      {{1, 0, 2}, {2, 1, 0}, {0, 2, 1}, {2, 0, 1}}};
  Colour colour = "#";
  for (const size_t channel : kOrders.at(inset)) colour += style.colour_of(Family::layer).substr(1 + 2 * channel, 2);
  return colour;
}

// The direction of a wire's last segment, which runs along an axis.
Point last_way(const Curve& wire) {
  const Point tip = wire.back();
  const Point before = wire[wire.size() - 4];
  if (std::abs(tip.x - before.x) > std::abs(tip.y - before.y)) return {tip.x > before.x ? 1.0 : -1.0, 0};
  return {0, tip.y > before.y ? 1.0 : -1.0};
}

class SketchPainter {
 public:
  SketchPainter(render::Canvas& canvas, const Plan& plan, const PlacedSketch& placed, const Style& style)
      : canvas_(canvas, placed.corner, 1),
        figures_(canvas_, style),
        plan_(plan),
        sketch_(*placed.sketch),
        scene_(sketch_.chart.scene),
        diagram_(placed.diagram),
        style_(style) {}

  void run() {
    for (const render::Stripe& stripe : diagram_.stripes) figures_.stripe(stripe);
    for (const Diagram::Heading& heading : diagram_.headings) {
      figures_.panel_heading({.title = scene_.panels[heading.panel].title}, heading.below);
    }
    for (GroupId id = 0; id < scene_.groups.size(); ++id) {
      const Group& group = scene_.groups[id];
      figures_.frame(group, {.rect = diagram_.groups[id]}, group.badge, /*is_shaded=*/true);
    }
    for (size_t edge = 0; edge < scene_.edges.size(); ++edge) paint_wire(scene_.edges[edge], diagram_.wires[edge]);
    for (BoxId id = 0; id < scene_.boxes.size(); ++id) paint_box(id);
  }

 private:
  void paint_wire(const Edge& edge, const Curve& wire) {
    const Point tip = wire.back();
    const Point way = last_way(wire);

    canvas_.begin_figure("edge", edge.name);
    canvas_.curve(render::shaft_of(wire, way), render::paint_of(edge, style_));
    figures_.arrow(edge, tip, way);
    canvas_.end_figure();
  }

  // A box has the letter of each inset that it holds, and the colour of the one that it is.
  void paint_box(BoxId id) {
    const Box& box = scene_.boxes[id];
    Colour colour = style_.header_of(box);
    std::set<char> letters;
    for (const Occurrence& found : sketch_.occurrences) {
      const auto inset = std::ranges::find(plan_.insets, found.kind, &PlacedInset::kind);
      if (found.box != id || inset == plan_.insets.end()) continue;
      const auto index = static_cast<size_t>(inset - plan_.insets.begin());
      letters.insert(letter_of(index));
      if (found.fills_box) colour = inset_colour(index, style_);
    }

    std::string badge = fmt::to_string(fmt::join(letters, " "));
    if (badge.empty()) badge = render::badge_of(scene_, box.badge, box.mark);
    if (box.has_header()) colour = blend(colour, style_.box, kFillStrength);
    figures_.tile(box, {diagram_.boxes[id], sketch_.chart.boxes[id].lines}, badge, colour);
  }

  MovedCanvas canvas_;
  render::FigurePainter figures_;
  const Plan& plan_;
  const Sketch& sketch_;
  const Scene& scene_;
  const Diagram& diagram_;
  const Style& style_;
};

void paint_inset_frame(render::Canvas& canvas, const PlacedInset& inset, size_t index, Style style) {
  const Colour colour = inset_colour(index, style);
  style.group = blend(colour, style.background, 0.13);
  style.group_outline = colour;

  PlacedText caption = inset.caption;
  std::string& title = caption.lines.front().text;
  title = fmt::format("{}: {}", letter_of(index), title);
  render::FigurePainter(canvas, style).frame({}, {inset.frame, caption}, "", /*is_shaded=*/true);
}

}  // namespace

void paint_plan(render::Canvas& canvas, const Plan& plan, const Style& style) {
  SketchPainter(canvas, plan, plan.outline, style).run();
  for (size_t index = 0; index < plan.insets.size(); ++index) {
    paint_inset_frame(canvas, plan.insets[index], index, style);
    SketchPainter(canvas, plan, plan.insets[index], style).run();
  }
}

}  // namespace mxviz::poster

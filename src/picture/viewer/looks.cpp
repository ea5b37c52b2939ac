#include "picture/viewer/looks.h"

#include <utility>

#include "picture/render/figures.h"
#include "picture/render/page.h"

namespace mxviz::viewer {
namespace {

using render::Canvas;
using render::FigurePainter;

// So long that nothing which belongs to one side of a figure comes near its middle.
constexpr double kNominalLength = 4000;
constexpr int kCostSteps = 8;

std::vector<Style> shades_of(const Style& style) {
  std::vector<Style> shades{style};
  for (const Colour& colour : cost_colours(style)) {
    Style& shade = shades.emplace_back(style);
    shade.families.fill(colour);
    shade.muted = colour;
  }
  return shades;
}

// Returns its new size.
Size make_nominal(Rect& rect) {
  rect = {0, 0, kNominalLength, rect.height};
  return {rect.width, rect.height};
}

}  // namespace

std::vector<Colour> cost_colours(const Style& style) {
  std::vector<Colour> colours;
  for (int step = 0; step <= kCostSteps; ++step) {
    const double share = static_cast<double>(step) / kCostSteps;
    colours.push_back(blend(style.colour_of(Family::loss), style.box, share));
  }
  return colours;
}

Looks::Looks(const Style& light, const Style& dark) : light_(shades_of(light)), dark_(shades_of(dark)) {}

LookId Looks::box(const Scene& scene, const Box& box, PlacedBox placed) {
  const Size size = make_nominal(placed.rect);
  return record({size, placed.lines, box.has_header()}, [&](Canvas& canvas, const Style& style) {
    FigurePainter(canvas, style).box(box, placed, render::badge_of(scene, box.badge, box.mark));
  });
}

LookId Looks::frame(const Scene& scene, const Group& group, PlacedGroup placed, bool is_shaded) {
  placed.caption.rect.x -= placed.rect.x;
  placed.caption.rect.y -= placed.rect.y;
  placed.rect.height = kNominalLength;
  const Size size = make_nominal(placed.rect);
  return record({size, placed.caption.lines}, [&](Canvas& canvas, const Style& style) {
    FigurePainter(canvas, style).frame(group, placed, render::badge_of(scene, group.badge, group.mark), is_shaded);
  });
}

LookId Looks::edge(const Edge& edge) {
  const Point start{0, -kNominalLength};
  const Point tip{0, 0};
  const Curve shaft = render::shaft_of({start, start, tip, tip}, Direction::down);
  return record({}, [&](Canvas& canvas, const Style& style) {
    canvas.curve(shaft, render::paint_of(edge, style));
    FigurePainter(canvas, style).arrow(edge, tip, Direction::down);
  });
}

LookId Looks::label(const Edge& edge, PlacedText placed) {
  const Size size = make_nominal(placed.rect);
  return record({size, placed.lines},
                [&](Canvas& canvas, const Style& style) { FigurePainter(canvas, style).label(edge, placed); });
}

LookId Looks::stub(PlacedText placed) {
  const Size size = make_nominal(placed.rect);
  return record({size, placed.lines},
                [&](Canvas& canvas, const Style& style) { FigurePainter(canvas, style).stub(placed, {}); });
}

LookId Looks::stripe(Mark mark) {
  const Rect rect{0, 0, kNominalLength, kNominalLength};
  return record({{rect.width, rect.height}},
                [&](Canvas& canvas, const Style& style) { FigurePainter(canvas, style).stripe({rect, mark}); });
}

LookId Looks::panel_heading(const Panel& panel, Size size) {
  const Rect below{0, size.height, size.width, 0};
  return record({size},
                [&](Canvas& canvas, const Style& style) { FigurePainter(canvas, style).panel_heading(panel, below); });
}

LookId Looks::toggle(const std::string& sign) {
  return record({}, [&](Canvas& canvas, const Style& style) { FigurePainter(canvas, style).toggle({0, 0}, sign); });
}

LookId Looks::legend_entry(Family family) {
  const TextLine line{.text = std::string(name_of(family))};
  return record({.lines = {&line, 1}, .shows_cost = true}, [&](Canvas& canvas, const Style& style) {
    FigurePainter(canvas, style).legend_entry({0, 0}, style.colour_of(family), line.text);
  });
}

LookId Looks::head(const Scene& scene, Rect& bounds) {
  const Scene without_graph{.title = scene.title, .remarks = scene.remarks};
  return record({}, [&](Canvas& canvas, const Style& style) {
    const render::Page page(without_graph, style);
    page.paint(canvas);
    bounds = page.bounds;
  });
}

Recording Looks::record_in(const Style& style, const Sample& sample, const Painting& painting) {
  Recorder recorder(strokes_, sample.lines);
  painting(recorder, style);
  return recorder.recording();
}

Json Looks::shades_json(const Shades& shades, const Sample& sample, const Painting& painting) {
  const size_t count = sample.shows_cost ? shades.size() : 1;
  std::vector<Recording> recordings;
  recordings.reserve(count);
  for (const Style& style : std::span(shades).first(count)) recordings.push_back(record_in(style, sample, painting));
  return recordings;
}

LookId Looks::record(const Sample& sample, const Painting& painting) {
  const auto [width, height] = sample.size;
  Recording in_light = record_in(light_.front(), sample, painting);
  Recording in_dark = record_in(dark_.front(), sample, painting);
  const auto [known, is_new] =
      known_.try_emplace({width, height, sample.shows_cost, std::move(in_light), std::move(in_dark)}, looks_.size());
  if (is_new) {
    looks_.push_back(Json::object({{"width", width},
                                   {"height", height},
                                   {"light", shades_json(light_, sample, painting)},
                                   {"dark", shades_json(dark_, sample, painting)}}));
  }
  return known->second;
}

}  // namespace mxviz::viewer

#include "picture/layout/paint.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "picture/layout/flow.h"
#include "picture/layout/measure.h"
#include "picture/layout/trunks.h"

namespace mxviz::layout {
namespace {

constexpr double kArrowHalfWidth = 2.6;
constexpr size_t kMostStubNames = 40;

double line_width(Mark mark, const Style& style, bool dashed = false) {
  return stands_out(mark) && !dashed ? 2 * style.line_width : style.line_width;
}

Point heading_of(Direction direction) {
  if (direction == Direction::right) return {1, 0};
  return {0, direction == Direction::down ? 1.0 : -1.0};
}

// Around both sides of each difference. A tint behind them leads the eye from one to the other.
std::vector<std::pair<Rect, Mark>> marked_pairs(const Scene& scene, const Geometry& geometry) {
  std::map<uint32_t, std::pair<Rect, Mark>> pairs;
  const auto add = [&](const Seat& seat, Mark mark, const Rect& rect) {
    if (!seat.pair) return;
    auto& [all, worst] = pairs.try_emplace(*seat.pair, rect, mark).first->second;
    const Point corner{std::min(all.x, rect.x), std::min(all.y, rect.y)};
    all = {corner.x, corner.y, std::max(all.right(), rect.right()) - corner.x,
           std::max(all.bottom(), rect.bottom()) - corner.y};
    worst = std::max(worst, mark);
  };
  for (size_t id = 0; id < scene.boxes.size(); ++id)
    add(scene.boxes[id].seat, scene.boxes[id].mark, geometry.boxes[id].rect);
  for (size_t id = 0; id < scene.groups.size(); ++id)
    add(scene.groups[id].seat, scene.groups[id].mark, geometry.groups[id].rect);
  for (const PlacedLabel& label : geometry.labels)
    add(scene.boxes[scene.edges[label.edge].from].seat, Mark::none, label.rect);
  std::vector<std::pair<Rect, Mark>> marked;
  for (const auto& [number, pair] : pairs) {
    if (stands_out(pair.second)) marked.push_back(pair);
  }
  std::ranges::sort(marked, {}, [](const auto& pair) { return std::tuple(pair.second, pair.first.y, pair.first.x); });
  return marked;
}

class GraphPainter {
  using Role = TextLine::Role;

 public:
  GraphPainter(Canvas& canvas, const Scene& scene, const Style& style, const Geometry& geometry)
      : canvas_(canvas), scene_(scene), style_(style), geometry_(geometry), edge_counts_(scene.boxes.size()) {}

  void run() {
    paint_stripes();
    for (GroupId group = 0; group < scene_.groups.size(); ++group) paint_group(group);
    for (const Edge& edge : scene_.edges) ++edge_counts_[edge.from];
    // Marked edges go last, as they may share a trunk with plain ones.
    for (const bool marked : {false, true}) {
      for (size_t edge = 0; edge < scene_.edges.size(); ++edge) {
        if (stands_out(scene_.edges[edge].mark) == marked) paint_edge(edge);
      }
    }
    for (const PlacedLabel& label : geometry_.labels) paint_label(label);
    for (const PlacedStub& stub : geometry_.stubs) paint_stub(stub);
    if (!scene_.node_attributes.empty()) return;
    for (BoxId box = 0; box < scene_.boxes.size(); ++box) paint_box(scene_.boxes[box], geometry_.boxes[box]);
  }

 private:
  // Returns where the next line would begin.
  double paint_line(const TextLine& line, Point corner, Align align, std::string_view colour) {
    const Font font = font_of(line.role, style_);
    canvas_.text({corner.x, corner.y + font.ascent()}, align, line.text, font, colour);
    return corner.y + font.line_height();
  }

  // Paints the cards that show under a repeated box or group, and returns the top card.
  Rect paint_stack(Rect rect, uint32_t count, double radius, const Paint& paint) {
    if (count <= 1) return rect;
    rect.height -= kStackDepth;
    for (const double depth : {kStackDepth, kStackDepth / 2}) {
      canvas_.rectangle({rect.x + depth, rect.y + depth, rect.width - 2 * depth, rect.height}, {radius, radius}, paint);
    }
    return rect;
  }

  void paint_corner_badge(const Rect& rect, std::string_view badge, Mark mark) {
    if (badge.empty() && scene_.panels.empty() && (mark == Mark::error || mark == Mark::warning))
      badge = mark == Mark::error ? "!" : "?";
    if (!badge.empty()) paint_badge(canvas_, {rect.right() - 2, rect.y + 2}, badge, mark, style_);
  }

  void paint_stripes() {
    const bool runs_across = scene_.direction != Direction::right;
    for (const auto& [rect, mark] : marked_pairs(scene_, geometry_)) {
      const Colour tint = blend(style_.colour_of(mark, style_.muted), style_.background, 0.08);
      canvas_.begin_figure("difference", {});
      canvas_.rectangle(runs_across ? Rect{-10, rect.y - 5, geometry_.size.width + 20, rect.height + 10}
                                    : Rect{rect.x - 5, -10, rect.width + 10, geometry_.size.height + 20},
                        {style_.corner_radius, style_.corner_radius}, {.fill = tint});
      canvas_.end_figure();
    }
  }

  void paint_group(GroupId id) {
    const Group& group = scene_.groups[id];
    const PlacedGroup& placed = geometry_.groups[id];
    shaded_.push_back(group.parent == kNoGroup || !shaded_[group.parent]);
    if (placed.rect.width == 0) return;
    const Paint paint{shaded_.back() ? style_.group : style_.background,
                      style_.colour_of(group.mark, style_.group_outline), line_width(group.mark, style_)};
    const double radius = style_.corner_radius * 1.6;
    canvas_.begin_figure("cluster", group.tooltip);
    canvas_.rectangle(paint_stack(placed.rect, group.count, radius, paint), {radius, radius}, paint);
    Point corner{placed.caption.rect.x, placed.caption.rect.y};
    for (const TextLine& line : placed.caption.lines)
      corner.y = paint_line(line, corner, Align::left, style_.soft_text);
    paint_corner_badge(placed.rect, group.badge, group.mark);
    canvas_.end_figure();
  }

  void paint_edge(size_t index) {
    const Edge& edge = scene_.edges[index];
    const Paint paint = paint_of(edge, style_);
    const Point heading = heading_of(scene_.direction);
    const double half = kArrowHalfWidth + (paint.width - 1) * 0.8;
    canvas_.begin_figure("edge", edge.name);
    for (const Curve& curve : geometry_.edges[index].curves) {
      const Curve shaft = shaft_of(curve, scene_.direction);
      const Point base = shaft.back();
      const bool may_share = edge_counts_[edge.from] > 1 && !edge.dashed && !stands_out(edge.mark);
      const Curve fresh = may_share ? trunks_.unpainted_part(shaft) : shaft;
      if (fresh.size() > 1) canvas_.curve(fresh, paint);
      canvas_.polygon(std::array{curve.back(), Point{base.x + heading.y * half, base.y + heading.x * half},
                                 Point{base.x - heading.y * half, base.y - heading.x * half}},
                      paint.stroke);
    }
    canvas_.end_figure();
  }

  void paint_label(const PlacedLabel& label) {
    const Edge& edge = scene_.edges[label.edge];
    const Colour& colour = style_.colour_of(edge.mark, edge.dim ? style_.faint_text : style_.text);
    canvas_.begin_figure("label", {});
    Point corner{label.rect.x, label.rect.y};
    for (const TextLine& line : label.lines) corner.y = paint_line(line, corner, Align::left, colour);
    canvas_.end_figure();
  }

  void paint_stub(const PlacedStub& stub) {
    std::string tooltip;
    for (size_t index = 0; index < std::min(stub.edges.size(), kMostStubNames); ++index) {
      const Edge& edge = scene_.edges[stub.edges[index]];
      tooltip += (index == 0 ? "" : "\n") + edge.name + " → " + scene_.boxes[edge.to].shown_name();
    }
    canvas_.begin_figure("stub", tooltip);
    const double radius = std::min(stub.rect.height / 2, 8.0);
    canvas_.rectangle(stub.rect, {radius, radius}, {style_.background, style_.outline, style_.line_width * 0.8, true});
    Point corner{stub.rect.centre().x, stub.rect.centre().y - size_of(stub.lines, style_).height / 2};
    for (const TextLine& line : stub.lines) corner.y = paint_line(line, corner, Align::centre, style_.soft_text);
    canvas_.end_figure();
  }

  double radius_of(const Box& box, const Rect& rect) const {
    if (box.kind == Box::Kind::input || box.kind == Box::Kind::output)
      return std::min(rect.height / 2, 1.5 * style_.font_size);
    return box.kind == Box::Kind::weight ? 0 : style_.corner_radius;
  }

  // Too like the body to be told from it without a rule.
  bool is_pale(const Colour& header) const { return contrast(header, style_.box) < 1.15; }

  const Colour& colour_of(const TextLine& line, const Box& box, const Colour& fill) const {
    const Colour& strongest = style_.text_on(fill);
    if (&strongest != &style_.text) return strongest;
    if (line.role == Role::message) return style_.colour_of(box.mark, strongest);
    if (box.kind == Box::Kind::absent) return style_.colour_of(box.mark, style_.soft_text);
    const bool is_soft = line.role == Role::name || line.role == Role::note || box.mark == Mark::muted;
    return is_soft ? style_.soft_text : strongest;
  }

  void paint_box(const Box& box, const PlacedBox& placed) {
    const Colour& header = style_.header_of(box);
    const bool is_split = box.has_header() && placed.lines.size() > 1;
    const Colour& body = is_split ? style_.box : header;
    const Paint paint{body, style_.colour_of(box.mark, box.mark == Mark::muted ? style_.group_outline : style_.outline),
                      line_width(box.mark, style_, box.kind == Box::Kind::absent), box.kind == Box::Kind::absent};
    const double radius = radius_of(box, placed.rect);

    canvas_.begin_figure("node", box.tooltip);
    const Rect rect = paint_stack(placed.rect, box.count, radius, paint);
    if (is_split) {
      canvas_.rectangle(rect, {radius, radius}, {.fill = body});
      const double strip = header_height(style_);
      canvas_.rectangle({rect.x, rect.y, rect.width, strip}, {radius, 0}, {.fill = header});
      if (is_pale(header))
        canvas_.rectangle({rect.x, rect.y + strip, rect.width, 0.5}, {}, {.fill = style_.group_outline});
    }
    canvas_.rectangle(rect, {radius, radius}, {is_split ? "" : paint.fill, paint.stroke, paint.width, paint.dashed});
    Point corner{rect.centre().x, rect.y + kTextPadding};
    for (const TextLine& line : placed.lines) {
      const bool is_title = line.role == Role::title;
      corner.y = paint_line(line, corner, Align::centre, colour_of(line, box, is_title ? header : body));
      if (is_title && is_split) corner.y += 2 * kTextPadding;
    }
    paint_corner_badge(rect, box.badge, box.mark);
    canvas_.end_figure();
  }

  Canvas& canvas_;
  const Scene& scene_;
  const Style& style_;
  const Geometry& geometry_;
  std::vector<uint32_t> edge_counts_;  // that leave each box
  Trunks trunks_;
  std::vector<bool> shaded_;  // of each group: frames within frames alternate
};

}  // namespace

void paint_graph(Canvas& canvas, const Scene& scene, const Style& style, const Geometry& geometry) {
  GraphPainter(canvas, scene, style, geometry).run();
}

void paint_badge(Canvas& canvas, Point centre, std::string_view text, Mark mark, const Style& style) {
  const Font font{style.font_size * 0.85, style.font_width, true};
  const std::string shown = fitted(text, font, 4 * font.size);
  const double height = font.size * 1.6;
  const double width = std::max(height, font.width_of(shown) + font.size * 0.7);
  const Colour& fill = style.colour_of(mark, style.soft_text);
  // A long badge grows leftwards, over its own box.
  const Rect rect{centre.x + height / 2 - width, centre.y - height / 2, width, height};
  canvas.rectangle(rect, {height / 2, height / 2}, {fill, style.background});
  canvas.text({rect.centre().x, centre.y + font.size * 0.36}, Align::centre, shown, font, style.text_on(fill));
}

Curve shaft_of(Curve curve, Direction direction) {
  const Point heading = heading_of(direction);
  const Point base{curve.back().x - heading.x * kArrowLength, curve.back().y - heading.y * kArrowLength};
  std::fill(curve.end() - 3, curve.end(), base);  // the last segment is always straight
  return curve;
}

Paint paint_of(const Edge& edge, const Style& style) {
  return {.stroke = style.colour_of(edge.mark, edge.mark == Mark::muted ? style.outline : style.edge),
          .width = line_width(edge.mark, style, edge.dashed),
          .dashed = edge.dashed};
}

}  // namespace mxviz::layout

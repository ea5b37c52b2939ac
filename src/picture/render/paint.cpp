#include "picture/render/paint.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "picture/layout/measure.h"
#include "picture/layout/placement.h"
#include "picture/render/trunks.h"

namespace mxviz::render {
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

Rect around_both(const Rect& one, const Rect& other) {
  const double left = std::min(one.x, other.x);
  const double top = std::min(one.y, other.y);
  const double right = std::max(one.right(), other.right());
  const double bottom = std::max(one.bottom(), other.bottom());
  return {left, top, right - left, bottom - top};
}

// What stands at one spot of both panels.
struct PairArea {
  Rect rect;
  Mark worst_mark = Mark::none;
};

// Around both sides of each difference. A tint behind them leads the eye from one to the other.
std::vector<PairArea> marked_pairs(const Scene& scene, const Geometry& geometry) {
  std::map<uint32_t, PairArea> areas;
  const auto add = [&](const Seat& seat, Mark mark, const Rect& rect) {
    if (!seat.pair) return;
    PairArea& area = areas.try_emplace(*seat.pair, PairArea{rect, mark}).first->second;
    area.rect = around_both(area.rect, rect);
    area.worst_mark = std::max(area.worst_mark, mark);
  };
  for (BoxId id = 0; id < scene.boxes.size(); ++id) {
    add(scene.boxes[id].seat, scene.boxes[id].mark, geometry.boxes[id].rect);
  }
  for (GroupId id = 0; id < scene.groups.size(); ++id) {
    add(scene.groups[id].seat, scene.groups[id].mark, geometry.groups[id].rect);
  }
  for (const PlacedLabel& label : geometry.labels) {
    const Box& producer = scene.boxes[scene.edges[label.edge].from];
    add(producer.seat, Mark::none, label.rect);
  }

  std::vector<PairArea> marked;
  for (const auto& [number, area] : areas) {
    if (stands_out(area.worst_mark)) marked.push_back(area);
  }
  // Where two overlap, the worse one is painted on top.
  const auto painting_order = [](const PairArea& area) {
    return std::tuple(area.worst_mark, area.rect.y, area.rect.x);
  };
  std::ranges::sort(marked, {}, painting_order);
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

    const bool graphviz_draws_boxes = !scene_.node_attributes.empty();
    if (graphviz_draws_boxes) return;
    for (BoxId box = 0; box < scene_.boxes.size(); ++box) paint_box(scene_.boxes[box], geometry_.boxes[box]);
  }

 private:
  // Returns where the next line would begin.
  double paint_line(const TextLine& line, Point corner, Align align, std::string_view colour) {
    const Font font = layout::font_of(line.role, style_);
    canvas_.text({corner.x, corner.y + font.ascent()}, align, line.text, font, colour);
    return corner.y + font.line_height();
  }

  void paint_lines(const TextLines& lines, Point corner, Align align, std::string_view colour) {
    for (const TextLine& line : lines) corner.y = paint_line(line, corner, align, colour);
  }

  // Paints the cards that show under a repeated box or group, and returns the top card.
  Rect paint_stack(Rect rect, uint32_t count, Corners corners, const Paint& paint) {
    if (count <= 1) return rect;
    rect.height -= layout::kStackDepth;
    for (const double depth : {layout::kStackDepth, layout::kStackDepth / 2}) {
      const Rect card{rect.x + depth, rect.y + depth, rect.width - 2 * depth, rect.height};
      canvas_.rectangle(card, corners, paint);
    }
    return rect;
  }

  void paint_corner_badge(const Rect& rect, std::string_view badge, Mark mark) {
    if (badge.empty() && scene_.panels.empty()) {
      if (mark == Mark::error) badge = "!";
      if (mark == Mark::warning) badge = "?";
    }
    if (!badge.empty()) paint_badge(canvas_, {rect.right() - 2, rect.y + 2}, badge, mark, style_);
  }

  // From one side of the graph to the other, through `rect`.
  Rect stripe_through(const Rect& rect) const {
    if (scene_.direction == Direction::right) return {rect.x - 5, -10, rect.width + 10, geometry_.size.height + 20};
    return {-10, rect.y - 5, geometry_.size.width + 20, rect.height + 10};
  }

  void paint_stripes() {
    const Corners corners{style_.corner_radius, style_.corner_radius};
    for (const auto& [rect, mark] : marked_pairs(scene_, geometry_)) {
      const Colour tint = blend(style_.colour_of(mark, style_.muted), style_.background, 0.08);
      canvas_.begin_figure("difference", {});
      canvas_.rectangle(stripe_through(rect), corners, {.fill = tint});
      canvas_.end_figure();
    }
  }

  void paint_group(GroupId id) {
    const Group& group = scene_.groups[id];
    const PlacedGroup& placed = geometry_.groups[id];
    const bool is_shaded = group.parent == kNoGroup || !shaded_[group.parent];
    shaded_.push_back(is_shaded);
    if (placed.rect.width == 0) return;

    const Paint paint{.fill = is_shaded ? style_.group : style_.background,
                      .stroke = style_.colour_of(group.mark, style_.group_outline),
                      .width = line_width(group.mark, style_)};
    const double radius = style_.corner_radius * 1.6;
    const Corners corners{radius, radius};
    const PlacedText& caption = placed.caption;

    canvas_.begin_figure("cluster", group.tooltip);
    const Rect top_card = paint_stack(placed.rect, group.count, corners, paint);
    canvas_.rectangle(top_card, corners, paint);
    paint_lines(caption.lines, {caption.rect.x, caption.rect.y}, Align::left, style_.soft_text);
    paint_corner_badge(placed.rect, group.badge, group.mark);
    canvas_.end_figure();
  }

  void paint_arrow(Point base, Point tip, const Paint& paint) {
    const Point heading = heading_of(scene_.direction);
    const double half_width = kArrowHalfWidth + (paint.width - 1) * 0.8;
    const Point sideways{heading.y * half_width, heading.x * half_width};
    const Point one_wing{base.x + sideways.x, base.y + sideways.y};
    const Point other_wing{base.x - sideways.x, base.y - sideways.y};
    canvas_.polygon(std::array{tip, one_wing, other_wing}, paint.stroke);
  }

  void paint_edge(size_t index) {
    const Edge& edge = scene_.edges[index];
    const Paint paint = paint_of(edge, style_);
    const bool may_share_trunk = edge_counts_[edge.from] > 1 && !edge.dashed && !stands_out(edge.mark);

    canvas_.begin_figure("edge", edge.name);
    for (const Curve& curve : geometry_.edges[index].curves) {
      const Curve shaft = shaft_of(curve, scene_.direction);
      const Curve unpainted = may_share_trunk ? trunks_.unpainted_part(shaft) : shaft;
      if (unpainted.size() > 1) canvas_.curve(unpainted, paint);
      paint_arrow(shaft.back(), curve.back(), paint);
    }
    canvas_.end_figure();
  }

  void paint_label(const PlacedLabel& label) {
    const Edge& edge = scene_.edges[label.edge];
    const Colour& colour = style_.colour_of(edge.mark, edge.dim ? style_.faint_text : style_.text);
    canvas_.begin_figure("label", {});
    paint_lines(label.lines, {label.rect.x, label.rect.y}, Align::left, colour);
    canvas_.end_figure();
  }

  std::string tooltip_of(const PlacedStub& stub) const {
    std::string tooltip;
    for (size_t index = 0; index < std::min(stub.edges.size(), kMostStubNames); ++index) {
      const Edge& edge = scene_.edges[stub.edges[index]];
      if (index > 0) tooltip += '\n';
      tooltip += edge.name + " → " + scene_.boxes[edge.to].shown_name();
    }
    return tooltip;
  }

  void paint_stub(const PlacedStub& stub) {
    const Paint paint{
        .fill = style_.background, .stroke = style_.outline, .width = style_.line_width * 0.8, .dashed = true};
    const double radius = std::min(stub.rect.height / 2, 8.0);
    const Point centre = stub.rect.centre();
    const double text_height = layout::size_of(stub.lines, style_).height;

    canvas_.begin_figure("stub", tooltip_of(stub));
    canvas_.rectangle(stub.rect, {radius, radius}, paint);
    paint_lines(stub.lines, {centre.x, centre.y - text_height / 2}, Align::centre, style_.soft_text);
    canvas_.end_figure();
  }

  double radius_of(const Box& box, const Rect& rect) const {
    const bool is_round = box.kind == Box::Kind::input || box.kind == Box::Kind::output;
    if (is_round) return std::min(rect.height / 2, 1.5 * style_.font_size);
    return box.kind == Box::Kind::weight ? 0 : style_.corner_radius;
  }

  const Colour& colour_of(const TextLine& line, const Box& box, const Colour& fill) const {
    const Colour& strongest = style_.text_on(fill);
    const bool is_inverted = &strongest != &style_.text;
    if (is_inverted) return strongest;
    if (line.role == Role::message) return style_.colour_of(box.mark, strongest);
    if (box.kind == Box::Kind::absent) return style_.colour_of(box.mark, style_.soft_text);
    const bool is_soft = line.role == Role::name || line.role == Role::note || box.mark == Mark::muted;
    return is_soft ? style_.soft_text : strongest;
  }

  Paint outline_paint(const Box& box) const {
    const Colour& plain = box.mark == Mark::muted ? style_.group_outline : style_.outline;
    const bool dashed = box.kind == Box::Kind::absent;
    return {
        .stroke = style_.colour_of(box.mark, plain), .width = line_width(box.mark, style_, dashed), .dashed = dashed};
  }

  // The coloured strip behind a box's title.
  void paint_header(const Rect& rect, double radius, const Colour& colour) {
    const double height = layout::header_height(style_);
    canvas_.rectangle({rect.x, rect.y, rect.width, height}, {radius, 0}, {.fill = colour});

    const bool looks_like_body = contrast(colour, style_.box) < 1.15;
    if (looks_like_body) {
      const Rect rule{rect.x, rect.y + height, rect.width, 0.5};
      canvas_.rectangle(rule, {}, {.fill = style_.group_outline});
    }
  }

  void paint_box(const Box& box, const PlacedBox& placed) {
    const Colour& header = style_.header_of(box);
    const bool is_split = box.has_header() && placed.lines.size() > 1;
    const Colour& body = is_split ? style_.box : header;
    const Paint outline = outline_paint(box);
    Paint card = outline;
    card.fill = body;
    const double radius = radius_of(box, placed.rect);
    const Corners corners{radius, radius};

    canvas_.begin_figure("node", box.tooltip);
    const Rect rect = paint_stack(placed.rect, box.count, corners, card);
    if (is_split) {
      canvas_.rectangle(rect, corners, {.fill = body});
      paint_header(rect, radius, header);
      canvas_.rectangle(rect, corners, outline);
    } else {
      canvas_.rectangle(rect, corners, card);
    }

    Point corner{rect.centre().x, rect.y + layout::kTextPadding};
    for (const TextLine& line : placed.lines) {
      const bool is_title = line.role == Role::title;
      const Colour& colour = colour_of(line, box, is_title ? header : body);
      corner.y = paint_line(line, corner, Align::centre, colour);
      if (is_title && is_split) corner.y += 2 * layout::kTextPadding;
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
  const std::string shown = layout::fitted(text, font, 4 * font.size);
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
  const Point base{curve.back().x - heading.x * layout::kArrowLength,
                   curve.back().y - heading.y * layout::kArrowLength};
  std::fill(curve.end() - 3, curve.end(), base);  // the last segment is always straight
  return curve;
}

Paint paint_of(const Edge& edge, const Style& style) {
  return {.stroke = style.colour_of(edge.mark, edge.mark == Mark::muted ? style.outline : style.edge),
          .width = line_width(edge.mark, style, edge.dashed),
          .dashed = edge.dashed};
}

}  // namespace mxviz::render

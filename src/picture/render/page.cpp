#include "picture/render/page.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "picture/layout/measure.h"
#include "picture/render/figures.h"
#include "picture/render/paint.h"
#include "picture/render/shaped_boxes.h"

namespace mxviz::render {
namespace {

// In ems.
constexpr double kPageMargin = 1.6;
constexpr double kLegendWidth = 26;  // how wide the legend may be, below a narrower graph
constexpr double kHeadWidth = 50;    // the same for the title and the remarks
constexpr double kBadgeIndent = 2;

constexpr size_t kMostHeadLines = 4;  // for the title, and for each remark

Font heading_font(const Style& style) { return {style.font_size * 1.3, style.font_width, true}; }

Geometry geometry_of(const Scene& scene, const Style& style) {
  std::vector<PlacedBox> boxes = layout::measure_boxes(scene, style);
  if (!scene.node_attributes.empty()) size_shaped_boxes(scene, style, boxes);
  return lay_out(scene, style, std::move(boxes));
}

// What the title and the remarks would take if none were wrapped.
double natural_head_width(const Scene& scene, const Style& style) {
  const Font remark_font = layout::font_of(TextLine::Role::detail, style);
  double width = heading_font(style).width_of(printable(scene.title));
  for (const Remark& remark : scene.remarks) {
    const double text_width = remark_font.width_of(printable(remark.text));
    width = std::max(width, text_width + kBadgeIndent * style.font_size);
  }
  return width;
}

}  // namespace

Page::Page(const Scene& scene, const Style& style) : scene(scene), style(style), geometry(geometry_of(scene, style)) {
  const double em = style.font_size;
  const bool has_legend = scene.legend && std::ranges::any_of(scene.boxes, shows_family);
  const double head_width = std::min(natural_head_width(scene, style) + 1, kHeadWidth * em);
  const double legend_width = has_legend ? kLegendWidth * em : 0;
  const double width = std::max({geometry.size.width, head_width, legend_width});
  const double left = std::floor((geometry.size.width - width) / 2);

  const double head_bottom = scene.panels.empty() ? 0 : -kPanelHeading * em;
  const double top = place_head(left, width, head_bottom);
  double bottom = geometry.size.height;
  if (has_legend) {
    gather_legend();
    bottom = place_legend(left, width, bottom + 2 * em);
  }

  const double margin = std::round(kPageMargin * em);
  bounds = {.x = left - margin,
            .y = std::floor(top) - margin,
            .width = std::ceil(width) + 2 * margin,
            .height = std::ceil(bottom) - std::floor(top) + 2 * margin};
}

double Page::add_head_text(std::string_view text, const Font& font, const Remark* remark, Point corner, double width) {
  const bool has_badge = remark != nullptr && !remark->badge.empty();
  const double indent = has_badge ? kBadgeIndent * style.font_size : 0;
  const std::vector<std::string> lines = layout::wrapped(text, font, width - indent, kMostHeadLines);
  if (lines.empty()) return corner.y;

  corner.x += indent;
  for (size_t index = 0; index < lines.size(); ++index) {
    head_.push_back({.corner = corner, .text = lines[index], .font = font, .remark = remark, .is_first = index == 0});
    corner.y += font.line_height();
  }
  return corner.y + style.font_size / 2;
}

double Page::place_head(double left, double width, double bottom) {
  const Font remark_font = layout::font_of(TextLine::Role::detail, style);
  double height = add_head_text(scene.title, heading_font(style), nullptr, {left, 0}, width);
  for (const Remark& remark : scene.remarks) {
    height = add_head_text(remark.text, remark_font, &remark, {left, height}, width);
  }
  if (head_.empty()) return bottom;

  const double top = bottom - height - style.font_size;
  for (HeadLine& line : head_) line.corner.y += top;
  return top;
}

// Families of one colour share an entry.
void Page::gather_legend() {
  std::array<bool, kFamilyCount> occurs{};
  for (const Box& box : scene.boxes) {
    if (shows_family(box)) occurs.at(static_cast<size_t>(box.family)) = true;
  }

  for (const Family family : operator_families()) {
    if (!occurs.at(static_cast<size_t>(family))) continue;
    const Colour& colour = style.colour_of(family);
    const auto same_colour = std::ranges::find(legend_, colour, &LegendEntry::colour);
    if (same_colour == legend_.end()) {
      legend_.push_back({.colour = colour, .text = std::string(name_of(family))});
    } else {
      same_colour->text.append(", ").append(name_of(family));
    }
  }
}

double Page::place_legend(double left, double width, double top) {
  const Font font = layout::font_of(TextLine::Role::note, style);
  const double indent = kSwatchIndent * font.size;
  Point next{left, top};
  for (LegendEntry& entry : legend_) {
    entry.text = layout::fitted(entry.text, font, width - indent);
    const double length = indent + font.width_of(entry.text);
    const bool needs_new_line = next.x > left && next.x + length > left + width;
    if (needs_new_line) next = {left, next.y + 1.7 * font.size};

    entry.corner = next;
    next.x += length + 1.4 * font.size;
  }
  return next.y + font.line_height();
}

void Page::paint(Canvas& canvas) const {
  paint_graph(canvas, scene, style, geometry);

  FigurePainter figures(canvas, style);
  for (size_t panel = 0; panel < scene.panels.size(); ++panel) {
    figures.panel_heading(scene.panels[panel], geometry.panels[panel]);
  }
  for (const HeadLine& line : head_) paint_head_line(canvas, line);
  for (const LegendEntry& entry : legend_) figures.legend_entry(entry.corner, entry.colour, entry.text);
}

void Page::paint_head_line(Canvas& canvas, const HeadLine& line) const {
  const Remark* const remark = line.remark;
  const bool is_title = remark == nullptr;
  const bool has_badge = !is_title && !remark->badge.empty();

  canvas.begin_figure(is_title ? "title" : "remark", {});
  if (has_badge && line.is_first) {
    const double x = line.corner.x - (kBadgeIndent - 0.7) * style.font_size;
    const double y = line.corner.y + line.font.line_height() / 2;
    FigurePainter(canvas, style).badge({x, y}, remark->badge, remark->mark);
  }

  // A remark shows its mark in its badge if it has one, and else in its text.
  const Colour& colour = is_title || has_badge ? style.text : style.colour_of(remark->mark, style.soft_text);
  canvas.text({line.corner.x, line.corner.y + line.font.ascent()}, Align::left, line.text, line.font, colour);
  canvas.end_figure();
}

}  // namespace mxviz::render

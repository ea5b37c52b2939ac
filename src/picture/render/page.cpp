#include "picture/render/page.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "picture/layout/measure.h"
#include "picture/render/paint.h"
#include "picture/render/shaped_boxes.h"

namespace mxviz::render {
namespace {

// In ems.
constexpr double kPageMargin = 1.6;
constexpr double kLegendWidth = 26;  // what these may take beside a narrower graph
constexpr double kHeadWidth = 50;
constexpr double kPanelHeading = 3.6;
constexpr double kBadgeIndent = 2;

Font heading_font(const Style& style) { return {style.font_size * 1.3, style.font_width, true}; }

bool shows_family(const Box& box) { return box.has_header() && box.mark != Mark::muted; }

Geometry geometry_of(const Scene& scene, const Style& style) {
  std::vector<PlacedBox> boxes = layout::measure_boxes(scene, style);
  if (!scene.node_attributes.empty()) size_shaped_boxes(scene, style, boxes);
  return lay_out(scene, style, std::move(boxes));
}

}  // namespace

Page::Page(const Scene& scene, const Style& style) : scene(scene), style(style), geometry(geometry_of(scene, style)) {
  const double em = style.font_size;
  double head_width = heading_font(style).width_of(printable(scene.title));
  for (const Remark& remark : scene.remarks) {
    const double text = layout::font_of(TextLine::Role::detail, style).width_of(printable(remark.text));
    head_width = std::max(head_width, text + kBadgeIndent * em);
  }
  const bool has_legend = scene.legend && std::ranges::any_of(scene.boxes, shows_family);
  const double width =
      std::max({geometry.size.width, std::min(head_width + 1, kHeadWidth * em), has_legend ? kLegendWidth * em : 0});
  const double left = std::floor((geometry.size.width - width) / 2);
  const double top = set_head(left, width, scene.panels.empty() ? 0 : -kPanelHeading * em);
  const double bottom = has_legend ? set_legend(left, width, geometry.size.height + 2 * em) : geometry.size.height;
  const double margin = std::round(kPageMargin * em);
  bounds = {left - margin, std::floor(top) - margin, std::ceil(width) + 2 * margin,
            std::ceil(bottom) - std::floor(top) + 2 * margin};
}

// Returns its top.
double Page::set_head(double left, double width, double bottom) {
  const double em = style.font_size;
  double y = 0;
  const auto add = [&](std::string_view text, const Font& font, const Remark* remark) {
    const double indent = remark != nullptr && !remark->badge.empty() ? kBadgeIndent * em : 0;
    bool is_first = true;
    for (std::string& line : layout::wrapped(text, font, width - indent, 4)) {
      head_.push_back({{left + indent, y}, std::move(line), font, remark, std::exchange(is_first, false)});
      y += font.line_height();
    }
    if (!is_first) y += em / 2;
  };
  add(scene.title, heading_font(style), nullptr);
  for (const Remark& remark : scene.remarks) add(remark.text, layout::font_of(TextLine::Role::detail, style), &remark);
  const double top = head_.empty() ? bottom : bottom - y - em;
  for (HeadLine& line : head_) line.corner.y += top;
  return top;
}

// Families of one colour share an entry. Returns its bottom.
double Page::set_legend(double left, double width, double top) {
  std::array<bool, kFamilyCount> occurs{};
  for (const Box& box : scene.boxes) occurs.at(static_cast<size_t>(box.family)) |= shows_family(box);
  for (const Family family : operator_families()) {
    if (!occurs.at(static_cast<size_t>(family))) continue;
    const auto same = std::ranges::find(legend_, style.colour_of(family), &LegendEntry::colour);
    if (same == legend_.end()) {
      legend_.push_back({{}, style.colour_of(family), std::string(name_of(family))});
    } else {
      same->text.append(", ").append(name_of(family));
    }
  }
  const Font font = layout::font_of(TextLine::Role::note, style);
  Point next{left, top};
  for (LegendEntry& entry : legend_) {
    entry.text = layout::fitted(entry.text, font, width - 1.5 * font.size);
    const double length = 1.5 * font.size + font.width_of(entry.text);
    if (next.x > left && next.x + length > left + width) next = {left, next.y + 1.7 * font.size};
    entry.corner = next;
    next.x += length + 1.4 * font.size;
  }
  return next.y + font.line_height();
}

void Page::paint_panels(Canvas& canvas) const {
  const double em = style.font_size;
  const Font small = layout::font_of(TextLine::Role::note, style);
  for (size_t index = 0; index < scene.panels.size(); ++index) {
    const Rect& rect = geometry.panels[index];
    const Panel& panel = scene.panels[index];
    const double rule = rect.y - 1.4 * em;
    const Font bold{em * 1.15, style.font_width, true};
    const std::string title = layout::fitted(panel.title, bold, rect.width);
    const double indent = bold.width_of(title) + em * 0.7;
    canvas.begin_figure("panel", panel.detail);
    canvas.text({rect.x, rule - em / 2}, Align::left, title, bold, style.text);
    if (!panel.detail.empty() && indent + 3 * em < rect.width) {
      canvas.text({rect.x + indent, rule - em / 2}, Align::left,
                  layout::fitted(panel.detail, small, rect.width - indent), small, style.soft_text);
    }
    canvas.rectangle({rect.x, rule, rect.width, 1}, {}, {.fill = style.group_outline});
    canvas.end_figure();
  }
}

void Page::paint(Canvas& canvas) const {
  paint_graph(canvas, scene, style, geometry);
  paint_panels(canvas);
  const double em = style.font_size;
  for (const HeadLine& line : head_) {
    const Remark* remark = line.remark;
    canvas.begin_figure(remark == nullptr ? "title" : "remark", {});
    const bool has_badge = remark != nullptr && !remark->badge.empty();
    if (has_badge && line.opens_remark) {
      const Point centre{line.corner.x - (kBadgeIndent - 0.7) * em, line.corner.y + line.font.line_height() / 2};
      paint_badge(canvas, centre, remark->badge, remark->mark, style);
    }
    const Colour& colour = remark == nullptr || has_badge ? style.text : style.colour_of(remark->mark, style.soft_text);
    canvas.text({line.corner.x, line.corner.y + line.font.ascent()}, Align::left, line.text, line.font, colour);
    canvas.end_figure();
  }
  const Font font = layout::font_of(TextLine::Role::note, style);
  for (const auto& [corner, colour, text] : legend_) {
    canvas.begin_figure("legend", {});
    canvas.rectangle({corner.x, corner.y + 1, font.size, font.size}, {2, 2}, {colour, style.outline, 0.6});
    canvas.text({corner.x + 1.5 * font.size, corner.y + font.ascent()}, Align::left, text, font, style.soft_text);
    canvas.end_figure();
  }
}

}  // namespace mxviz::render

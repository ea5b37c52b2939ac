#include "picture/render/plugin/cairo_canvas.h"

#include <pango/pangocairo.h>

#include <array>
#include <string>

#include "picture/render/plugin/text_rules.h"

namespace mxviz::render {
namespace {

constexpr double kMiterLimit = 4;  // as in SVG

// Boxes are sized by the font's own widths, so letters must not be widened to whole pixels.
void keep_exact_widths(PangoContext* context) {
  const Owned<cairo_font_options_t, cairo_font_options_destroy> options(cairo_font_options_create());
  cairo_font_options_set_hint_metrics(options.get(), CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_antialias(options.get(), CAIRO_ANTIALIAS_GRAY);
  pango_cairo_context_set_font_options(context, options.get());
  pango_context_set_round_glyph_positions(context, FALSE);
}

TextLayout one_line_layout(cairo_t* cairo) {
  const Owned<PangoContext, g_object_unref> context(pango_cairo_create_context(cairo));
  keep_exact_widths(context.get());

  TextLayout layout(pango_layout_new(context.get()));
  pango_layout_set_single_paragraph_mode(layout.get(), TRUE);
  apply_text_rules(layout.get());
  return layout;
}

// Without the last comma, pango would read "Arial Black" as the family Arial in the weight Black.
PangoFontDescription* describe_families(const std::string& families) {
  return pango_font_description_from_string((families + ",").c_str());
}

}  // namespace

CairoCanvas::CairoCanvas(cairo_t* cairo, const Style& style)
    : cairo_(cairo), layout_(one_line_layout(cairo)), font_(describe_families(style.font)) {
  cairo_set_miter_limit(cairo_, kMiterLimit);
}

void CairoCanvas::fill_background(std::string_view colour) {
  set_colour(colour);
  cairo_paint(cairo_);
}

void CairoCanvas::rectangle(const Rect& rect, Corners corners, const Paint& paint) {
  trace(outline_of(rect, corners));
  cairo_close_path(cairo_);
  paint_path(paint);
}

void CairoCanvas::curve(std::span<const Point> points, const Paint& paint) {
  trace(points);
  paint_path(paint);
}

void CairoCanvas::polygon(std::span<const Point> points, std::string_view fill) {
  for (const Point& corner : points) cairo_line_to(cairo_, corner.x, corner.y);
  paint_path({.fill = fill});
}

void CairoCanvas::text(Point baseline, Align align, std::string_view text, const Font& font, std::string_view colour) {
  pango_font_description_set_absolute_size(font_.get(), font.size * PANGO_SCALE);
  pango_font_description_set_weight(font_.get(), font.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
  pango_layout_set_font_description(layout_.get(), font_.get());
  pango_layout_set_text(layout_.get(), text.data(), static_cast<int>(text.size()));

  PangoLayoutLine* const line = pango_layout_get_line_readonly(layout_.get(), 0);
  PangoRectangle extents;
  pango_layout_line_get_extents(line, nullptr, &extents);
  const double width = pango_units_to_double(extents.width);
  const double left = align == Align::centre ? baseline.x - width / 2 : baseline.x;

  set_colour(colour);
  cairo_move_to(cairo_, left, baseline.y);
  pango_cairo_show_layout_line(cairo_, line);
  cairo_new_path(cairo_);
}

void CairoCanvas::set_colour(std::string_view colour) {
  constexpr double kFull = 0xffff;
  PangoColor parsed{};
  pango_color_parse(&parsed, std::string(colour).c_str());
  cairo_set_source_rgb(cairo_, parsed.red / kFull, parsed.green / kFull, parsed.blue / kFull);
}

void CairoCanvas::trace(std::span<const Point> curve) {
  cairo_move_to(cairo_, curve.front().x, curve.front().y);
  for (size_t end = 3; end < curve.size(); end += 3) {
    const Point to = curve[end];
    if (is_straight(curve[end - 3], to)) {
      cairo_line_to(cairo_, to.x, to.y);
    } else {
      const Point first = curve[end - 2];
      const Point second = curve[end - 1];
      cairo_curve_to(cairo_, first.x, first.y, second.x, second.y, to.x, to.y);
    }
  }
}

void CairoCanvas::paint_path(const Paint& paint) {
  if (!paint.fill.empty()) {
    set_colour(paint.fill);
    cairo_fill_preserve(cairo_);
  }
  if (!paint.stroke.empty()) {
    constexpr std::array kDashes{kDashLength, kDashGap};
    const int dash_count = paint.dashed ? static_cast<int>(kDashes.size()) : 0;
    set_colour(paint.stroke);
    cairo_set_line_width(cairo_, paint.width);
    cairo_set_dash(cairo_, kDashes.data(), dash_count, 0);
    cairo_stroke_preserve(cairo_);
  }
  cairo_new_path(cairo_);
}

}  // namespace mxviz::render

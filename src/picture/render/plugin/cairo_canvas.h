// The canvas of PNG and PDF: cairo draws the shapes, and pango the text.
#pragma once

#include "picture/render/canvas.h"
#include "picture/render/plugin/owned.h"

namespace mxviz::render {

class CairoCanvas : public Canvas {
 public:
  // `cairo` must outlive it.
  CairoCanvas(cairo_t* cairo, const Style& style);

  void fill_background(std::string_view colour);

  void begin_figure(std::string_view /*kind*/, std::string_view /*tooltip*/) override {}
  void end_figure() override {}

  void rectangle(const Rect& rect, Corners corners, const Paint& paint) override;
  void curve(std::span<const Point> points, const Paint& paint) override;
  void polygon(std::span<const Point> points, std::string_view fill) override;
  void text(Point baseline, Align align, std::string_view text, const Font& font, std::string_view colour) override;

 private:
  void set_colour(std::string_view colour);
  void trace(std::span<const Point> curve);
  void paint_path(const Paint& paint);

  cairo_t* cairo_;
  TextLayout layout_;
  Owned<PangoFontDescription, pango_font_description_free> font_;
};

}  // namespace mxviz::render

#include "picture/render/plugin/plugin.h"

#include <cairo-pdf.h>

#include <new>

#include "picture/render/plugin/cairo_canvas.h"
#include "picture/render/plugin/graphviz_boxes.h"
#include "picture/render/plugin/owned.h"

namespace mxviz::render {
namespace {

cairo_status_t append_bytes(void* bytes, const unsigned char* data, unsigned length) {
  try {
    static_cast<std::string*>(bytes)->append(reinterpret_cast<const char*>(data), length);
    return CAIRO_STATUS_SUCCESS;
  } catch (const std::bad_alloc&) {
    return CAIRO_STATUS_NO_MEMORY;
  }
}

void draw_sheet(cairo_surface_t* surface, const Sheet& sheet, const Style& style, double scale) {
  const CairoContext cairo(cairo_create(surface));
  cairo_scale(cairo.get(), scale, scale);
  cairo_translate(cairo.get(), -sheet.window.x, -sheet.window.y);
  throw_if_failed(cairo_status(cairo.get()));

  CairoCanvas canvas(cairo.get(), style);
  canvas.fill_background(style.background);
  for (const auto& stroke : sheet.strokes) (*stroke)(canvas);
  throw_if_failed(cairo_status(cairo.get()));

  if (!sheet.shaped_boxes.empty()) draw_shaped_boxes(surface, sheet, scale);
}

std::string draw_png(const Sheet& sheet, const Style& style, double scale) {
  const auto width = static_cast<int>(sheet.window.width * scale);
  const auto height = static_cast<int>(sheet.window.height * scale);
  const CairoSurface surface(cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height));
  draw_sheet(surface.get(), sheet, style, scale);

  std::string bytes;
  throw_if_failed(cairo_surface_write_to_png_stream(surface.get(), append_bytes, &bytes));
  return bytes;
}

std::string draw_pdf(std::span<const Sheet> sheets, const Style& style) {
  std::string bytes;
  const CairoSurface surface(cairo_pdf_surface_create_for_stream(append_bytes, &bytes, 1, 1));
  // The same input gives the same bytes.
  cairo_pdf_surface_set_metadata(surface.get(), CAIRO_PDF_METADATA_CREATE_DATE, "1970-01-01T00:00:00Z");

  for (const Sheet& sheet : sheets) {
    cairo_pdf_surface_set_size(surface.get(), sheet.window.width, sheet.window.height);
    draw_sheet(surface.get(), sheet, style, 1);
    cairo_surface_show_page(surface.get());
  }

  cairo_surface_finish(surface.get());
  throw_if_failed(cairo_surface_status(surface.get()));
  return bytes;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const CairoPlugin mxviz_cairo_plugin{.png = draw_png, .pdf = draw_pdf};

}  // namespace mxviz::render

#include "picture/render/render.h"

#include <memory>

#include "picture/layout/graphviz.h"
#include "picture/render/cairo_files.h"
#include "picture/render/formats.h"

namespace mxviz {
namespace {

Picture picture_of(const render::Page& page, PictureFormat format) {
  switch (format) {
    case PictureFormat::png:
      return render::png_of(page);
    case PictureFormat::pdf:
      return render::pdf_of(page);
    case PictureFormat::dot:
      return {render::dot_of(page)};
    default:
      return {render::svg_of(page)};
  }
}

}  // namespace

Picture render_picture(const Scene& scene, const Style& style, PictureFormat format) {
  Picture picture = picture_of(render::Page(scene, style), format);
  append(picture.findings, layout::take_graphviz_warnings());
  return picture;
}

Picture render_painting(const Painting& painting, const Style& style, PictureFormat format) {
  Picture picture{.findings = layout::take_graphviz_warnings()};
  if (format == PictureFormat::svg) {
    picture.bytes = render::svg_of(painting, style);
    return picture;
  }

  const render::Sheet sheet{.window = {0, 0, painting.size.width, painting.size.height},
                            .strokes = {std::make_shared<const render::Stroke>(painting.paint)}};
  const bool is_png = format == PictureFormat::png;
  picture.bytes = is_png ? render::png_file(sheet, style, render::kSharpScale) : render::pdf_file({&sheet, 1}, style);
  return picture;
}

}  // namespace mxviz

#include "picture/render/render.h"

#include "picture/layout/graphviz.h"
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

}  // namespace mxviz

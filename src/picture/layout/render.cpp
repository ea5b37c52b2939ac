#include "picture/layout/render.h"

#include <algorithm>

#include "picture/layout/formats.h"
#include "picture/layout/graphviz.h"

namespace mxviz {
namespace {

Picture picture_of(const layout::Page& page, PictureFormat format) {
  switch (format) {
    case PictureFormat::png:
      return layout::png_of(page);
    case PictureFormat::pdf:
      return layout::pdf_of(page);
    case PictureFormat::dot:
      return {layout::dot_of(page)};
    default:
      return {layout::svg_of(page)};
  }
}

}  // namespace

Picture render(const Scene& scene, const Style& style, PictureFormat format) {
  Picture picture = picture_of(layout::Page(scene, style), format);
  append(picture.findings, layout::take_graphviz_warnings());
  return picture;
}

}  // namespace mxviz

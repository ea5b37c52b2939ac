#include "layout/render.h"

#include <algorithm>

#include "diag/letter_case.h"
#include "layout/formats.h"
#include "layout/graphviz.h"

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

std::optional<PictureFormat> picture_format(std::string_view name) {
  const std::string lower = lower_case(name);
  if (lower == "svg") return PictureFormat::svg;
  if (lower == "png") return PictureFormat::png;
  if (lower == "pdf") return PictureFormat::pdf;
  if (lower == "dot" || lower == "gv") return PictureFormat::dot;
  return std::nullopt;
}

Picture render(const Scene& scene, const Style& style, PictureFormat format) {
  Picture picture = picture_of(layout::Page(scene, style), format);
  append(picture.findings, layout::take_graphviz_warnings());
  return picture;
}

}  // namespace mxviz

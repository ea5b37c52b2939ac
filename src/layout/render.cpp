#include "layout/render.h"

#include <algorithm>
#include <cctype>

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
  std::string lower(name);
  std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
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

#include "layout/render.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "diag/nearest.h"
#include "diag/phrases.h"
#include "layout/formats.h"
#include "layout/graphviz.h"

namespace mxviz {
namespace {

// Graphviz's node attributes that decide how a node looks or what it links to.
const std::vector<std::string>& appearance_attributes() {
  static const std::vector<std::string> keys = {
      "URL",         "class",     "color",        "colorscheme", "comment",     "distortion",
      "fillcolor",   "fixedsize", "fontcolor",    "fontname",    "fontsize",    "gradientangle",
      "height",      "href",      "id",           "image",       "imagepos",    "imagescale",
      "label",       "labelloc",  "margin",       "nojustify",   "orientation", "penwidth",
      "peripheries", "regular",   "samplepoints", "shape",       "shapefile",   "sides",
      "skew",        "style",     "target",       "tooltip",     "width",       "xlabel"};
  return keys;
}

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

NodeAttribute parse_node_attribute(std::string_view text) {
  const size_t equals = text.find('=');
  const std::string key(text.substr(0, equals));
  Finding finding{.code = "node-attribute", .help = "write KEY=VALUE, as in --node-attr shape=oval"};
  if (equals == std::string_view::npos || key.empty()) {
    finding.message = fmt::format("'{}' is not an attribute with a value", text);
  } else if (std::ranges::count(appearance_attributes(), key) == 0) {
    finding.message = fmt::format("'{}' is not one of Graphviz's attributes for the look of a node", key);
    const auto nearest = nearest_name(key, appearance_attributes());
    finding.help = nearest ? did_you_mean(fmt::format("--node-attr {}{}", *nearest, text.substr(equals)))
                           : "common ones are shape, style, fillcolor, fontname, fontsize, fixedsize, width and height";
  } else {
    return {key, std::string(text.substr(equals + 1))};
  }
  throw Failure(Failure::Kind::unusable, std::move(finding));
}

}  // namespace mxviz

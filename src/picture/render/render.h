// A scene as the bytes of a file.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/diag/finding.h"
#include "picture/scene/scene.h"
#include "picture/scene/style.h"

namespace mxviz {

namespace render {
class Canvas;
}  // namespace render

enum class PictureFormat : uint8_t { svg, png, pdf, dot };

struct Picture {
  std::string bytes;
  Findings findings;  // notes and warnings: a PDF of many pages, a PNG that had to shrink, Graphviz's own
};

// Throws Failure when the picture is too large for a PNG or a PDF, or Graphviz refuses a node attribute.
Picture render_picture(const Scene& scene, const Style& style, PictureFormat format);

// A picture that its maker has laid out: it paints itself between the origin and `size`.
struct Painting {
  Size size;
  std::function<void(render::Canvas&)> paint;
};

// On one sheet of that size. `format` is not DOT, which has no strokes.
Picture render_painting(const Painting& painting, const Style& style, PictureFormat format);

// From "KEY=VALUE". Throws Failure for a key or a value that Graphviz cannot be given.
NodeAttribute parse_node_attribute(std::string_view text);

}  // namespace mxviz

// What the cairo plug-in offers. It is a shared library of its own, loaded only for a PNG or a PDF, because loading
// cairo and pango would slow the start of every other command. Of mxviz it can call only canvas.cpp and inline code.
#pragma once

#include <span>
#include <string>

#include "picture/render/sheet.h"

namespace mxviz::render {

// Each gives the bytes of a file, or throws std::runtime_error. The library exports one, as `mxviz_cairo_plugin`.
struct CairoPlugin {
  std::string (*png)(const Sheet& sheet, const Style& style, double scale);
  std::string (*pdf)(std::span<const Sheet> sheets, const Style& style);
};

}  // namespace mxviz::render

// Sheets as the bytes of a PNG or a PDF. The first call loads the plug-in that draws them.
#pragma once

#include <span>
#include <string>

#include "picture/render/sheet.h"

namespace mxviz::render {

inline constexpr double kSharpScale = 2;  // pixels to a point

// Both throw Failure when the plug-in is missing or cannot draw. `scale` is in pixels to a point.
std::string png_file(const Sheet& sheet, const Style& style, double scale);
std::string pdf_file(std::span<const Sheet> sheets, const Style& style);

}  // namespace mxviz::render

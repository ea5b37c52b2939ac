// A PNG is one sheet, as sharp as its limits allow.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/diag/mention.h"
#include "picture/render/cairo_files.h"
#include "picture/render/formats.h"
#include "picture/render/sheets.h"

namespace mxviz::render {
namespace {

// Pixels to a point.
constexpr double kLegibleScale = 1;
constexpr double kSmallestScale = 0.6;

constexpr double kLongestSide = 32'000;  // cairo's limit is 32,767
constexpr double kMostPixels = 64e6;

double scale_for(const Rect& bounds) {
  const double by_side = kLongestSide / std::max(bounds.width, bounds.height);
  const double by_area = std::sqrt(kMostPixels / (bounds.width * bounds.height));
  return std::min({kSharpScale, by_side, by_area});
}

Finding too_large_for_png(Severity severity, const std::string& message) {
  return {.severity = severity,
          .code = "picture-size",
          .message = message,
          .help = fmt::format("write SVG or PDF, or draw less: fold the model, or use {} or {}",
                              mention(option::around), mention(option::heads))};
}

}  // namespace

Picture png_of(const Page& page) {
  const Rect& bounds = page.bounds;
  const double scale = scale_for(bounds);
  const std::string size = fmt::format("{:.0f} by {:.0f} points", bounds.width, bounds.height);
  if (scale < kSmallestScale) {
    const std::string message = fmt::format("the picture is {}: in a PNG its text could not be read", size);
    throw Failure(Failure::Kind::unusable, too_large_for_png(Severity::error, message));
  }

  const Cuts borders{.xs = {bounds.x, bounds.right()}, .ys = {bounds.y, bounds.bottom()}};
  const std::vector<Sheet> sheets = cut_into_sheets(page, borders);
  Picture picture{png_file(sheets.front(), page.style, scale)};
  if (scale < kLegibleScale) {
    const std::string message =
        fmt::format("the picture is {}, and was shrunk to {:.0f}% to fit in a PNG", size, 100 * scale);
    picture.findings.push_back(too_large_for_png(Severity::warning, message));
  }
  return picture;
}

}  // namespace mxviz::render

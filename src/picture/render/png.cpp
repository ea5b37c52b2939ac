#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/diag/mention.h"
#include "picture/render/formats.h"
#include "picture/render/sheets.h"

namespace mxviz::render {
namespace {

// Pixels to a point.
constexpr double kSharpScale = 2;
constexpr double kLegibleScale = 1;
constexpr double kSmallestScale = 0.6;

constexpr double kLongestSide = 32'000;  // cairo's limit is 32,767
constexpr double kMostPixels = 64e6;

}  // namespace

Picture png_of(const Page& page) {
  const Rect& bounds = page.bounds;
  const double scale = std::min({kSharpScale, kLongestSide / std::max(bounds.width, bounds.height),
                                 std::sqrt(kMostPixels / (bounds.width * bounds.height))});
  Finding too_large{.code = "picture-size",
                    .help = fmt::format("write SVG or PDF, or draw less: fold the model, or use {} or {}",
                                        mention(option::around), mention(option::heads))};
  const std::string size = fmt::format("{:.0f} by {:.0f} points", bounds.width, bounds.height);
  if (scale < kSmallestScale) {
    too_large.message = fmt::format("the picture is {}: in a PNG its text could not be read", size);
    throw Failure(Failure::Kind::unusable, std::move(too_large));
  }

  const layout::GraphvizGraph graph = Sheets(page, {bounds.x, bounds.right()}, {bounds.y, bounds.bottom()}).graph(0);
  layout::set_graph_attribute(graph.get(), "dpi", fmt::format("{:.0f}", std::floor(layout::kPointsPerInch * scale)));
  Picture picture{layout::GraphvizLayout(graph.get(), layout::GraphvizLayout::Engine::placed).render("png:cairo")};
  if (scale < kLegibleScale) {
    too_large.severity = Severity::warning;
    too_large.message = fmt::format("the picture is {}, and was shrunk to {:.0f}% to fit in a PNG", size, 100 * scale);
    picture.findings.push_back(std::move(too_large));
  }
  return picture;
}

}  // namespace mxviz::render

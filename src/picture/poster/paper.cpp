#include "picture/poster/paper.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>
#include <optional>

#include "base/diag/letter_case.h"
#include "base/diag/mention.h"
#include "base/diag/usage.h"

namespace mxviz::poster {
namespace {

// In points. The longest still gives a PNG of two pixels to a point.
constexpr int kShortestPaperSide = 100;
constexpr int kLongestPaperSide = 4000;

std::optional<double> side_from(std::string_view text) {
  const char* const end = std::to_address(text.end());
  double side = 0;
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, side, std::chars_format::fixed);
  const bool is_usable = error == std::errc() && stop == end && side >= kShortestPaperSide && side <= kLongestPaperSide;
  return is_usable ? std::optional(side) : std::nullopt;
}

std::optional<Size> size_called(std::string_view word) {
  if (word == "slide") return Size{960, 540};
  if (word == "a4") return Size{595, 842};
  if (word == "letter") return Size{612, 792};

  const size_t cross = word.find('x');
  if (cross == std::string_view::npos) return std::nullopt;
  const std::optional<double> width = side_from(word.substr(0, cross));
  const std::optional<double> height = side_from(word.substr(cross + 1));
  if (!width || !height) return std::nullopt;
  return Size{*width, *height};
}

}  // namespace

double Paper::least_font() const {
  const bool is_like_slide = size.width >= 720 && size.width > size.height;
  return is_like_slide ? 8 : 6.5;
}

double Paper::margin() const { return std::max(12.0, std::round(0.045 * std::min(size.width, size.height))); }

Paper parse_paper(std::string_view text) {
  const std::optional<Size> size = size_called(lower_case(text));
  if (!size) {
    refuse_usage(
        fmt::format("{} cannot be '{}'", mention(option::page), text),
        fmt::format("choose slide, a4 or letter, or give a width and a height of {} to {} points, as in 800x600",
                    kShortestPaperSide, kLongestPaperSide));
  }
  return {.name = std::string(text), .size = *size};
}

}  // namespace mxviz::poster

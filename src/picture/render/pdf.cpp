#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "picture/render/formats.h"
#include "picture/render/pdf_document.h"
#include "picture/render/sheets.h"

namespace mxviz::render {
namespace {

// In points. A figure stays whole up to a length at which it can still be read when layout::fitted to a poster.
constexpr double kLongestWholePage = 4000;
constexpr double kShortestPage = 1100;
constexpr double kWidestPage = 14'400;  // the most that PDF readers need support

// Cuts the stretch from `begin` to `end` into lengths of at most `most`, between the obstacles where that costs under
// half a page.
std::vector<double> cuts_between(double begin, double end, double most,
                                 std::vector<std::pair<double, double>> obstacles) {
  std::ranges::sort(obstacles);
  std::vector<double> gaps;
  double reached = begin;
  for (const auto& [from, to] : obstacles) {
    if (from - reached >= 2) gaps.push_back(std::round((reached + from) / 2));
    reached = std::max(reached, to);
  }
  std::vector<double> cuts{begin};
  while (end - cuts.back() > most) {
    // Equal shares of what is left keep the last page from being a sliver.
    const double left = end - cuts.back();
    const double share = std::floor(std::min(most, 1.1 * left / std::ceil(left / most)));
    const auto beyond = std::ranges::upper_bound(gaps, cuts.back() + share);
    const bool has_gap = beyond != gaps.begin() && *std::prev(beyond) > cuts.back() + share / 2;
    cuts.push_back(has_gap ? *std::prev(beyond) : cuts.back() + share);
  }
  cuts.push_back(end);
  return cuts;
}

std::vector<double> page_cuts(const Page& page, double Rect::* start, double Rect::* extent, double most) {
  std::vector<std::pair<double, double>> obstacles;
  const auto avoid = [&](const auto& placed) {
    obstacles.emplace_back(placed.rect.*start, placed.rect.*start + placed.rect.*extent);
  };
  std::ranges::for_each(page.geometry.boxes, avoid);
  std::ranges::for_each(page.geometry.labels, avoid);
  std::ranges::for_each(page.geometry.stubs, avoid);
  for (const PlacedGroup& group : page.geometry.groups) avoid(group.caption);
  return cuts_between(page.bounds.*start, page.bounds.*start + page.bounds.*extent, most, std::move(obstacles));
}

Sheets pdf_sheets(const Page& page) {
  const bool flows_right = page.scene.direction == Direction::right;
  const double along = flows_right ? page.bounds.width : page.bounds.height;
  const double across = flows_right ? page.bounds.height : page.bounds.width;
  const double length =
      along <= kLongestWholePage ? along : std::clamp(std::numbers::sqrt2 * across, kShortestPage, kLongestWholePage);
  return {page, page_cuts(page, &Rect::x, &Rect::width, flows_right ? length : kWidestPage),
          page_cuts(page, &Rect::y, &Rect::height, flows_right ? kWidestPage : length)};
}

}  // namespace

Picture pdf_of(const Page& page) {
  const Sheets sheets = pdf_sheets(page);
  PdfDocument document;
  size_t pages = 0;
  for (size_t sheet = 0; sheet < sheets.size(); ++sheet) {
    if (sheets.size() > 1 && sheets.is_blank(sheet)) continue;
    const layout::GraphvizGraph graph = sheets.graph(sheet);
    const layout::GraphvizLayout layout(graph.get(), layout::GraphvizLayout::Engine::placed);
    const Rect window = sheets.window(sheet);
    document.add_page({window.width, window.height}, [&](void* cairo) { layout.draw_pdf(cairo); });
    ++pages;
  }
  Picture picture{document.finish()};
  if (pages > 1) {
    picture.findings.push_back({.severity = Severity::note,
                                .code = "picture-size",
                                .message = fmt::format("the picture is split into {} pages", pages),
                                .help = "SVG keeps it in one piece"});
  }
  return picture;
}

}  // namespace mxviz::render

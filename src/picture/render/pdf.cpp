// A PDF is one sheet while the picture is short, and else is cut between its rows.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "picture/render/cairo_files.h"
#include "picture/render/formats.h"
#include "picture/render/sheets.h"

namespace mxviz::render {
namespace {

// In points. A figure stays whole up to a length at which it can still be read when fitted to a poster.
constexpr double kLongestWholeSheet = 4000;
constexpr double kShortestSheet = 1100;
constexpr double kWidestSheet = 14'400;  // the most that PDF readers need support
constexpr double kNarrowestGap = 2;

// A part of one axis.
struct Interval {
  double begin = 0;
  double end = 0;
};

// The middles of the gaps that the obstacles leave after `begin`, in order.
std::vector<double> gaps_between(double begin, std::vector<Interval> obstacles) {
  std::ranges::sort(obstacles, {}, &Interval::begin);
  std::vector<double> gaps;
  double reached = begin;
  for (const Interval& obstacle : obstacles) {
    if (obstacle.begin - reached >= kNarrowestGap) gaps.push_back(std::round((reached + obstacle.begin) / 2));
    reached = std::max(reached, obstacle.end);
  }
  return gaps;
}

// Cuts `whole` into lengths of at most `longest`. A cut moves back to a gap where that costs under half a sheet.
std::vector<double> cuts_along(Interval whole, double longest, std::vector<Interval> obstacles) {
  const std::vector<double> gaps = gaps_between(whole.begin, std::move(obstacles));
  std::vector<double> cuts{whole.begin};
  while (whole.end - cuts.back() > longest) {
    const double start = cuts.back();
    const double remaining = whole.end - start;
    const double sheets_to_go = std::ceil(remaining / longest);
    // Nearly equal shares keep the last sheet from being a thin strip.
    const double share = std::floor(std::min(longest, 1.1 * remaining / sheets_to_go));

    const auto next_gap = std::ranges::upper_bound(gaps, start + share);
    const double last_gap = next_gap == gaps.begin() ? start : *std::prev(next_gap);
    const bool is_gap_near = last_gap > start + share / 2;
    cuts.push_back(is_gap_near ? last_gap : start + share);
  }
  cuts.push_back(whole.end);
  return cuts;
}

// Everything with text in it, which a cut should avoid.
std::vector<Rect> obstacles_in(const Geometry& geometry) {
  std::vector<Rect> rects;
  rects.reserve(geometry.boxes.size() + geometry.labels.size() + geometry.stubs.size() + geometry.groups.size());
  for (const PlacedBox& box : geometry.boxes) rects.push_back(box.rect);
  for (const PlacedLabel& label : geometry.labels) rects.push_back(label.rect);
  for (const PlacedStub& stub : geometry.stubs) rects.push_back(stub.rect);
  for (const PlacedGroup& group : geometry.groups) rects.push_back(group.caption.rect);
  return rects;
}

// A long picture gets sheets in the proportions of A4 paper.
double sheet_length(double along, double across) {
  if (along <= kLongestWholeSheet) return along;
  return std::clamp(std::numbers::sqrt2 * across, kShortestSheet, kLongestWholeSheet);
}

Size largest_sheet(const Page& page) {
  const Rect& bounds = page.bounds;
  if (page.scene.direction == Direction::right) return {sheet_length(bounds.width, bounds.height), kWidestSheet};
  return {kWidestSheet, sheet_length(bounds.height, bounds.width)};
}

Cuts pdf_cuts(const Page& page) {
  std::vector<Interval> x_obstacles;
  std::vector<Interval> y_obstacles;
  for (const Rect& rect : obstacles_in(page.geometry)) {
    x_obstacles.push_back({rect.x, rect.right()});
    y_obstacles.push_back({rect.y, rect.bottom()});
  }

  const Rect& bounds = page.bounds;
  const Size largest = largest_sheet(page);
  return {.xs = cuts_along({bounds.x, bounds.right()}, largest.width, std::move(x_obstacles)),
          .ys = cuts_along({bounds.y, bounds.bottom()}, largest.height, std::move(y_obstacles))};
}

}  // namespace

Picture pdf_of(const Page& page) {
  std::vector<Sheet> sheets = cut_into_sheets(page, pdf_cuts(page));
  if (sheets.size() > 1) std::erase_if(sheets, [](const Sheet& sheet) { return sheet.is_blank(); });

  Picture picture{pdf_file(sheets, page.style)};
  if (sheets.size() > 1) {
    picture.findings.push_back({.severity = Severity::note,
                                .code = "picture-size",
                                .message = fmt::format("the picture is split into {} pages", sheets.size()),
                                .help = "SVG keeps it in one piece"});
  }
  return picture;
}

}  // namespace mxviz::render

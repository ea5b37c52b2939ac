#include "picture/layout/measure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "picture/layout/text.h"

namespace mxviz::layout {
namespace {

using Role = TextLine::Role;

// Widths in ems of the title's font.
constexpr double kNarrowestBox = 7;
constexpr double kWidestName = 15;
constexpr double kWidestLine = 24;
constexpr double kWidestLabel = 100;  // a shape is of no use unless whole
constexpr double kSideMargin = 0.8;
constexpr size_t kMostNotes = 12;
constexpr size_t kMostMessageLines = 6;

void add_line(TextLines& lines, Role role, std::string_view text, double width, const Style& style) {
  if (!text.empty()) lines.push_back({role, fitted(text, font_of(role, style), width)});
}

void add_title(TextLines& lines, std::string_view title, uint32_t count, double width, const Style& style) {
  const Font font = font_of(Role::title, style);
  const std::string times = count > 1 ? fmt::format(" ×{}", count) : "";
  lines.push_back({Role::title, fitted(title, font, width - font.width_of(times)) + times});
}

void add_notes(TextLines& lines, const std::vector<std::string>& notes, double width, const Style& style) {
  const bool all_fit = notes.size() <= kMostNotes;
  const size_t shown = all_fit ? notes.size() : kMostNotes - 1;
  for (size_t index = 0; index < shown; ++index) add_line(lines, Role::note, notes[index], width, style);
  if (!all_fit) add_line(lines, Role::note, fmt::format("and {} more", notes.size() - shown), width, style);
}

// A message is wrapped to the lines above it, so that it seldom widens its box.
void add_message(TextLines& lines, std::string_view message, double widest, const Style& style) {
  if (message.empty()) return;
  const double wanted = std::max(kWidestName * style.font_size, size_of(lines, style).width);
  const Font font = font_of(Role::message, style);
  for (std::string& line : wrapped(message, font, std::min(widest, wanted), kMostMessageLines)) {
    lines.push_back({Role::message, std::move(line)});
  }
}

TextLines lines_of(const Box& box, const Style& style) {
  const double em = style.font_size;
  const double widest = box.size ? box.size->width - 2 * kSideMargin * em : kWidestLine * em;

  TextLines lines;
  add_title(lines, box.title, box.count, widest, style);
  add_line(lines, Role::name, box.name, std::min(widest, kWidestName * em), style);
  add_line(lines, Role::detail, box.detail, widest, style);
  add_notes(lines, box.notes, widest, style);
  add_message(lines, box.message, widest, style);
  return lines;
}

Size natural_size(const Box& box, const TextLines& lines, const Style& style) {
  const double em = style.font_size;
  const bool is_round = box.kind == Box::Kind::input || box.kind == Box::Kind::output;
  const double side_margin = (is_round ? 1.5 : 1) * kSideMargin * em;

  Size size = size_of(lines, style);
  size.width = std::max(size.width + 2 * side_margin, kNarrowestBox * em);
  size.height += 2 * kTextPadding;
  if (box.has_header() && lines.size() > 1) size.height += 2 * kTextPadding;
  if (box.count > 1) size.height += kStackDepth;

  // Layout remembers each band of rows that it has solved. With few distinct widths, more bands are alike.
  return {std::ceil(size.width / 8) * 8, std::ceil(size.height)};
}

// The width that all but the widest fifth fit in. In a small picture, it also takes in those that are a little wider.
double common_width(std::vector<double> widths) {
  constexpr size_t kSmallPicture = 100;
  std::ranges::sort(widths);
  const double usual = widths[widths.size() * 4 / 5];
  const double limit = widths.size() <= kSmallPicture ? usual * 1.15 : usual;
  return *std::prev(std::ranges::upper_bound(widths, limit));
}

// A column of equal boxes is calmer to read.
void even_out_widths(const Scene& scene, std::vector<PlacedBox>& boxes) {
  if (scene.direction == Direction::right) return;
  std::vector<BoxId> adjustable;
  std::vector<double> widths;
  for (BoxId id = 0; id < boxes.size(); ++id) {
    if (!scene.boxes[id].has_header() || scene.boxes[id].size) continue;
    adjustable.push_back(id);
    widths.push_back(boxes[id].rect.width);
  }
  if (adjustable.empty()) return;

  const double common = common_width(std::move(widths));
  for (const BoxId id : adjustable) boxes[id].rect.width = std::max(boxes[id].rect.width, common);
}

void raise_to_larger(double& one, double& other) {
  one = std::max(one, other);
  other = one;
}

// The two boxes of a pair get one width, and one height where that leaves no empty line.
void even_out_pairs(const Scene& scene, const Style& style, std::vector<PlacedBox>& boxes) {
  std::unordered_map<uint32_t, BoxId> first_of_pair;
  for (BoxId id = 0; id < boxes.size(); ++id) {
    const Box& box = scene.boxes[id];
    const bool is_adjustable = box.seat.pair && box.group == kNoGroup && !box.size;
    if (!is_adjustable) continue;

    const BoxId first_id = first_of_pair.try_emplace(*box.seat.pair, id).first->second;
    Rect& first = boxes[first_id].rect;
    Rect& rect = boxes[id].rect;
    raise_to_larger(first.width, rect.width);
    const bool has_similar_height = std::abs(first.height - rect.height) < style.font_size / 2;
    if (has_similar_height) raise_to_larger(first.height, rect.height);
  }
}

PlacedText padded(TextLines lines, Size padding, const Style& style) {
  const Size size = size_of(lines, style);
  const double width = std::ceil(size.width + 2 * padding.width);
  const double height = std::ceil(size.height + 2 * padding.height);
  return {.rect = {0, 0, width, height}, .lines = std::move(lines)};
}

}  // namespace

double header_height(const Style& style) {
  return std::ceil(font_of(Role::title, style).line_height() + 2 * kTextPadding);
}

std::vector<PlacedBox> measure_boxes(const Scene& scene, const Style& style) {
  std::vector<PlacedBox> boxes(scene.boxes.size());
  for (size_t id = 0; id < boxes.size(); ++id) {
    const Box& box = scene.boxes[id];
    boxes[id].lines = lines_of(box, style);
    const Size size = box.size ? *box.size : natural_size(box, boxes[id].lines, style);
    boxes[id].rect = {0, 0, size.width, size.height};
  }

  even_out_widths(scene, boxes);
  even_out_pairs(scene, style, boxes);
  return boxes;
}

PlacedText measure_caption(const Group& group, const Style& style) {
  const double widest = kWidestLine * style.font_size;
  const bool has_title = !group.title.empty() || group.count > 1;

  TextLines lines;
  if (has_title) add_title(lines, group.title, group.count, widest, style);
  add_line(lines, Role::note, group.detail, widest, style);
  return padded(std::move(lines), {}, style);
}

PlacedText measure_label(const Edge& edge, const Style& style) {
  TextLines lines;
  add_line(lines, Role::label, edge.port, kWidestName * style.font_size, style);
  add_line(lines, Role::label, edge.label, kWidestLabel * style.font_size, style);
  return padded(std::move(lines), {}, style);
}

PlacedText measure_stub(const std::vector<std::string>& lines, const Style& style) {
  TextLines shown;
  for (const std::string& line : lines) add_line(shown, Role::note, line, kWidestName * style.font_size, style);
  PlacedText stub = padded(std::move(shown), {2 * kTextPadding, 2}, style);
  stub.rect.width = std::ceil(stub.rect.width / 16) * 16;
  return stub;
}

}  // namespace mxviz::layout

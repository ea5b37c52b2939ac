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

TextLines lines_of(const Box& box, const Style& style) {
  const double em = style.font_size;
  const double widest = box.size ? box.size->width - 2 * kSideMargin * em : kWidestLine * em;
  TextLines lines;
  add_title(lines, box.title, box.count, widest, style);
  add_line(lines, Role::name, box.name, std::min(widest, kWidestName * em), style);
  add_line(lines, Role::detail, box.detail, widest, style);
  const size_t notes = box.notes.size() > kMostNotes ? kMostNotes - 1 : box.notes.size();
  for (size_t index = 0; index < notes; ++index) add_line(lines, Role::note, box.notes[index], widest, style);
  if (notes < box.notes.size()) {
    add_line(lines, Role::note, fmt::format("and {} more", box.notes.size() - notes), widest, style);
  }
  if (box.message.empty()) return lines;
  const double message_width = std::min(widest, std::max(kWidestName * em, size_of(lines, style).width));
  for (std::string& line : wrapped(box.message, font_of(Role::message, style), message_width, kMostMessageLines)) {
    lines.push_back({Role::message, std::move(line)});
  }
  return lines;
}

Size natural_size(const Box& box, const TextLines& lines, const Style& style) {
  Size size = size_of(lines, style);
  const double em = style.font_size;
  const bool rounded = box.kind == Box::Kind::input || box.kind == Box::Kind::output;
  size.width = std::max(size.width + 2 * (rounded ? 1.5 : 1) * kSideMargin * em, kNarrowestBox * em);
  size.height += 2 * kTextPadding;
  if (box.has_header() && lines.size() > 1) size.height += 2 * kTextPadding;
  if (box.count > 1) size.height += kStackDepth;
  // Few distinct sizes make for few distinct bands.
  return {std::ceil(size.width / 8) * 8, std::ceil(size.height)};
}

// A column of equal boxes is calmer to read, so all but the widest fifth get one width. In a small picture, so do those
// that are only a little wider.
void even_out_widths(const Scene& scene, std::vector<PlacedBox>& boxes) {
  constexpr size_t kSmallPicture = 100;
  std::vector<double*> widths;
  for (size_t id = 0; id < boxes.size(); ++id) {
    if (scene.boxes[id].has_header() && !scene.boxes[id].size) widths.push_back(&boxes[id].rect.width);
  }
  if (widths.empty() || scene.direction == Direction::right) return;
  const auto usual = widths.begin() + static_cast<ptrdiff_t>(widths.size() * 4 / 5);
  std::ranges::nth_element(widths, usual, {}, [](const double* width) { return *width; });
  const double reach = **usual * (widths.size() <= kSmallPicture ? 1.15 : 1);
  double common = 0;
  for (const double* width : widths) common = std::max(common, *width <= reach ? *width : 0);
  for (double* width : widths) *width = std::max(*width, common);
}

// The two boxes of a pair get one width, and one height where that leaves no empty line.
void even_out_pairs(const Scene& scene, const Style& style, std::vector<PlacedBox>& boxes) {
  std::unordered_map<uint32_t, Rect*> firsts;
  for (size_t id = 0; id < boxes.size(); ++id) {
    const Box& box = scene.boxes[id];
    if (!box.seat.pair || box.group != kNoGroup || box.size) continue;
    Rect& rect = boxes[id].rect;
    Rect& first = *firsts.try_emplace(*box.seat.pair, &rect).first->second;
    first.width = rect.width = std::max(first.width, rect.width);
    if (std::abs(first.height - rect.height) < style.font_size / 2)
      first.height = rect.height = std::max(first.height, rect.height);
  }
}

PlacedText padded(TextLines lines, Size padding, const Style& style) {
  const Size size = size_of(lines, style);
  return {{0, 0, std::ceil(size.width + 2 * padding.width), std::ceil(size.height + 2 * padding.height)},
          std::move(lines)};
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
  TextLines lines;
  if (!group.title.empty() || group.count > 1)
    add_title(lines, group.title, group.count, kWidestLine * style.font_size, style);
  add_line(lines, Role::note, group.detail, kWidestLine * style.font_size, style);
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

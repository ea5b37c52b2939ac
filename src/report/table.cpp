#include "report/table.h"

#include <algorithm>
#include <numeric>

namespace mxviz::report {
namespace {

using Cells = std::vector<std::string>;

constexpr size_t kColumnGap = 2;
constexpr size_t kNarrowestElastic = 12;
constexpr size_t kWidestPadding = 100;  // one huge name does not widen every row

Cells titles_of(const std::vector<Column>& columns) {
  Cells titles;
  for (const Column& column : columns) titles.push_back(column.title);
  return titles;
}

std::vector<size_t> natural_widths(const Table& table) {
  std::vector<size_t> widths;
  widths.reserve(table.columns.size());
  for (const Column& column : table.columns) widths.push_back(display_width(column.title));
  for (const Cells& row : table.rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], std::min(display_width(printable(row[i])), kWidestPadding));
    }
  }
  return widths;
}

// Takes from the widest elastic column, one place at a time.
void narrow_to(size_t room, const std::vector<Column>& columns, std::vector<size_t>& widths) {
  size_t total = std::accumulate(widths.begin(), widths.end(), kColumnGap * (widths.size() - 1));
  for (; total > room; --total) {
    size_t* widest = nullptr;
    for (size_t i = 0; i < widths.size(); ++i) {
      const size_t to_beat = widest != nullptr ? *widest : kNarrowestElastic;
      if (columns[i].kind == Column::Kind::elastic && widths[i] > to_beat) widest = &widths[i];
    }
    if (widest == nullptr) return;
    --*widest;
  }
}

std::string aligned_line(const Cells& cells, const std::vector<Column>& columns, const std::vector<size_t>& widths,
                         bool may_shorten) {
  std::string line;
  for (size_t i = 0; i < cells.size(); ++i) {
    std::string cell = printable(cells[i]);
    if (may_shorten && columns[i].kind == Column::Kind::elastic) cell = shortened(cell, widths[i]);
    const std::string padding(widths[i] - std::min(widths[i], display_width(cell)), ' ');
    line += columns[i].kind == Column::Kind::number ? padding + cell : cell + padding;
    line.append(kColumnGap, ' ');
  }
  return line.erase(line.find_last_not_of(' ') + 1);
}

std::string csv_cell(std::string_view raw, Column::Kind kind) {
  std::string cell = printable(raw);
  const size_t first = cell.find_first_not_of(' ');
  const bool is_number = kind == Column::Kind::number && cell.find_first_not_of("0123456789+-.e") == std::string::npos;
  if (!is_number && first != std::string::npos && std::string_view("=+-@").find(cell[first]) != std::string::npos) {
    cell.insert(0, "'");
  }
  if (cell.find_first_of("\",;") == std::string::npos) return cell;  // some locales split at semicolons
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string markdown_line(const Cells& cells) {
  std::string line = "|";
  for (const std::string& cell : cells) {
    line += ' ';
    for (const char c : cell) line += c == '|' ? std::string("\\|") : std::string(1, c);
    line += " |";
  }
  return line + '\n';
}

}  // namespace

std::string Table::text(const Terminal& terminal) const {
  std::vector<size_t> widths = natural_widths(*this);
  const bool is_bounded = terminal.width != 0;
  if (is_bounded) narrow_to(terminal.width, columns, widths);
  std::string text = terminal.paint(aligned_line(titles_of(columns), columns, widths, is_bounded), Ink::bold) + '\n';
  for (const Cells& row : rows) text += aligned_line(row, columns, widths, is_bounded) + '\n';
  return text;
}

std::string Table::csv() const {
  std::string text;
  const auto add_line = [&](const Cells& cells) {
    for (size_t i = 0; i < cells.size(); ++i) text += (i == 0 ? "" : ",") + csv_cell(cells[i], columns[i].kind);
    text += "\r\n";
  };
  add_line(titles_of(columns));
  std::ranges::for_each(rows, add_line);
  return text;
}

std::string Table::markdown() const {
  std::string text = markdown_line(titles_of(columns)) + markdown_line(Cells(columns.size(), "---"));
  for (const Cells& row : rows) text += markdown_line(row);
  return text;
}

}  // namespace mxviz::report

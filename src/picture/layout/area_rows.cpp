#include "picture/layout/area_rows.h"

#include <algorithm>
#include <numeric>

#include "picture/layout/pairing.h"
#include "picture/layout/rows.h"
#include "picture/layout/stubs.h"

namespace mxviz::layout {
namespace {

// Before the boxes and after them there is one row for the gates, and one that stubs may need.
constexpr uint32_t kMarginRows = 2;

void put_spots_in_rows(Area& area) {
  std::vector<Arc> arcs;
  arcs.reserve(area.wires.size());
  for (const Wire& wire : area.wires) arcs.push_back({area.pieces[wire.from].spot, area.pieces[wire.to].spot});
  area.rows = choose_rows(area.rows.size(), arcs);

  for (uint32_t& row : area.rows) row += kMarginRows;
  const uint32_t last_row = std::ranges::max(area.rows) + kMarginRows;
  for (const Piece& piece : area.pieces) {
    if (piece.kind == Piece::Kind::entry) area.rows[piece.spot] = 0;
    if (piece.kind == Piece::Kind::exit) area.rows[piece.spot] = last_row;
  }
}

bool has_second_panel(const Area& area) {
  return std::ranges::any_of(area.pieces, [](const Piece& piece) { return piece.panel != 0; });
}

// {2, 5, 2, 3} becomes {0, 2, 0, 1}.
void drop_empty_rows(std::vector<uint32_t>& rows) {
  std::vector<uint32_t> is_used(std::ranges::max(rows) + 1);
  for (const uint32_t row : rows) is_used[row] = 1;

  std::vector<uint32_t> used_before(is_used.size());
  std::exclusive_scan(is_used.begin(), is_used.end(), used_before.begin(), 0U);
  for (uint32_t& row : rows) row = used_before[row];
}

}  // namespace

void assign_rows(SplitScene& split) {
  for (Area& area : split.areas) {
    if (area.pieces.empty()) continue;
    put_spots_in_rows(area);
    cut_wires(area);
    if (has_second_panel(area)) pair_lone_pieces(area);
    drop_empty_rows(area.rows);
  }
  list_stub_edges(split);
}

}  // namespace mxviz::layout

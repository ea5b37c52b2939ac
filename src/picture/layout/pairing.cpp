#include "picture/layout/pairing.h"

#include <algorithm>
#include <compare>
#include <map>
#include <utility>

namespace mxviz::layout {
namespace {

// Pieces with equal surroundings can share a spot. Of several neighbouring spots, the lowest number counts.
struct Surroundings {
  uint32_t row = 0;
  uint32_t next_spot = kNone;
  uint32_t previous_spot = kNone;  // only where there is no next one

  auto operator<=>(const Surroundings&) const = default;
};

std::vector<Surroundings> surroundings_of_pieces(const Area& area) {
  std::vector<Surroundings> all(area.pieces.size());
  for (const Wire& wire : area.wires) {
    uint32_t& next = all[wire.from].next_spot;
    uint32_t& previous = all[wire.to].previous_spot;
    next = std::min(next, area.pieces[wire.to].spot);
    previous = std::min(previous, area.pieces[wire.from].spot);
  }
  for (size_t piece = 0; piece < all.size(); ++piece) {
    all[piece].row = area.rows[area.pieces[piece].spot];
    if (all[piece].next_spot != kNone) all[piece].previous_spot = kNone;
  }
  return all;
}

std::vector<uint32_t> count_pieces_at_spots(const Area& area) {
  std::vector<uint32_t> counts(area.rows.size());
  for (const Piece& piece : area.pieces) ++counts[piece.spot];
  return counts;
}

void drop_empty_spots(Area& area) {
  const std::vector<uint32_t> counts = count_pieces_at_spots(area);
  std::vector<uint32_t> new_numbers(counts.size());
  std::vector<uint32_t> rows;
  for (size_t spot = 0; spot < counts.size(); ++spot) {
    if (counts[spot] == 0) continue;
    new_numbers[spot] = static_cast<uint32_t>(rows.size());
    rows.push_back(area.rows[spot]);
  }

  area.rows = std::move(rows);
  for (Piece& piece : area.pieces) piece.spot = new_numbers[piece.spot];
}

}  // namespace

void pair_lone_pieces(Area& area) {
  const std::vector<uint32_t> counts = count_pieces_at_spots(area);
  const std::vector<Surroundings> surroundings = surroundings_of_pieces(area);
  const auto is_alone = [&](const Piece& piece) { return counts[piece.spot] == 1; };

  std::multimap<Surroundings, uint32_t> free_spots;  // those that only the first panel uses
  for (size_t index = 0; index < area.pieces.size(); ++index) {
    const Piece& piece = area.pieces[index];
    if (piece.panel == 0 && is_alone(piece)) free_spots.emplace(surroundings[index], piece.spot);
  }

  for (size_t index = 0; index < area.pieces.size(); ++index) {
    Piece& piece = area.pieces[index];
    if (piece.panel == 0 || !is_alone(piece)) continue;

    // Unlike find, lower_bound gives the earliest of equal entries, so both panels keep their order.
    const auto match = free_spots.lower_bound(surroundings[index]);
    if (match == free_spots.end() || match->first != surroundings[index]) continue;
    piece.spot = match->second;
    free_spots.erase(match);
  }
  drop_empty_spots(area);
}

}  // namespace mxviz::layout

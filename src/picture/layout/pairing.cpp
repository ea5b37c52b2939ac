#include <algorithm>
#include <map>
#include <tuple>

#include "picture/layout/levels.h"

namespace mxviz::layout {

void pair_lone_spots(Level& level) {
  std::vector<uint32_t> occupants(level.rows.size());
  for (const Level::Piece& piece : level.pieces) ++occupants[piece.spot];
  std::vector<uint32_t> before(level.pieces.size(), kNone);
  std::vector<uint32_t> after(level.pieces.size(), kNone);
  for (const Level::Wire& wire : level.wires) {
    before[wire.to] = std::min(before[wire.to], level.pieces[wire.from].spot);
    after[wire.from] = std::min(after[wire.from], level.pieces[wire.to].spot);
  }
  const auto neighbourhood = [&](size_t piece) {
    return std::tuple(level.rows[level.pieces[piece].spot], after[piece],
                      after[piece] == kNone ? before[piece] : kNone);
  };

  std::multimap<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> vacancies;
  for (size_t piece = 0; piece < level.pieces.size(); ++piece) {
    const auto [kind, index, labelled, spot, panel] = level.pieces[piece];
    if (panel == 0 && occupants[spot] == 1) vacancies.emplace(neighbourhood(piece), spot);
  }
  for (size_t piece = 0; piece < level.pieces.size(); ++piece) {
    uint32_t& spot = level.pieces[piece].spot;
    if (level.pieces[piece].panel == 0 || occupants[spot] != 1) continue;
    const auto vacancy = vacancies.lower_bound(neighbourhood(piece));
    if (vacancy == vacancies.end() || vacancy->first != neighbourhood(piece)) continue;
    occupants[spot] = 0;
    spot = vacancy->second;
    vacancies.erase(vacancy);
  }

  std::vector<uint32_t> renumbered(level.rows.size());
  uint32_t count = 0;
  for (size_t spot = 0; spot < occupants.size(); ++spot) {
    if (occupants[spot] == 0) continue;
    renumbered[spot] = count;
    level.rows[count++] = level.rows[spot];
  }
  level.rows.resize(count);
  for (Level::Piece& piece : level.pieces) piece.spot = renumbered[piece.spot];
}

}  // namespace mxviz::layout

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "picture/layout/levels.h"
#include "picture/layout/ranks.h"

namespace mxviz::layout {
namespace {

constexpr uint32_t kLongestWire = 25;  // in rows
constexpr size_t kSmallLevel = 150;    // up to this many spots any wire can be followed: U-Net keeps its U
constexpr uint32_t kMostArrivals = 4;  // at one piece; more share one stub

// Ports get the first and the last row, with a row to spare for stubs.
void rank_spots(Level& level) {
  std::vector<Arc> arcs;
  arcs.reserve(level.wires.size());
  for (const Level::Wire& wire : level.wires)
    arcs.push_back({level.pieces[wire.from].spot, level.pieces[wire.to].spot});
  level.rows = assign_ranks(level.rows.size(), arcs);
  for (uint32_t& row : level.rows) row += 2;
  const uint32_t last = std::ranges::max(level.rows) + 2;
  for (const Level::Piece& piece : level.pieces) {
    if (piece.kind == Level::Piece::Kind::entry) level.rows[piece.spot] = 0;
    if (piece.kind == Level::Piece::Kind::exit) level.rows[piece.spot] = last;
  }
}

class WireCutter {
  using Kind = Level::Piece::Kind;

 public:
  explicit WireCutter(Level& level) : level_(level), arrival_counts_(level.pieces.size()) {}

  void run() {
    const uint32_t longest = level_.rows.size() <= kSmallLevel ? UINT32_MAX : kLongestWire;
    std::vector<uint32_t> too_long;
    for (uint32_t index = 0; index < level_.wires.size(); ++index) {
      const Level::Wire& wire = level_.wires[index];
      if (row_of(wire.to) > row_of(wire.from) && row_of(wire.to) - row_of(wire.from) <= longest) continue;
      too_long.push_back(index);
      ++arrival_counts_[wire.to];
    }
    for (const uint32_t index : too_long) cut(index);
  }

 private:
  uint32_t row_of(uint32_t piece) const { return level_.rows[level_.pieces[piece].spot]; }

  uint32_t add_stub(Kind kind, uint32_t beside, uint32_t row) {
    level_.pieces.push_back({kind, static_cast<uint32_t>(level_.stub_edges.size()), kNone,
                             static_cast<uint32_t>(level_.rows.size()), level_.pieces[beside].panel});
    level_.stub_edges.emplace_back();
    level_.rows.push_back(row);
    return static_cast<uint32_t>(level_.pieces.size() - 1);
  }

  void cut(uint32_t index) {
    Level::Wire wire = level_.wires[index];
    const bool shares_arrival = arrival_counts_[wire.to] > kMostArrivals;
    const auto [arrival, is_new_arrival] = arrivals_.try_emplace(
        shares_arrival ? std::tuple(wire.to, kNone, 0U) : std::tuple(wire.to, wire.from, wire.outlet));
    if (is_new_arrival) arrival->second = add_stub(Kind::arrival, wire.to, row_of(wire.to) - 1);
    const auto [departure, is_new_departure] = departures_.try_emplace(wire.from);
    if (is_new_departure) departure->second = add_stub(Kind::departure, wire.from, row_of(wire.from) + 1);

    const Level::Wire rest{.from = arrival->second, .to = wire.to, .to_port = wire.to_port};
    const auto [resumed, is_new_wire] = resumed_.try_emplace({rest.from, rest.to_port}, level_.wires.size());
    if (is_new_wire) level_.wires.push_back(rest);
    wire.to = departure->second;
    wire.to_port = kNone;
    wire.resumes = resumed->second;
    level_.wires[index] = wire;
  }

  Level& level_;
  std::vector<uint32_t> arrival_counts_;
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> arrivals_;
  std::map<uint32_t, uint32_t> departures_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> resumed_;
};

void drop_empty_rows(std::vector<uint32_t>& rows) {
  std::vector<uint32_t> renumbered(std::ranges::max(rows) + 1);
  for (const uint32_t row : rows) renumbered[row] = 1;
  uint32_t count = 0;
  for (uint32_t& row : renumbered) count += std::exchange(row, count);
  for (uint32_t& row : rows) row = renumbered[row];
}

}  // namespace

void assign_rows(Levels& levels) {
  for (Level& level : levels.levels) {
    if (level.pieces.empty()) continue;
    rank_spots(level);
    WireCutter(level).run();
    if (std::ranges::any_of(level.pieces, &Level::Piece::panel)) pair_lone_spots(level);
    drop_empty_rows(level.rows);
  }
  for (uint32_t edge = 0; edge + 1 < levels.first_step.size(); ++edge) {
    for (const WireRef step : levels.wires_of(edge)) {
      Level& level = levels.levels[step.level];
      const Level::Wire& wire = level.wires[step.wire];
      if (wire.resumes == kNone) continue;
      level.stub_edges[level.pieces[wire.to].index].push_back(edge);
      level.stub_edges[level.pieces[level.wires[wire.resumes].from].index].push_back(edge);
    }
  }
}

}  // namespace mxviz::layout

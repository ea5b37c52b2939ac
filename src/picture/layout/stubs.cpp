#include "picture/layout/stubs.h"

#include <map>
#include <tuple>
#include <utility>

namespace mxviz::layout {
namespace {

constexpr uint32_t kLongestWire = 25;  // in rows
constexpr size_t kSmallArea = 150;     // up to this many spots any wire can be followed: U-Net keeps its U
constexpr uint32_t kMostArrivals = 4;  // at one piece; more share one stub

class WireCutter {
 public:
  explicit WireCutter(Area& area) : area_(area), arrival_counts_(area.pieces.size()) {}

  void run() {
    std::vector<uint32_t> to_cut;
    for (uint32_t index = 0; index < area_.wires.size(); ++index) {
      const Wire& wire = area_.wires[index];
      if (can_be_followed(wire)) continue;
      to_cut.push_back(index);
      ++arrival_counts_[wire.to];
    }
    for (const uint32_t index : to_cut) cut(index);
  }

 private:
  using ArrivalKey = std::tuple<uint32_t, uint32_t, uint32_t>;  // a wire's `to`, `from` and `outlet`

  uint32_t row_of(uint32_t piece) const { return area_.rows[area_.pieces[piece].spot]; }

  bool can_be_followed(const Wire& wire) const {
    const uint32_t from_row = row_of(wire.from);
    const uint32_t to_row = row_of(wire.to);
    if (to_row <= from_row) return false;
    return area_.rows.size() <= kSmallArea || to_row - from_row <= kLongestWire;
  }

  uint32_t add_stub(Piece::Kind kind, uint32_t beside, uint32_t row) {
    const Piece stub{.kind = kind,
                     .index = static_cast<uint32_t>(area_.stub_edges.size()),
                     .spot = static_cast<uint32_t>(area_.rows.size()),
                     .panel = area_.pieces[beside].panel};
    area_.pieces.push_back(stub);
    area_.stub_edges.emplace_back();
    area_.rows.push_back(row);
    return static_cast<uint32_t>(area_.pieces.size() - 1);
  }

  // A piece has an arrival for each tensor, or one for all if they are many.
  uint32_t arrival_for(const Wire& wire) {
    const bool is_shared = arrival_counts_[wire.to] > kMostArrivals;
    const ArrivalKey key = is_shared ? ArrivalKey(wire.to, kNone, 0) : ArrivalKey(wire.to, wire.from, wire.outlet);
    const auto [arrival, is_new] = arrivals_.try_emplace(key);
    if (is_new) arrival->second = add_stub(Piece::Kind::arrival, wire.to, row_of(wire.to) - 1);
    return arrival->second;
  }

  // A piece has one departure for all of its wires.
  uint32_t departure_for(const Wire& wire) {
    const auto [departure, is_new] = departures_.try_emplace(wire.from);
    if (is_new) departure->second = add_stub(Piece::Kind::departure, wire.from, row_of(wire.from) + 1);
    return departure->second;
  }

  // The wire from the arrival to where `wire` ends.
  uint32_t rest_of(const Wire& wire, uint32_t arrival) {
    const auto next_index = static_cast<uint32_t>(area_.wires.size());
    const auto [rest, is_new] = rests_.try_emplace({arrival, wire.to_gate}, next_index);
    if (is_new) area_.wires.push_back({.from = arrival, .to = wire.to, .to_gate = wire.to_gate});
    return rest->second;
  }

  void cut(uint32_t index) {
    Wire wire = area_.wires[index];  // a copy, because the list grows
    const uint32_t arrival = arrival_for(wire);
    const uint32_t departure = departure_for(wire);

    wire.rest = rest_of(wire, arrival);
    wire.to = departure;
    wire.to_gate = kNone;
    area_.wires[index] = wire;
  }

  Area& area_;
  std::vector<uint32_t> arrival_counts_;  // of each piece: how many of the wires to it are cut
  std::map<ArrivalKey, uint32_t> arrivals_;
  std::map<uint32_t, uint32_t> departures_;                  // by the piece that they follow
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> rests_;  // by arrival and gate
};

}  // namespace

void cut_wires(Area& area) { WireCutter(area).run(); }

void list_stub_edges(SplitScene& split) {
  for (uint32_t edge = 0; edge < split.edge_count(); ++edge) {
    for (const WireRef step : split.path_of(edge)) {
      Area& area = split.areas[step.area];
      const Wire& wire = area.wires[step.wire];
      if (wire.rest == kNone) continue;

      const Piece& departure = area.pieces[wire.to];
      const Piece& arrival = area.pieces[area.wires[wire.rest].from];
      area.stub_edges[departure.index].push_back(edge);
      area.stub_edges[arrival.index].push_back(edge);
    }
  }
}

}  // namespace mxviz::layout

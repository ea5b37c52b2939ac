// Paths that part and meet again. A unit grows backwards from the meeting until it reaches the parting.
#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "analysis/structure/finders.h"

namespace mxviz::structure {
namespace {

constexpr size_t kMostUnitItems = 96;  // bounds the work for each meeting
constexpr size_t kMostEntries = 2;     // a NASNet cell reads the two cells before it
constexpr size_t kMostTrailers = 2;

class UnitGrowth {
 public:
  UnitGrowth(const Search& search, const std::vector<bool>& taken) : search_(search), taken_(taken) {}

  // Nothing when no unit ends at `meeting`, or when it holds one that must be merged first.
  std::optional<Positions> from(Position meeting) {
    absorb(meeting);
    while (!waiting_.empty()) {
      if (members_.size() + waiting_.size() > kMostUnitItems) return std::nullopt;
      const auto [at, uses] = *waiting_.rbegin();
      waiting_.erase(at);
      const Item& item = search_.flow[at];
      const bool enclosed = !item.escapes && uses == item.users.size();
      has_parting_ |= enclosed && uses > 1;
      if (enclosed && !is_entry(at)) {
        if (taken_[at]) return std::nullopt;
        absorb(at);
      } else {
        ++entries_;
        learned_entries_ += item.learned ? 1 : 0;
        has_shared_entry_ |= uses > 1;
      }
    }
    const bool parts = has_parting_ || (has_shared_entry_ && (entries_ == 1 || learned_entries_ == 1));
    if (!parts || learned_entries_ > kMostEntries || spans_stages()) return std::nullopt;
    return Positions(members_.rbegin(), members_.rend());
  }

 private:
  void absorb(Position at) {
    members_.push_back(at);
    layers_ += search_.block(at).layers;
    for (const Position input : search_.flow[at].inputs) ++waiting_[input];
  }

  bool is_entry(Position at) const {
    const Item& item = search_.flow[at];
    if (item.is_source()) return true;
    const Block& block = search_.block(at);
    const bool is_peer = block.kind == Block::Kind::unit && block.layers > 0 && 2 * block.layers >= layers_;
    if (is_peer && has_parting_ && layers_ > 0) return true;
    if (!item.is_fork()) return false;
    // All paths start here. Masks and constants come from the side, and do not count against a learned tensor.
    if (!item.learned) return waiting_.empty() && entries_ == 0;
    return learned_entries_ == 0 &&
           std::ranges::none_of(waiting_, [&](const auto& other) { return search_.flow[other.first].learned; });
  }

  // The skip connections of a U-Net or a feature pyramid are the architecture, and not a detail to hide. So is the
  // decoding at the end of a detector.
  bool spans_stages() const {
    if (layers_ > std::max(6U, search_.layers / 4)) return true;
    std::unordered_set<uint64_t> inner;
    return std::ranges::any_of(members_, [&](Position at) {
      const Block& block = search_.block(at);
      if (search_.family(at) == Family::detection) return true;
      return block.kind == Block::Kind::unit && block.layers > 1 && !inner.insert(block.outline).second;
    });
  }

  const Search& search_;
  const std::vector<bool>& taken_;
  Positions members_;                   // descending
  std::map<Position, size_t> waiting_;  // with the number of members that read each
  size_t entries_ = 0, learned_entries_ = 0;
  uint32_t layers_ = 0;
  bool has_parting_ = false, has_shared_entry_ = false;
};

// The activation or normalisation that is all that reads a unit.
Position trailer_of(const Search& search, const Positions& unit) {
  const Item& last = search.flow[unit.back()];
  if (last.is_fork()) return kNowhere;
  const Position next = last.users.front();
  const Family family = search.family(next);
  const bool trails = family == Family::activation || family == Family::normalisation;
  return trails && search.flow[next].inputs.size() == 1 ? next : kNowhere;
}

// Only when all units of a kind have it: in a pre-activation network, it is the start of what follows.
void add_trailers(const Search& search, const std::vector<bool>& taken, Groupings& units) {
  std::unordered_map<uint64_t, std::vector<Positions*>> kinds;
  for (Grouping& unit : units) {
    Positions& members = unit.instances.front();
    kinds[fingerprint(search.flow, members, search.blocks, &Block::outline)].push_back(&members);
  }
  // An earlier round may have found more of a kind, and left them without.
  for (Position at = search.first(); at < search.size(); ++at) kinds.erase(search.block(at).outline);
  for (const auto& entry : kinds) {
    const std::vector<Positions*>& alike = entry.second;
    const auto trails_alike = [&](const Positions* unit) {
      const Position trailer = trailer_of(search, *unit);
      return trailer != kNowhere && !taken[trailer] &&
             search.block(trailer).outline == search.block(trailer_of(search, *alike.front())).outline;
    };
    for (size_t count = 0; count < kMostTrailers && std::ranges::all_of(alike, trails_alike); ++count) {
      for (Positions* unit : alike) unit->push_back(trailer_of(search, *unit));
    }
  }
}

}  // namespace

Groupings find_units(const Search& search) {
  Groupings units;
  std::vector<bool> taken(search.size());
  for (Position at = search.first(); at < search.size(); ++at) {
    const size_t inputs = search.flow[at].inputs.size();
    if (inputs < 2 || inputs > kMostUnitItems || search.block(at).kind != Block::Kind::node) continue;
    std::optional<Positions> members = UnitGrowth(search, taken).from(at);
    if (!members || members->size() < 2 || members->size() == search.size() - search.first()) continue;
    for (const Position member : *members) taken[member] = true;
    units.push_back({.kind = Block::Kind::unit, .instances = {*std::move(members)}});
  }
  add_trailers(search, taken, units);
  return units;
}

}  // namespace mxviz::structure

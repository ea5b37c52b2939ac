// Paths that fork and join again. A unit grows backwards from the join until it reaches the fork.
//   In y = add(conv2(relu(conv1(x))), x), it takes add, conv2, relu and conv1. Its one entry is x, which stays outside.
#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "analysis/structure/finders.h"

namespace mxviz::structure {
namespace {

constexpr size_t kMostUnitItems = 96;         // bounds the work for each join
constexpr size_t kMostLearnedEntries = 2;     // a NASNet cell reads the two cells before it
constexpr uint32_t kLayersAlwaysAllowed = 6;  // with more, a unit may hold a quarter of the model's layers at most
constexpr size_t kMostTrailers = 2;

// One try to grow a unit. `taken` marks the members of the units that this round has found so far.
class UnitGrowth {
 public:
  UnitGrowth(const Search& search, const std::vector<bool>& taken) : search_(search), taken_(taken) {}

  // Nothing when no unit ends at `join`, or when it holds another one, which must be merged first.
  std::optional<Positions> from(Position join) {
    add_member(join);
    while (!frontier_.empty()) {
      if (members_.size() + frontier_.size() > kMostUnitItems) return std::nullopt;

      // The latest item goes first, so that all its users have been looked at.
      const auto [at, inner_users] = *frontier_.rbegin();
      frontier_.erase(at);
      const Item& item = search_.items[at];
      const bool is_enclosed = !item.escapes && inner_users == item.users.size();
      if (is_enclosed && inner_users > 1) has_enclosed_fork_ = true;

      if (!is_enclosed || stays_outside(at)) {
        add_entry(item, inner_users);
      } else if (taken_[at]) {
        return std::nullopt;
      } else {
        add_member(at);
      }
    }

    if (!has_fork() || learned_entries_ > kMostLearnedEntries || hides_architecture()) return std::nullopt;
    return Positions(members_.rbegin(), members_.rend());
  }

 private:
  void add_member(Position at) {
    members_.push_back(at);
    layers_ += search_.block(at).layers;
    for (const Position input : search_.items[at].inputs) ++frontier_[input];
  }

  void add_entry(const Item& item, size_t inner_users) {
    ++entries_;
    if (item.learned) ++learned_entries_;
    if (inner_users > 1) has_shared_entry_ = true;
  }

  // Whether the growth stops at an item, although only members read it.
  bool stays_outside(Position at) const {
    const Item& item = search_.items[at];
    if (item.is_external() || is_neighbouring_unit(search_.block(at))) return true;
    return !item.has_one_user() && starts_all_paths(item);
  }

  // A unit with half as many layers as this one has so far, or more, stands before it and is not a part of it.
  bool is_neighbouring_unit(const Block& block) const {
    const bool is_large_unit = block.kind == Block::Kind::unit && block.layers > 0 && 2 * block.layers >= layers_;
    return is_large_unit && has_enclosed_fork_ && layers_ > 0;
  }

  // Masks and constants come in from the side. So a learned tensor starts all paths if no other learned one comes in.
  bool starts_all_paths(const Item& fork) const {
    if (!fork.learned) return frontier_.empty() && entries_ == 0;
    const auto is_learned = [&](const auto& waiting) { return search_.items[waiting.first].learned; };
    return learned_entries_ == 0 && std::ranges::none_of(frontier_, is_learned);
  }

  // The fork may also be read outside the unit, if it is the unit's main entry.
  bool has_fork() const {
    const bool has_one_main_entry = entries_ == 1 || learned_entries_ == 1;
    return has_enclosed_fork_ || (has_shared_entry_ && has_one_main_entry);
  }

  // The skip connections of a U-Net or a feature pyramid are the architecture, and not a detail to hide. So is the
  // decoding at the end of a detector.
  bool hides_architecture() const {
    if (layers_ > std::max(kLayersAlwaysAllowed, search_.model_layers / 4)) return true;

    const auto detects = [&](Position at) { return search_.family(at) == Family::detection; };
    return std::ranges::any_of(members_, detects) || has_stage();
  }

  // Whether an inner unit leads to another like it. Side by side, as in an Inception module, two alike are no stage.
  bool has_stage() const {
    std::unordered_map<Position, std::set<uint64_t>> units_after;  // by member, as hashes
    for (const Position at : members_) {
      std::set<uint64_t> later = std::move(units_after[at]);
      const Block& block = search_.block(at);
      const bool is_inner_unit = block.kind == Block::Kind::unit && block.layers > 1;
      if (is_inner_unit && !later.insert(block.structure_hash).second) return true;
      if (later.empty()) continue;
      for (const Position input : search_.items[at].inputs) units_after[input].insert(later.begin(), later.end());
    }
    return false;
  }

  const Search& search_;
  const std::vector<bool>& taken_;
  Positions members_;                    // descending
  std::map<Position, size_t> frontier_;  // inputs of members that are not decided yet, and how many members read each
  uint32_t layers_ = 0;
  size_t entries_ = 0;
  size_t learned_entries_ = 0;
  bool has_enclosed_fork_ = false;  // several members read one item, and nothing else does
  bool has_shared_entry_ = false;   // several members read one entry
};

// A unit's trailer is an activation or normalisation that is its only user, such as the ReLU after a residual sum.
Position trailer_of(const Search& search, const Positions& unit) {
  const Item& last = search.items[unit.back()];
  if (!last.has_one_user()) return kNowhere;

  const Position next = last.users.front();
  const Family family = search.family(next);
  if (family != Family::activation && family != Family::normalisation) return kNowhere;
  return search.items[next].inputs.size() == 1 ? next : kNowhere;
}

bool have_equal_trailers(const Search& search, const std::vector<bool>& taken, const std::vector<Positions*>& units) {
  std::optional<uint64_t> common_hash;
  for (const Positions* unit : units) {
    const Position trailer = trailer_of(search, *unit);
    if (trailer == kNowhere || taken[trailer]) return false;

    const uint64_t hash = search.block(trailer).structure_hash;
    if (common_hash && hash != *common_hash) return false;
    common_hash = hash;
  }
  return true;
}

// Units take in their trailers only if all that look alike have one. In a pre-activation network only the last unit of
// a stage has one, and there it is the start of what follows.
void add_trailers(const Search& search, const std::vector<bool>& taken, Groupings& units) {
  std::unordered_map<uint64_t, std::vector<Positions*>> units_by_hash;
  for (Grouping& unit : units) {
    Positions& members = unit.instances.front();
    const uint64_t hash = group_hash(search.items, members, search.blocks, &Block::structure_hash);
    units_by_hash[hash].push_back(&members);
  }

  // Units like one that an earlier round left without a trailer must stay like it.
  for (Position at = search.first(); at < search.end(); ++at) units_by_hash.erase(search.block(at).structure_hash);

  for (const auto& [hash, alike] : units_by_hash) {
    for (size_t count = 0; count < kMostTrailers; ++count) {
      if (!have_equal_trailers(search, taken, alike)) break;
      for (Positions* unit : alike) unit->push_back(trailer_of(search, *unit));
    }
  }
}

bool is_join(const Search& search, Position at) {
  const size_t inputs = search.items[at].inputs.size();
  return search.block(at).kind == Block::Kind::node && inputs >= 2 && inputs <= kMostUnitItems;
}

}  // namespace

Groupings find_units(const Search& search) {
  Groupings units;
  std::vector<bool> taken(search.end());
  for (Position at = search.first(); at < search.end(); ++at) {
    if (!is_join(search, at)) continue;
    std::optional<Positions> members = UnitGrowth(search, taken).from(at);
    if (!members || members->size() < 2 || members->size() == search.count()) continue;

    for (const Position member : *members) taken[member] = true;
    units.push_back({.kind = Block::Kind::unit, .instances = {*std::move(members)}});
  }
  add_trailers(search, taken, units);
  return units;
}

}  // namespace mxviz::structure

// Glue has no weights, and only reshapes, masks and scales tensors between the parts that matter. Each connected patch
// of it becomes one block.
#include <algorithm>
#include <map>

#include "analysis/structure/finders.h"
#include "base/graph/disjoint_sets.h"

namespace mxviz::structure {
namespace {

constexpr size_t kFewestGlueOperators = 3;
constexpr Position kMostItemsLeftAlone = 8;

// Such as the sum in a feature pyramid, or at the end of a unit.
bool is_join_between_layers(const Search& search, Position at) {
  const Item& item = search.items[at];
  const auto is_learned = [&](Position input) { return search.items[input].learned; };
  if (std::ranges::count_if(item.inputs, is_learned) < 2) return false;

  const bool ends_unit = search.blocks[search.whole].kind == Block::Kind::unit && at + 1 == search.end();
  const auto has_layers = [&](Position other) {
    return !search.items[other].is_external() && search.block(other).layers > 0;
  };
  return ends_unit || (std::ranges::any_of(item.users, has_layers) && std::ranges::any_of(item.inputs, has_layers));
}

bool is_glue(const Search& search, Position at) {
  const Block& block = search.block(at);
  const bool tells_something = block.layers > 0 || block.landmarks > 0 || block.poolings > 0;
  return !tells_something && !is_join_between_layers(search, at);
}

// Positions count from `begin`.
DisjointSets connected_parts(const Search& search, Position begin, Position end) {
  DisjointSets sets(end - begin);
  for (Position at = begin; at < end; ++at) {
    for (const Position input : search.items[at].inputs) {
      if (input >= begin) sets.join(at - begin, input - begin);
    }
    // Slices of one tensor belong together too.
    if (at > begin && search.items[at].inputs == search.items[at - 1].inputs) sets.join(at - begin, at - begin - 1);
  }
  return sets;
}

// No path leaves a stretch of the order and comes back, and so none leaves a connected part of it.
void add_patches(const Search& search, Position begin, Position end, Groupings& patches) {
  DisjointSets sets = connected_parts(search, begin, end);
  std::map<size_t, Positions> members_of;
  for (Position at = begin; at < end; ++at) members_of[sets.find(at - begin)].push_back(at);
  for (const auto& [set, members] : members_of) {
    size_t operators = 0;
    for (const Position at : members) operators += search.block(at).operators;
    const bool is_worth_it = members.size() > 1 && operators >= kFewestGlueOperators;
    if (is_worth_it) patches.push_back({.kind = Block::Kind::glue, .instances = {members}});
  }
}

}  // namespace

Groupings find_glue(const Search& search) {
  const Block& whole = search.blocks[search.whole];
  if (whole.layers == 0) return {};
  if (search.is_clear_as_it_is() && (whole.kind != Block::Kind::unit || search.count() <= kMostItemsLeftAlone))
    return {};

  Groupings patches;
  Position begin = search.first();
  while (begin < search.end()) {
    Position end = begin;
    while (end < search.end() && is_glue(search, end)) ++end;
    if (end > begin) add_patches(search, begin, end, patches);
    begin = end + 1;
  }
  return patches;
}

}  // namespace mxviz::structure

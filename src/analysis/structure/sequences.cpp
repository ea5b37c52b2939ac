// Repeats whose instances follow each other, such as the residual units of one stage.
#include <algorithm>
#include <utility>

#include "analysis/structure/finders.h"
#include "analysis/structure/periods.h"

namespace mxviz::structure {
namespace {

// Two alike in a row happen by chance, unless they hold whole units and agree in all their attributes.
constexpr size_t kFewestInstances = 3;
constexpr size_t kFewestExactUnits = 2;

// Neighbours in the order are branches if the second does not read the first.
Block::Kind kind_of_neighbours(const Search& search, const Positions& first, const Positions& second) {
  return feeds(search.items, first, second) ? Block::Kind::sequence : Block::Kind::branches;
}

// Adds the instance if it follows the group's last one in the way that the others follow each other.
bool try_to_extend(const Search& search, Grouping& group, const Positions& instance) {
  const Block::Kind kind = kind_of_neighbours(search, group.instances.back(), instance);
  if (group.instances.size() > 1 && kind != group.kind) return false;
  group.kind = kind;
  group.instances.push_back(instance);
  return true;
}

// Equal tokens are not enough: the instances of one repeat are wired alike, inside and to each other.
Groupings split_by_wiring(const Search& search, const std::vector<Positions>& instances, HashField field) {
  Groupings groups;
  uint64_t previous_hash = 0;
  for (const Positions& instance : instances) {
    const uint64_t hash = group_hash(search.items, instance, search.blocks, field);
    const bool is_like_previous = !groups.empty() && hash == previous_hash;
    previous_hash = hash;

    const bool has_joined = is_like_previous && try_to_extend(search, groups.back(), instance);
    if (!has_joined) groups.push_back({.kind = Block::Kind::sequence, .instances = {instance}});
  }
  return groups;
}

bool holds_unit(const Search& search, const Run& run) {
  const auto is_unit = [&](Position at) { return search.block(at).kind == Block::Kind::unit; };
  return std::ranges::any_of(run.first_period(), is_unit);
}

void mark_taken(const Grouping& group, std::vector<bool>& taken) {
  for (const Positions& instance : group.instances) {
    for (const Position at : instance) taken[at] = true;
  }
}

Groupings find_repeats(const Search& search, HashField field, size_t fewest_units) {
  Groupings repeats;
  std::vector<bool> taken(search.end());
  for_each_free_run(search, tokens_of(search, field), taken, [&](const Run& run) {
    const size_t fewest = holds_unit(search, run) ? fewest_units : kFewestInstances;
    const std::vector<Positions> instances = instances_of(search, run, /*prefers_most=*/true);
    for (Grouping& group : split_by_wiring(search, instances, field)) {
      if (group.instances.size() < fewest) continue;
      mark_taken(group, taken);
      repeats.push_back(std::move(group));
    }
  });
  return repeats;
}

}  // namespace

Groupings find_sequences(const Search& search) { return find_repeats(search, &Block::exact_hash, kFewestExactUnits); }

Groupings find_varying_sequences(const Search& search) {
  return find_repeats(search, &Block::structure_hash, kFewestInstances);
}

}  // namespace mxviz::structure

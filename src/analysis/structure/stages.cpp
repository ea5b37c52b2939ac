// Plain runs of layers and units. One box is enough for what lies between two forks, and a long run is cut where the
// image gets smaller.
#include <algorithm>

#include "analysis/structure/chains.h"
#include "analysis/structure/finders.h"
#include "analysis/structure/operations.h"

namespace mxviz::structure {
namespace {

constexpr size_t kMostUncutItems = 9;

bool is_global_pooling(const Search& search, Position at) {
  return search.family(at) == Family::pooling && pools_globally(search.graph[search.items[at].block]);
}

// Joins, heads and scopes stay in sight.
bool can_be_in_run(const Search& search, Position at) {
  const Block& block = search.block(at);
  if (search.items[at].inputs.size() > 1 || block.landmarks > 0 || is_global_pooling(search, at)) return false;
  if (block.kind == Block::Kind::branches || block.kind == Block::Kind::steps) return false;
  return !block.hides_forks;
}

void add_stage(const Search& search, const Positions& members, Groupings& stages) {
  const auto has_layers = [&](Position at) { return search.block(at).layers > 0; };
  if (members.size() < 2 || std::ranges::none_of(members, has_layers)) return;
  stages.push_back({.kind = Block::Kind::stage, .instances = {members}});
}

// A pooling ends its stage, as in VGG. A layer or a unit with a stride starts one, as in ResNet.
void cut_into_stages(const Search& search, const Positions& run, Groupings& stages) {
  Positions members;
  const auto finish_stage = [&] {
    add_stage(search, members, stages);
    members.clear();
  };

  for (const Position at : run) {
    const bool is_stage_already = search.block(at).kind == Block::Kind::stage;
    const bool has_stride = search.find_operator(at, has_stride_above_one) != nullptr;
    const bool ends_stage = is_stage_already || (has_stride && search.block(at).layers == 0);
    if (is_stage_already || (has_stride && !ends_stage)) finish_stage();
    members.push_back(at);
    if (ends_stage) finish_stage();
  }
  finish_stage();
}

bool has_fork_or_join(const Search& search) {
  for (Position at = search.first(); at < search.end(); ++at) {
    const Item& item = search.items[at];
    const size_t readers = item.users.size() + (item.escapes ? 1 : 0);
    if (readers > 1 && search.block(at).layers > 0) return true;
    const auto is_inner = [&](Position input) { return !search.items[input].is_external(); };
    if (std::ranges::count_if(item.inputs, is_inner) > 1) return true;
  }
  return false;
}

}  // namespace

Groupings find_stages(const Search& search) {
  if (search.is_clear_as_it_is()) return {};
  const bool has_forks = has_fork_or_join(search);
  if (!has_forks && search.count() <= kMostUncutItems) return {};

  Groupings stages;
  for (const Positions& run : chains_of(search, [&](Position at) { return can_be_in_run(search, at); })) {
    if (has_forks) {
      add_stage(search, run, stages);
    } else {
      cut_into_stages(search, run, stages);
    }
  }
  return stages;
}

}  // namespace mxviz::structure

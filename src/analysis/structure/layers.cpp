// The short chains that people call layers: a convolution with its normalisation and activation.
#include <algorithm>

#include "analysis/structure/finders.h"
#include "analysis/structure/operations.h"

namespace mxviz::structure {
namespace {

constexpr size_t kMostLayerItems = 8;

// An operator, or an activation that is written as a few operators, such as x * sigmoid(x).
bool can_be_in_layer(const Search& search, Position at) {
  const Item& item = search.items[at];
  if (item.is_external()) return false;

  const auto is_plain_operator = [&](BlockId id) {
    return id < search.graph.size() && !stands_alone(search.graph[id]);
  };
  const Block& block = search.block(at);
  if (block.kind != Block::Kind::unit) return is_plain_operator(item.block);

  const bool is_small = block.layers == 0 && block.operators <= kMostLayerItems;
  return is_small && std::ranges::all_of(block.children, is_plain_operator);
}

// What only prepares a layer's weights, such as their cast to float16, goes with that layer.
bool prepares_weights(const Search& search, Position at) {
  if (!can_be_in_layer(search, at)) return false;
  const Item& item = search.items[at];
  const bool reads_only_weights = item.inputs.empty() && search.family(at) != Family::source;
  return reads_only_weights && item.has_one_user() && search.family(item.users.front()) == Family::layer;
}

// Whether the item has one user, which reads no other data.
bool chain_continues(const Search& search, Position from) {
  const Item& item = search.items[from];
  if (!can_be_in_layer(search, from) || !item.has_one_user()) return false;
  const Position next = item.users.front();
  if (!can_be_in_layer(search, next)) return false;

  const auto is_part_of_chain = [&](Position input) { return input == from || prepares_weights(search, input); };
  return std::ranges::all_of(search.items[next].inputs, is_part_of_chain);
}

// The family that starts each layer of a chain. Most networks have "conv, norm, relu", but some have
// "norm, relu, conv" or "relu, conv, norm".
Family starting_family(const Search& search, const Positions& chain) {
  const Family first = search.family(chain.front());
  const Family last = search.family(chain.back());
  if (first == Family::normalisation && last == Family::layer) return first;
  if (first == Family::activation && (last == Family::layer || last == Family::normalisation)) return first;
  return Family::layer;
}

void split_into_layers(const Search& search, const Positions& chain, Groupings& layers) {
  Positions members;
  const auto finish_layer = [&] {
    std::ranges::sort(members);
    if (members.size() > 1) layers.push_back({.kind = Block::Kind::layer, .instances = {members}});
    members.clear();
  };

  const Family starter = starting_family(search, chain);
  for (const Position at : chain) {
    if (search.family(at) == starter || members.size() >= kMostLayerItems) finish_layer();
    for (const Position input : search.items[at].inputs) {
      if (prepares_weights(search, input)) members.push_back(input);
    }
    members.push_back(at);
  }
  finish_layer();
}

}  // namespace

Groupings find_layers(const Search& search) {
  Groupings layers;
  std::vector<bool> is_in_chain(search.end());
  for (Position start = search.first(); start < search.end(); ++start) {
    if (is_in_chain[start] || prepares_weights(search, start)) continue;

    Positions chain{start};
    while (chain_continues(search, chain.back())) {
      const Position next = search.items[chain.back()].users.front();
      chain.push_back(next);
      is_in_chain[next] = true;
    }
    split_into_layers(search, chain, layers);
  }
  return layers;
}

}  // namespace mxviz::structure

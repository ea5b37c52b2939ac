// Groups of mere neighbours: the short chains that people call layers, and sections of whatever is still too long.
#include <algorithm>

#include "analysis/structure/finders.h"

namespace mxviz::structure {
namespace {

constexpr size_t kMostLayerItems = 8;
constexpr Position kShortestSection = 4, kLongestSection = 12;

bool stands_alone(const Node& node) {
  const bool splits = node.outputs.size() > 1 && !node.outputs[1].hidden;
  return splits || node.family == Family::pooling || node.family == Family::loss || node.family == Family::control ||
         node.family == Family::detection || node.family == Family::unknown;
}

// An operator, or an activation that is written out in a few.
bool is_link(const Search& search, Position at) {
  if (search.flow[at].is_source()) return false;
  const auto is_plain = [&](BlockId id) { return id < search.graph.size() && !stands_alone(search.graph[id]); };
  const Block& block = search.block(at);
  if (block.kind != Block::Kind::unit) return is_plain(search.flow[at].block);
  return block.layers == 0 && block.operators <= kMostLayerItems && std::ranges::all_of(block.children, is_plain);
}

// What only prepares a layer's weights, such as their cast to float16, goes with the layer.
bool is_rider(const Search& search, Position at) {
  const Item& item = search.flow[at];
  return is_link(search, at) && item.inputs.empty() && !item.is_fork() && search.family(at) != Family::source &&
         search.family(item.users.front()) == Family::layer;
}

bool chain_continues(const Search& search, Position from) {
  const Item& item = search.flow[from];
  if (!is_link(search, from) || item.is_fork() || !is_link(search, item.users.front())) return false;
  return std::ranges::all_of(search.flow[item.users.front()].inputs,
                             [&](Position input) { return input == from || is_rider(search, input); });
}

void split_into_layers(const Search& search, const Positions& chain, Groupings& layers) {
  const Family opening = search.family(chain.front());
  const Family closing = search.family(chain.back());
  // In some networks a layer starts with its normalisation or activation.
  const bool opens_early =
      (opening == Family::normalisation && closing == Family::layer) ||
      (opening == Family::activation && (closing == Family::layer || closing == Family::normalisation));
  const Family starter = opens_early ? opening : Family::layer;
  Positions layer;
  const auto finish = [&] {
    std::ranges::sort(layer);
    if (layer.size() > 1) layers.push_back({.kind = Block::Kind::layer, .instances = {layer}});
    layer.clear();
  };
  for (const Position at : chain) {
    if (search.family(at) == starter || layer.size() >= kMostLayerItems) finish();
    std::ranges::copy_if(search.flow[at].inputs, std::back_inserter(layer),
                         [&](Position input) { return is_rider(search, input); });
    layer.push_back(at);
  }
  finish();
}

// What only shuffles and scales tensors between the parts that matter.
bool is_glue(const Search& search, Position at) {
  const Block& block = search.block(at);
  if (block.layers > 0 || block.kind == Block::Kind::scope || block.kind == Block::Kind::section) return false;
  if (block.is_repeat()) return block.operators == block.children.size();
  return block.kind == Block::Kind::node ? !stands_alone(search.graph[search.flow[at].block])
                                         : block.operators <= kMostChildren;
}

Groupings glue_sections(const Search& search) {
  Groupings sections;
  for (Position begin = search.first(); begin < search.size();) {
    Position end = begin;
    while (end < search.size() && is_glue(search, end)) ++end;
    if (end - begin >= kShortestSection && end - begin < search.size() - search.first()) {
      sections.push_back({.kind = Block::Kind::section, .instances = {stretch(begin, end)}});
    }
    begin = end + 1;
  }
  return sections;
}

}  // namespace

Groupings find_layers(const Search& search) {
  Groupings layers;
  std::vector<bool> seen(search.size());
  for (Position start = search.first(); start < search.size(); ++start) {
    if (seen[start] || is_rider(search, start)) continue;
    Positions chain{start};
    while (chain_continues(search, chain.back())) {
      chain.push_back(search.flow[chain.back()].users.front());
      seen[chain.back()] = true;
    }
    split_into_layers(search, chain, layers);
  }
  return layers;
}

Groupings find_sections(const Search& search) {
  if (search.size() - search.first() <= kMostChildren) return {};
  Groupings sections = glue_sections(search);
  if (!sections.empty()) return sections;
  const std::vector<uint32_t> width = widths(search.flow, 0, search.size(), search.size());
  for (Position begin = search.first(); begin < search.size();) {
    Position end = search.size();
    if (end - begin > kLongestSection) {
      const Position latest = std::min(begin + kLongestSection, end - kShortestSection);
      end = latest;
      for (Position cut = latest; cut >= begin + kShortestSection; --cut) {
        if (width[cut] < width[end]) end = cut;
      }
    }
    sections.push_back({.kind = Block::Kind::section, .instances = {stretch(begin, end)}});
    begin = end;
  }
  return sections;
}

}  // namespace mxviz::structure

// A convolution that is split in two: one for each channel, and then a 1×1 one across the channels. It is a building
// block as a unit is, but has no fork to be found by.
#include "analysis/structure/chains.h"
#include "analysis/structure/finders.h"
#include "analysis/structure/operations.h"

namespace mxviz::structure {
namespace {

enum class Piece : uint8_t { depthwise, pointwise, linear_pointwise, gate, other };

Piece piece_at(const Search& search, Position at) {
  const Block& block = search.block(at);
  const bool is_small_unit = block.kind == Block::Kind::unit && block.layers <= 2;
  if (is_small_unit) return block.layers == 0 || block.poolings > 0 ? Piece::gate : Piece::other;
  if (block.layers != 1 || block.kind == Block::Kind::unit) return Piece::other;

  const Node* layer = search.find_operator(at, [](const Node& node) { return node.family == Family::layer; });
  if (is_pointwise_convolution(*layer)) {
    const auto is_not_linear = [](const Node& node) {
      return node.family == Family::activation || node.family == Family::arithmetic;
    };
    return search.find_operator(at, is_not_linear) ? Piece::pointwise : Piece::linear_pointwise;
  }
  return may_be_depthwise(search.graph, *layer) ? Piece::depthwise : Piece::other;
}

void add_separables(const Search& search, const Positions& chain, Groupings& separables) {
  std::vector<Piece> pieces;
  for (const Position at : chain) pieces.push_back(piece_at(search, at));
  pieces.push_back(Piece::other);  // so that looking ahead stops

  size_t first_free = 0;
  for (size_t index = 0; index < chain.size(); ++index) {
    if (pieces[index] != Piece::depthwise) continue;
    size_t last = index + 1;
    while (pieces[last] == Piece::gate) ++last;
    if (pieces[last] != Piece::pointwise && pieces[last] != Piece::linear_pointwise) continue;

    // MobileNetV2 widens the tensor first, and ends without an activation.
    const bool follows_pointwise = index > first_free && pieces[index - 1] == Piece::pointwise;
    const size_t first = follows_pointwise && pieces[last] == Piece::linear_pointwise ? index - 1 : index;
    const auto members = std::span(chain).subspan(first, last - first + 1);
    separables.push_back({.kind = Block::Kind::separable, .instances = {{members.begin(), members.end()}}});
    first_free = last + 1;
  }
}

}  // namespace

Groupings find_separables(const Search& search) {
  if (search.blocks[search.whole].kind == Block::Kind::unit) return {};

  Groupings separables;
  const auto has_one_input = [&](Position at) { return search.items[at].inputs.size() <= 1; };
  for (const Positions& chain : chains_of(search, has_one_input)) add_separables(search, chain, separables);
  return separables;
}

}  // namespace mxviz::structure

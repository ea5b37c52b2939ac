// The last resort: a block that still has too many children is cut into sections.
#include <algorithm>

#include "analysis/structure/finders.h"

namespace mxviz::structure {
namespace {

constexpr Position kShortestSection = 4;
constexpr Position kLongestSection = 12;

Grouping section_between(Position begin, Position end) {
  return {.kind = Block::Kind::section, .instances = {positions_between(begin, end)}};
}

// Glue only reshapes and scales tensors between the parts that matter.
bool is_glue(const Search& search, Position at) {
  const Block& block = search.block(at);
  if (block.layers > 0) return false;
  if (block.kind == Block::Kind::scope || block.kind == Block::Kind::section) return false;
  if (block.kind == Block::Kind::node) return !stands_alone(search.graph[search.items[at].block]);
  if (block.is_repeat()) return block.operators == block.children.size();  // each instance is one operator
  return block.operators <= kMostChildren;
}

Groupings sections_of_glue(const Search& search) {
  Groupings sections;
  Position begin = search.first();
  while (begin < search.end()) {
    Position end = begin;
    while (end < search.end() && is_glue(search, end)) ++end;

    const Position length = end - begin;
    if (length >= kShortestSection && length < search.count()) sections.push_back(section_between(begin, end));
    begin = end + 1;
  }
  return sections;
}

// Where the section that starts at `begin` ends: at the last of the narrowest cuts that it can reach.
Position section_end(const std::vector<uint32_t>& widths, Position begin) {
  const auto end_of_all = static_cast<Position>(widths.size());
  if (end_of_all - begin <= kLongestSection) return end_of_all;

  const Position latest = std::min(begin + kLongestSection, end_of_all - kShortestSection);
  Position best = latest;
  for (Position cut = latest; cut >= begin + kShortestSection; --cut) {
    if (widths[cut] < widths[best]) best = cut;
  }
  return best;
}

Groupings sections_between_narrow_places(const Search& search) {
  const std::vector<uint32_t> widths = cut_widths(search.items, 0, search.end(), search.end());
  Groupings sections;
  Position begin = search.first();
  while (begin < search.end()) {
    const Position end = section_end(widths, begin);
    sections.push_back(section_between(begin, end));
    begin = end;
  }
  return sections;
}

}  // namespace

Groupings find_sections(const Search& search) {
  if (search.count() <= kMostChildren) return {};

  // Hiding the glue may be enough. If it is not, the next round cuts what is left.
  Groupings glue = sections_of_glue(search);
  if (!glue.empty()) return glue;
  return sections_between_narrow_places(search);
}

}  // namespace mxviz::structure

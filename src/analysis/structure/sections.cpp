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
  return sections_between_narrow_places(search);
}

}  // namespace mxviz::structure

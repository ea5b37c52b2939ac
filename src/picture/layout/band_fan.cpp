#include <algorithm>
#include <utility>

#include "picture/layout/band.h"

namespace mxviz::layout {

std::optional<std::vector<double>> place_as_fan(const Band& band) {
  if (band.ports > 1 || std::ranges::any_of(band.items, &Item::is_lane)) return std::nullopt;
  const size_t first = band.ports;
  const bool joins = band.items.size() > 1 && band.items.back().row != band.items[band.items.size() - 2].row;
  const size_t end = band.items.size() - (joins ? 1 : 0);
  const auto count = static_cast<size_t>(std::ranges::count(band.items, band.items[first].row, &Item::row));
  const auto forking = std::ranges::count_if(band.links, [&](const Link& link) { return link.from < first; });
  const auto joining = std::ranges::count_if(band.links, [&](const Link& link) { return link.to >= end; });
  if (count < 2 || std::cmp_not_equal(forking, first * count) || std::cmp_not_equal(joining, joins ? count : 0))
    return std::nullopt;

  // Each item of a branch carries on from exactly one in the row above, and no other does.
  std::vector<size_t> branch_of(band.items.size(), SIZE_MAX);
  std::vector<size_t> lengths(count, 1);
  for (size_t branch = 0; branch < count; ++branch) branch_of[first + branch] = branch;
  for (const Link& link : band.links) {
    if (link.from < first || link.to >= end) continue;
    const size_t branch = branch_of[link.from];
    if (branch == SIZE_MAX || branch_of[link.to] != SIZE_MAX) return std::nullopt;
    if (band.items[link.to].row != band.items[first].row + lengths[branch]++) return std::nullopt;
    branch_of[link.to] = branch;
  }
  if (std::ranges::any_of(lengths, [&](size_t length) { return length * count != end - first; })) return std::nullopt;

  std::vector<Wish> branches(count);
  for (size_t item = first; item < end; ++item) {
    double& width = branches[branch_of[item]].width;
    width = std::max<double>(width, band.items[item].width);
  }
  const std::vector<double> columns = spaced_out(branches);
  const double middle = (columns[(count - 1) / 2] + columns[count / 2]) / 2;
  std::vector<double> centres(band.items.size());
  for (size_t item = first; item < end; ++item) centres[item] = columns[branch_of[item]] - middle;
  return centres;
}

}  // namespace mxviz::layout

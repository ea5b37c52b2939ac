// Places a band that is a fan: two or more branches of one length, with or without a fork above and a join below.
//
//        fork         the inherited item
//      a1  b1  c1
//      a2  b2  c2
//        join
#include <algorithm>

#include "picture/layout/band.h"
#include "picture/layout/spacing.h"

namespace mxviz::layout {
namespace {

constexpr size_t kNoBranch = SIZE_MAX;

// How the band divides, if it is a fan.
struct Fan {
  explicit Fan(const Band& band) : begin(band.inherited), end(band.items.size()) {
    const std::vector<Item>& items = band.items;
    has_fork = begin > 0;
    has_join = end > 1 && items[end - 1].row != items[end - 2].row;
    if (has_join) --end;
    branch_count = static_cast<size_t>(std::ranges::count(items, items[begin].row, &Item::row));
  }

  bool leaves_fork(const Link& link) const { return link.from < begin; }
  bool enters_join(const Link& link) const { return link.to >= end; }

  size_t begin;  // the items of the branches are [begin, end)
  size_t end;
  size_t branch_count = 0;
  bool has_fork = false;
  bool has_join = false;
};

// The fork and the join each need as many links as there are branches.
bool ends_fit(const Band& band, const Fan& fan) {
  size_t from_fork = 0;
  size_t to_join = 0;
  for (const Link& link : band.links) {
    if (fan.leaves_fork(link)) ++from_fork;
    if (fan.enters_join(link)) ++to_join;
  }
  const bool fork_fits = !fan.has_fork || from_fork == fan.branch_count;
  const bool join_fits = !fan.has_join || to_join == fan.branch_count;
  return fork_fits && join_fits;
}

// The branch of each item. Empty if branches split, merge or differ in length.
std::optional<std::vector<size_t>> follow_branches(const Band& band, const Fan& fan) {
  std::vector<size_t> branch_of(band.items.size(), kNoBranch);
  for (size_t branch = 0; branch < fan.branch_count; ++branch) branch_of[fan.begin + branch] = branch;

  const uint32_t first_row = band.items[fan.begin].row;
  std::vector<size_t> lengths(fan.branch_count, 1);
  for (const Link& link : band.links) {
    if (fan.leaves_fork(link) || fan.enters_join(link)) continue;
    const size_t branch = branch_of[link.from];
    if (branch == kNoBranch) return std::nullopt;

    const bool merges = branch_of[link.to] != kNoBranch;
    const bool splits = band.items[link.to].row != first_row + lengths[branch];
    if (merges || splits) return std::nullopt;
    branch_of[link.to] = branch;
    ++lengths[branch];
  }

  for (const size_t length : lengths) {
    const bool has_equal_share = length * fan.branch_count == fan.end - fan.begin;
    if (!has_equal_share) return std::nullopt;
  }
  return branch_of;
}

// The fork and the join stay at 0: in line with the middle branch, or between the two middle ones.
std::vector<double> side_by_side(const Band& band, const Fan& fan, const std::vector<size_t>& branch_of) {
  std::vector<Wish> branches(fan.branch_count);
  for (size_t item = fan.begin; item < fan.end; ++item) {
    double& width = branches[branch_of[item]].width;
    width = std::max<double>(width, band.items[item].width);
  }
  const std::vector<double> columns = spaced_out(branches);
  const double middle = (columns[(fan.branch_count - 1) / 2] + columns[fan.branch_count / 2]) / 2;

  std::vector<double> centres(band.items.size());
  for (size_t item = fan.begin; item < fan.end; ++item) centres[item] = columns[branch_of[item]] - middle;
  return centres;
}

}  // namespace

std::optional<std::vector<double>> place_as_fan(const Band& band) {
  const bool has_lanes = std::ranges::any_of(band.items, &Item::is_lane);
  if (has_lanes || band.inherited > 1) return std::nullopt;

  const Fan fan(band);
  if (fan.branch_count < 2 || !ends_fit(band, fan)) return std::nullopt;

  const std::optional<std::vector<size_t>> branch_of = follow_branches(band, fan);
  if (!branch_of) return std::nullopt;
  return side_by_side(band, fan, *branch_of);
}

}  // namespace mxviz::layout

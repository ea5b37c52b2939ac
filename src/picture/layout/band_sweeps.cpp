#include <algorithm>
#include <tuple>

#include "picture/layout/band.h"
#include "picture/layout/buckets.h"

namespace mxviz::layout {
namespace {

class Sweeper {
 public:
  explicit Sweeper(const Band& band)
      : band_(band),
        rows_(band.items.back().row + 1, band.items.size(), [&](size_t item) { return band.items[item].row; }),
        above_(band.items.size(), band.links.size(), [&](size_t link) { return band.links[link].to; }),
        below_(band.items.size(), band.links.size(), [&](size_t link) { return band.links[link].from; }),
        centres_(band.items.size()) {}

  std::vector<double> run() {
    for (size_t row = 0; row < rows_.size(); ++row) settle(row, above_, &Link::from);
    for (int round = 0; round < 2; ++round) {
      for (size_t row = rows_.size(); row-- > 0;) settle(row, below_, &Link::to);
      for (size_t row = 1; row < rows_.size(); ++row) settle(row, above_, &Link::from);
    }
    return centres_;
  }

 private:
  // Moves each item of a row towards its neighbours on one side.
  void settle(size_t row, const Buckets& links, uint32_t Link::* neighbour) {
    std::vector<std::pair<uint32_t, Wish>> wanted;
    for (const uint32_t item : rows_[row]) {
      double sum = 0;
      double weight = 0;
      for (const uint32_t index : links[item]) {
        const Link& link = band_.links[index];
        // The main path must outweigh a whole row.
        const double pull = link.weight == kMainPathWeight ? 1e9 : link.weight;
        sum += pull * centres_[link.*neighbour];
        weight += pull;
      }
      const auto width = static_cast<double>(band_.items[item].width);
      wanted.emplace_back(item, weight > 0 ? Wish{sum / weight, width, weight} : Wish{centres_[item], width, 0.01});
    }
    if (row > 0 || band_.ports == 0) {
      std::ranges::sort(wanted, {},
                        [&](const auto& one) { return std::tuple(one.second.centre, centres_[one.first], one.first); });
    }

    std::vector<Wish> wishes;
    wishes.reserve(wanted.size());
    for (const auto& [item, wish] : wanted) wishes.push_back(wish);
    const std::vector<double> centres = spaced_out(wishes);
    for (size_t index = 0; index < wanted.size(); ++index) centres_[wanted[index].first] = centres[index];
  }

  const Band& band_;
  Buckets rows_, above_, below_;
  std::vector<double> centres_;
};

}  // namespace

std::vector<double> place_by_sweeps(const Band& band) { return Sweeper(band).run(); }

// With the room of all earlier items taken off each wish this is isotonic regression: pool adjacent violators.
std::vector<double> spaced_out(std::span<const Wish> wishes) {
  struct Pool {
    double mean, weight;
    size_t end;
  };
  std::vector<Pool> pools;
  std::vector<double> centres;
  double used = 0;
  for (const Wish& wish : wishes) {
    centres.push_back(used + wish.width / 2);
    used += wish.width;
    Pool pool{wish.centre - centres.back(), wish.weight, centres.size()};
    for (; !pools.empty() && pools.back().mean > pool.mean; pools.pop_back()) {
      pool.weight += pools.back().weight;
      pool.mean += (pools.back().mean - pool.mean) * pools.back().weight / pool.weight;
    }
    pools.push_back(pool);
  }
  size_t index = 0;
  for (const Pool& pool : pools) {
    for (; index < pool.end; ++index) centres[index] += pool.mean;
  }
  return centres;
}

}  // namespace mxviz::layout

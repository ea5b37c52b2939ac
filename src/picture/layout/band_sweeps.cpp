// Places a band by the barycentre method: row after row, each item moves to the mean of its neighbours.
#include <algorithm>
#include <tuple>

#include "picture/layout/band.h"
#include "picture/layout/buckets.h"
#include "picture/layout/spacing.h"

namespace mxviz::layout {
namespace {

constexpr int kRounds = 2;             // each sweeps up and then down
constexpr double kMainPathPull = 1e9;  // stronger than a whole row of other links
constexpr double kIdlePull = 0.01;     // holds an item that has no neighbour to follow

class Sweeper {
 public:
  explicit Sweeper(const Band& band)
      : band_(band),
        rows_(items_by_row(band.items)),
        arriving_(Buckets::by(&Link::to, band.links, band.items.size())),
        leaving_(Buckets::by(&Link::from, band.links, band.items.size())),
        centres_(band.items.size()) {}

  std::vector<double> run() {
    settle(0, Follow::row_above);
    sweep_down();
    for (int round = 0; round < kRounds; ++round) {
      sweep_up();
      sweep_down();
    }
    return centres_;
  }

 private:
  enum class Follow : uint8_t { row_above, row_below };

  struct ItemWish {
    uint32_t item = 0;
    Wish wish;
  };

  void sweep_down() {
    for (size_t row = 1; row < rows_.size(); ++row) settle(row, Follow::row_above);
  }

  void sweep_up() {
    for (size_t end = rows_.size(); end > 0; --end) settle(end - 1, Follow::row_below);
  }

  Wish wish_of(uint32_t item, Follow follow) const {
    const bool looks_up = follow == Follow::row_above;
    const Buckets& links = looks_up ? arriving_ : leaving_;
    double sum = 0;
    double total_pull = 0;
    for (const uint32_t index : links[item]) {
      const Link& link = band_.links[index];
      const uint32_t neighbour = looks_up ? link.from : link.to;
      const double pull = link.is_on_main_path() ? kMainPathPull : link.stiffness;
      sum += pull * centres_[neighbour];
      total_pull += pull;
    }

    const auto width = static_cast<double>(band_.items[item].width);
    if (total_pull == 0) return {.centre = centres_[item], .width = width, .strength = kIdlePull};
    return {.centre = sum / total_pull, .width = width, .strength = total_pull};
  }

  void settle(size_t row, Follow follow) {
    std::vector<ItemWish> ordered;
    for (const uint32_t item : rows_[row]) ordered.push_back({item, wish_of(item, follow)});

    const bool keeps_order = row == 0 && band_.inherited > 0;
    if (!keeps_order) {
      // Items that wish for the same centre stay in their present order.
      const auto key = [&](const ItemWish& one) { return std::tuple(one.wish.centre, centres_[one.item], one.item); };
      std::ranges::sort(ordered, {}, key);
    }

    std::vector<Wish> wishes;
    wishes.reserve(ordered.size());
    for (const ItemWish& one : ordered) wishes.push_back(one.wish);
    const std::vector<double> centres = spaced_out(wishes);
    for (size_t index = 0; index < ordered.size(); ++index) centres_[ordered[index].item] = centres[index];
  }

  const Band& band_;
  Buckets rows_;
  Buckets arriving_;
  Buckets leaving_;
  std::vector<double> centres_;
};

}  // namespace

std::vector<double> place_by_sweeps(const Band& band) { return Sweeper(band).run(); }

}  // namespace mxviz::layout

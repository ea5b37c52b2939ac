#include <algorithm>
#include <cmath>
#include <limits>

#include "picture/layout/bands.h"
#include "picture/layout/buckets.h"

namespace mxviz::layout {
namespace {

constexpr int kPasses = 4;
constexpr double kBendCost = 400;  // a bend is as bad as this much distance
constexpr size_t kMostTries = 8;
constexpr uint32_t kNoItem = UINT32_MAX;

// A column is a run of items that straight links join. Each slides into line with a neighbour where there is room.
class Straightener {
 public:
  Straightener(std::span<const Item> items, std::span<const Link> links, std::vector<double>& centres)
      : items_(items),
        links_(links),
        centres_(centres),
        arriving_(items.size(), links.size(), [&](size_t link) { return links[link].to; }),
        leaving_(items.size(), links.size(), [&](size_t link) { return links[link].from; }),
        left_(items.size(), kNoItem),
        right_(items.size(), kNoItem) {
    const Buckets rows(std::ranges::max(items, {}, &Item::row).row + 1, items.size(),
                       [&](size_t item) { return items[item].row; });
    for (size_t row = 0; row < rows.size(); ++row) {
      const size_t begin = order_.size();
      order_.insert(order_.end(), rows[row].begin(), rows[row].end());
      std::ranges::sort(std::span(order_).subspan(begin), {}, [&](uint32_t item) { return centres[item]; });
      for (size_t index = begin + 1; index < order_.size(); ++index) {
        left_[order_[index]] = order_[index - 1];
        right_[order_[index - 1]] = order_[index];
      }
    }
  }

  void run() {
    for (int pass = 0; pass < kPasses; ++pass) {
      bool moved = false;
      for (const uint32_t item : order_) {
        if (in_line(item, arriving_, &Link::from) == kNoItem) moved = slide(item) || moved;
      }
      if (!moved) return;
    }
  }

 private:
  // A link that leaves a column, and how far the column would have to move to straighten it.
  struct Bend {
    double distance;
    uint32_t weight;
  };

  uint32_t in_line(uint32_t item, const Buckets& links, uint32_t Link::* far_end) const {
    for (const uint32_t link : links[item]) {
      if (centres_[links_[link].*far_end] == centres_[item]) return links_[link].*far_end;
    }
    return kNoItem;
  }

  double room_between(uint32_t left, uint32_t right) const {
    if (left == kNoItem || right == kNoItem) return std::numeric_limits<double>::infinity();
    return centres_[right] - centres_[left] - least_distance(items_[left], items_[right]);
  }

  void add_bends(uint32_t item, const Buckets& links, uint32_t Link::* far_end) {
    for (const uint32_t link : links[item]) {
      const double distance = centres_[links_[link].*far_end] - centres_[item];
      if (distance != 0) bends_.push_back({distance, links_[link].weight});
    }
  }

  double cost_after(double move) const {
    double cost = 0;
    for (const auto [distance, weight] : bends_)
      cost += distance == move ? 0 : weight * (kBendCost + std::abs(distance - move));
    return cost;
  }

  bool slide(uint32_t top) {
    column_.clear();
    bends_.clear();
    double room_left = std::numeric_limits<double>::infinity();
    double room_right = room_left;
    for (uint32_t item = top; item != kNoItem; item = in_line(item, leaving_, &Link::to)) {
      if (std::ranges::any_of(leaving_[item], [&](uint32_t link) { return links_[link].weight == kMainPathWeight; }))
        return false;
      column_.push_back(item);
      room_left = std::min(room_left, room_between(left_[item], item));
      room_right = std::min(room_right, room_between(item, right_[item]));
      add_bends(item, arriving_, &Link::from);
      add_bends(item, leaving_, &Link::to);
    }
    double best = 0;
    size_t tries = 0;
    for (const auto [distance, weight] : bends_) {
      if (weight == kMainPathWeight) return false;
      if (distance < -room_left || distance > room_right || ++tries > kMostTries) continue;
      if (cost_after(distance) < cost_after(best)) best = distance;
    }
    for (const uint32_t item : column_) centres_[item] += best;
    return best != 0;
  }

  std::span<const Item> items_;
  std::span<const Link> links_;
  std::vector<double>& centres_;
  Buckets arriving_, leaving_;
  std::vector<uint32_t> order_, left_, right_;
  std::vector<uint32_t> column_;
  std::vector<Bend> bends_;
};

}  // namespace

void straighten(std::span<const Item> items, std::span<const Link> links, std::vector<double>& centres) {
  Straightener(items, links, centres).run();
}

}  // namespace mxviz::layout

// A column is a run of items that straight links join. Each column slides, as a whole, into line with an item that
// one of its bent links leads to.
#include "picture/layout/straighten.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "picture/layout/buckets.h"

namespace mxviz::layout {
namespace {

constexpr int kMostPasses = 4;
constexpr double kBendCost = 400;  // a bend is as bad as this much distance
constexpr size_t kMostTries = 8;   // for one column, since each try looks at all of its bends
constexpr uint32_t kNoItem = UINT32_MAX;
constexpr double kUnlimited = std::numeric_limits<double>::infinity();

// A link between a column and an item that is not in line with it.
struct Bend {
  double distance = 0;  // how far right the column must move to straighten it
  uint32_t stiffness = 0;
};

struct Column {
  // Keeps the memory of the lists.
  void clear() {
    items.clear();
    bends.clear();
    room_left = kUnlimited;
    room_right = kUnlimited;
    is_on_main_path = false;
  }

  double cost_after(double move) const {
    double cost = 0;
    for (const Bend& bend : bends) {
      const bool stays_bent = bend.distance != move;
      if (stays_bent) cost += bend.stiffness * (kBendCost + std::abs(bend.distance - move));
    }
    return cost;
  }

  // 0 if it is best where it is.
  double best_move() const {
    double best = 0;
    double least_cost = cost_after(0);
    size_t tries = 0;
    for (const Bend& bend : bends) {
      const bool has_room = bend.distance >= -room_left && bend.distance <= room_right;
      if (!has_room) continue;

      const double cost = cost_after(bend.distance);
      if (cost < least_cost) {
        best = bend.distance;
        least_cost = cost;
      }
      ++tries;
      if (tries == kMostTries) break;
    }
    return best;
  }

  std::vector<uint32_t> items;
  std::vector<Bend> bends;
  double room_left = kUnlimited;
  double room_right = kUnlimited;
  bool is_on_main_path = false;
};

class Straightener {
 public:
  Straightener(std::span<const Item> items, std::span<const Link> links, std::vector<double>& centres)
      : items_(items),
        links_(links),
        centres_(centres),
        arriving_(Buckets::by(&Link::to, links, items.size())),
        leaving_(Buckets::by(&Link::from, links, items.size())),
        left_neighbour_(items.size(), kNoItem),
        right_neighbour_(items.size(), kNoItem) {
    const Buckets rows = items_by_row(items);
    for (size_t row = 0; row < rows.size(); ++row) add_row(rows[row]);
  }

  void run() {
    for (int pass = 0; pass < kMostPasses; ++pass) {
      const bool has_moved = slide_all_columns();
      if (!has_moved) return;
    }
  }

 private:
  void add_row(std::span<const uint32_t> items) {
    order_.insert(order_.end(), items.begin(), items.end());
    const std::span<uint32_t> row = std::span(order_).last(items.size());
    std::ranges::sort(row, {}, [&](uint32_t item) { return centres_[item]; });

    for (size_t index = 1; index < row.size(); ++index) {
      left_neighbour_[row[index]] = row[index - 1];
      right_neighbour_[row[index - 1]] = row[index];
    }
  }

  bool is_straight(const Link& link) const { return centres_[link.from] == centres_[link.to]; }

  bool starts_column(uint32_t item) const {
    return std::ranges::none_of(arriving_[item], [&](uint32_t link) { return is_straight(links_[link]); });
  }

  uint32_t next_in_column(uint32_t item) const {
    for (const uint32_t link : leaving_[item]) {
      if (is_straight(links_[link])) return links_[link].to;
    }
    return kNoItem;
  }

  double room_between(uint32_t left, uint32_t right) const {
    if (left == kNoItem || right == kNoItem) return kUnlimited;
    return centres_[right] - centres_[left] - least_distance(items_[left], items_[right]);
  }

  void add_link_to_column(const Link& link, uint32_t item) {
    const bool is_arriving = link.to == item;
    const uint32_t far_end = is_arriving ? link.from : link.to;
    const bool is_bent = !is_straight(link);
    if (is_bent) column_.bends.push_back({centres_[far_end] - centres_[item], link.stiffness});
    if (link.is_on_main_path()) column_.is_on_main_path = true;
  }

  // Stops early at the main path, which does not move.
  void find_column(uint32_t top) {
    column_.clear();
    for (uint32_t item = top; item != kNoItem && !column_.is_on_main_path; item = next_in_column(item)) {
      column_.items.push_back(item);
      column_.room_left = std::min(column_.room_left, room_between(left_neighbour_[item], item));
      column_.room_right = std::min(column_.room_right, room_between(item, right_neighbour_[item]));
      for (const uint32_t link : arriving_[item]) add_link_to_column(links_[link], item);
      for (const uint32_t link : leaving_[item]) add_link_to_column(links_[link], item);
    }
  }

  // Returns whether any has moved.
  bool slide_all_columns() {
    bool has_moved = false;
    for (const uint32_t top : order_) {
      if (!starts_column(top)) continue;
      find_column(top);
      if (column_.is_on_main_path) continue;

      const double move = column_.best_move();
      for (const uint32_t item : column_.items) centres_[item] += move;
      if (move != 0) has_moved = true;
    }
    return has_moved;
  }

  std::span<const Item> items_;
  std::span<const Link> links_;
  std::vector<double>& centres_;
  Buckets arriving_;
  Buckets leaving_;
  std::vector<uint32_t> order_;  // all items, row by row and from left to right
  std::vector<uint32_t> left_neighbour_;
  std::vector<uint32_t> right_neighbour_;
  Column column_;  // the one that was found last
};

}  // namespace

void straighten(std::span<const Item> items, std::span<const Link> links, std::vector<double>& centres) {
  Straightener(items, links, centres).run();
}

}  // namespace mxviz::layout

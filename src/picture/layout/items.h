// A graph in the plain form that is ordered and spaced: items in rows, and links from each row to the next.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <span>

#include "picture/layout/buckets.h"

namespace mxviz::layout {

// A spot, or a lane: the place where a long wire passes a row.
struct Item {
  uint32_t row = 0;
  uint32_t width = 0;  // with the space that it keeps free
  bool is_lane = false;

  auto operator<=>(const Item&) const = default;
};

inline constexpr uint32_t kMainPathStiffness = 1000;

// Joins an item to one in the next row.
struct Link {
  uint32_t from = 0;
  uint32_t to = 0;
  uint32_t stiffness = 0;  // how much it matters that it is straight

  bool is_on_main_path() const { return stiffness == kMainPathStiffness; }
  auto operator<=>(const Link&) const = default;
};

// Between the centres of neighbours. It is a point less than they need, because Graphviz rounds to whole points.
inline double least_distance(const Item& one, const Item& other) { return (one.width + other.width) / 2.0 - 1; }

// There must be at least one item.
inline Buckets items_by_row(std::span<const Item> items) {
  const uint32_t last_row = std::ranges::max(items, {}, &Item::row).row;
  return Buckets::by(&Item::row, items, last_row + 1);
}

}  // namespace mxviz::layout

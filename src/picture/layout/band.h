// A few neighbouring rows, and the ways to order and space what stands in them.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace mxviz::layout {

// A box, or a long edge where it passes a row.
struct Item {
  uint32_t row = 0;
  uint32_t width = 0;  // with the space that it keeps free
  bool is_lane = false;

  auto operator<=>(const Item&) const = default;
};

// Between the centres of neighbours. Graphviz rounds to whole points, hence the point of grace.
inline double least_distance(const Item& one, const Item& other) { return (one.width + other.width) / 2.0 - 1; }

// Joins an item to one in the next row.
struct Link {
  uint32_t from = 0, to = 0;
  uint32_t weight = 0;  // how much it matters that it is straight

  auto operator<=>(const Link&) const = default;
};

inline constexpr uint32_t kMainPathWeight = 1000;

struct Band {
  std::vector<Item> items;  // by row
  std::vector<Link> links;  // by the item that they lead to
  uint32_t ports = 0;       // the first items belong to the band above, and keep their order

  auto operator<=>(const Band&) const = default;
};

// The centre of each item. Equal bands are laid out once.
std::vector<double> place_with_dot(const Band& band);

// The same in a few sweeps, for bands too wide for dot.
std::vector<double> place_by_sweeps(const Band& band);

// For a band of equally long branches, where none is the main one: side by side in their order, around the fork.
std::optional<std::vector<double>> place_as_fan(const Band& band);

struct Wish {
  double centre = 0, width = 0, weight = 1;
};

// The centres nearest to the wishes, in least squares, that keep the order and do not overlap.
std::vector<double> spaced_out(std::span<const Wish> wishes);

}  // namespace mxviz::layout

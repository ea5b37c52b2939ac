// A band is a few neighbouring rows. Each function here orders and spaces its items, and gives the centre of each.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "picture/layout/items.h"

namespace mxviz::layout {

struct Band {
  std::vector<Item> items;  // by row
  std::vector<Link> links;  // by the item that they lead to
  // This many items at the front are the last row of the band above. They are placed already, and keep their order.
  uint32_t inherited = 0;

  auto operator<=>(const Band&) const = default;
};

// By Graphviz's dot. Equal bands are laid out only once.
std::vector<double> place_with_dot(const Band& band);

// In a few sweeps down and up, for bands that are too wide for dot.
std::vector<double> place_by_sweeps(const Band& band);

// Equally long branches, of which none is the main one, go side by side in their order, around their fork.
// Empty if the band is anything else.
std::optional<std::vector<double>> place_as_fan(const Band& band);

}  // namespace mxviz::layout
